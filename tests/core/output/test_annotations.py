"""`--format github`: only our annotations are commands, and every reason is among those that GitHub shows."""

import pytest
from helpers import DEV

from frameport_eval.core.errors import Problem
from frameport_eval.core.output import annotations, printing
from frameport_eval.core.system.console import without_workflow_commands


def commands(printed):
    """The lines that GitHub's runner would obey."""
    return [
        line for line in printed.splitlines() if line.lstrip().startswith("::") or "##[" in line
    ]


@pytest.mark.parametrize(
    "text", ["::add-mask::x", "a\n  ::error::x", "\u00a0\u200b::x::", "see ##[error]x", "###[x]"]
)
def test_a_command_gets_a_backslash(text):
    safe = without_workflow_commands(text)
    assert not commands(safe) and safe.count("\\") == 1 and safe.replace("\\", "") == text


def test_other_text_is_left_as_it_is():
    text = "std::vector\n## [x]\n\n : :\n"
    assert without_workflow_commands(text) == text


def test_neither_a_title_nor_what_a_rule_prints_is_a_command(project):
    project.set_recipe(DEV, title="::add-mask::x")
    project.add_rule("print('::stop-commands::y'); print('and ##[error]z')")
    done = project.run("explain", DEV, "--format", "github")
    assert "::add-mask::x" in done.stdout and "::stop-commands::y" in done.stderr
    assert not commands(done.stderr)
    assert all(line.startswith("::notice ") for line in commands(done.stdout))
    assert not commands(project.run("explain", DEV, env={"GITHUB_ACTIONS": "true"}).stdout)


def test_one_finding_on_many_recipes_pushes_no_other_out_of_the_first_ten(monkeypatch):
    monkeypatch.setattr(printing, "request", printing.OutputRequest(format="github"))
    on_recipes = [
        Problem("error", "made-up", "z: gravest", "fix it", f"{number}.yaml")
        for number in range(14)
    ]
    result = printing.Result(
        "",
        None,
        1,
        annotations=[*on_recipes, Problem("error", "made-up", "a regression", "fix it")],
    )
    lines = printing.compose(
        {"check": result}, [Problem("warning", "made-up", "a slip", "mend it")]
    ).text.splitlines()
    assert lines == [
        "::error file=0.yaml::z: gravest: fix it",
        "::error::a regression: fix it",
        *(f"::error file={number}.yaml::z: gravest: fix it" for number in range(1, 14)),
        "::warning::a slip: mend it",
    ]


def test_the_tenth_annotation_lists_the_reasons_that_have_no_place():
    reasons = [
        Problem("warning", "made-up", f"reason {letter}", "fix it", "a.yaml")
        for letter in "ABCDEFGHIJKL"
    ]
    assert "more reasons" not in annotations.render(reasons[:10])
    lines = annotations.render(reasons).splitlines()
    assert (
        lines[9]
        == "::warning::3 more reasons:%0Aa.yaml: reason J%0Aa.yaml: reason K%0Aa.yaml: reason L"
    )
    assert len(lines) == 13


def test_no_annotation_passes_the_runners_limit():
    problems = [
        Problem("error", "finding", f"{number} " + "x" * 5000, "fix it") for number in range(100)
    ]
    lines = annotations.render(problems).splitlines()
    assert max(map(len, lines)) <= 4096 and lines[9].endswith("more, which are in the log")
