"""Rules that raise, hang, print, or lack a dependency."""

import sys

import pytest
from helpers import DEV, UNITY_RULES


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (
            "1 / 0",
            f"probe.py:9: error: the engine failed on {DEV} (ZeroDivisionError: division by zero)",
        ),
        ("raise SystemExit(0)", f"probe.py:9: error: the engine failed on {DEV} (SystemExit: 0)"),
        ("time.sleep(600)", f"error: the engine gave no answer for {DEV} in 3 s"),
        ("os._exit(7)", f"error: the engine died on {DEV} (exit code 7"),
        ("return Suggestion('x', {'value': {1}})", f"error: the engine failed on {DEV} (TypeError"),
        ("def (", "probe.py:9: error: the engine failed on FramePort's start-up (SyntaxError"),
    ],
)
def test_a_failing_rule_is_named_and_loses_nothing(project, clean_reports, fault, said):
    project.results()
    project.add_rule(f"if a.package == '{DEV}':\n    {fault}")
    done = project.run("eval", "--timeout", "3", code=2)
    [line] = done.stderr.splitlines()
    assert said in line and not done.stdout and project.reports() == clean_reports


def test_what_a_rule_prints_goes_to_standard_error(project, clean_reports):
    screen = project.run("eval").stdout
    project.replace(
        UNITY_RULES,
        "        # A weak",
        "        print('one'); __import__('os').write(1, b'two')\n        # A weak",
    )
    done = project.run("eval")
    assert done.stdout == screen and "one" in done.stderr and "two" in done.stderr
    assert project.results() == clean_reports


def test_a_missing_dependency_or_checkout_names_the_interpreter(project):
    project.replace(UNITY_RULES, "from ..base", "import not_installed\nfrom ..base")
    for arguments in ([], ["--checkout", "dumps"]):
        [line] = project.run(
            "eval", "--python", sys.executable, *arguments, code=2
        ).stderr.splitlines()
        assert sys.executable in line and "python=PATH" in line
    assert (
        "cannot start the engine" in project.run("eval", "--python", "absent/python", code=2).stderr
    )
