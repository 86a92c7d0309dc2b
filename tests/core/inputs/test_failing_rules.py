"""Rules that raise, hang, print, or lack a dependency."""

import sys

import pytest
from helpers import DEV, UNITY_RULES, slow

FAILED = f"error: the engine failed on {DEV}"
FAULTS = {
    "1 / 0": f"probe.py:9: {FAILED} (ZeroDivisionError: division by zero)",
    "raise SystemExit(0)": f"probe.py:9: {FAILED} (SystemExit: 0)",
    "time.sleep(600)": f"error: the engine gave no answer for {DEV} in 3 s",
    "os._exit(7)": f"error: the engine died on {DEV} (exit code 7",
    "return Suggestion('x', {'value': {1}})": f"{FAILED} (TypeError",
    "def (": "probe.py:9: error: the engine failed on FramePort's start-up (SyntaxError",
}
USUAL_FAULT, *RARE_FAULTS = FAULTS


@pytest.mark.parametrize(
    "fault", [USUAL_FAULT, *(pytest.param(fault, marks=slow) for fault in RARE_FAULTS)]
)
def test_a_failing_rule_is_named_and_loses_nothing(project, clean_reports, fault):
    project.results()
    project.add_rule(f"if a.package == '{DEV}':\n    {fault}")
    done = project.run("eval", "--timeout", "3", code=2)
    [line] = done.stderr.splitlines()
    assert FAULTS[fault] in line
    assert not done.stdout
    assert project.reports() == clean_reports


@slow
def test_what_a_rule_prints_goes_to_standard_error(project, clean_reports):
    screen = project.run("eval").stdout
    printing = "print('one'); __import__('os').write(1, b'two')"
    project.replace(UNITY_RULES, "        # A weak", f"        {printing}\n        # A weak")
    done = project.run("eval")
    assert done.stdout == screen
    assert "one" in done.stderr
    assert "two" in done.stderr
    assert project.results() == clean_reports


@slow
def test_a_missing_dependency_or_checkout_names_the_interpreter(project):
    project.replace(UNITY_RULES, "from ..base", "import not_installed\nfrom ..base")
    for arguments in ([], ["--checkout", "dumps"]):
        done = project.run("eval", "--python", sys.executable, *arguments, code=2)
        [line] = done.stderr.splitlines()
        assert sys.executable in line
        assert "python=PATH" in line
    done = project.run("eval", "--python", "absent/python", code=2)
    assert "cannot start the engine" in done.stderr
