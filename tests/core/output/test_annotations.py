"""`--format github`: only our annotations are commands, and GitHub shows every reason."""

import pytest
from helpers import DEV, RALLY, UNITY_RULES, recipe, slow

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
    assert not commands(safe)
    assert safe.count("\\") == 1
    assert safe.replace("\\", "") == text


def test_other_text_is_left_as_it_is():
    text = "std::vector\n## [x]\n\n : :\n"
    assert without_workflow_commands(text) == text


@pytest.mark.parametrize(("output_format", "in_actions"), [("github", ""), ("text", "true")])
def test_a_result_is_no_command_where_github_reads_it(monkeypatch, output_format, in_actions):
    monkeypatch.setattr(printing, "request", printing.OutputRequest(format=output_format))
    monkeypatch.setenv("GITHUB_ACTIONS", in_actions)
    printout = printing.compose({"explain": printing.Result("::add-mask::x\n", None)}, [])
    assert printout.text == "\\::add-mask::x\n"


def test_an_annotation_names_its_file_and_line_and_escapes_percent_signs():
    problem = Problem("warning", "unknown-patch", "unknown patch 100%::x", "fix it", "a.yaml", 10)
    expected = "::warning file=a.yaml,line=10::unknown patch 100%25::x: fix it\n"
    assert annotations.render([problem]) == expected


@slow
def test_github_gets_annotations_on_the_files_at_fault(project):
    project.write(recipe(DEV), project.read(recipe(DEV)) + "frame: ['frame.100%::x']\n")
    printed = project.run("lint", "--format", "github", code=1).stdout
    [annotation] = [line for line in commands(printed) if line.startswith("::warning")]
    assert annotation.startswith(
        f"::warning file={recipe(DEV)},line=10::unknown patch frame.100%25::x"
    )
    project.set_recipe(RALLY, frame=[])
    project.replace(UNITY_RULES, ">= 4", ">= 8")
    printed = project.run("check", "--against", "HEAD", "--format", "github", code=1).stdout
    assert f"::error file={recipe(RALLY)}::1 game loses frame.unity_no_msaa" in printed
    assert "::error::1 game lost the right decision frame.unity_no_msaa" in printed


@slow
def test_neither_a_title_nor_what_a_rule_prints_is_a_command(project):
    project.set_recipe(DEV, title="::add-mask::x")
    project.add_rule("print('::stop-commands::y'); print('and ##[error]z')")
    done = project.run("explain", DEV, "--format", "github")
    assert "::add-mask::x" in done.stdout
    assert "::stop-commands::y" in done.stderr
    assert not commands(done.stderr)
    assert all(line.startswith("::notice ") for line in commands(done.stdout))
    assert not commands(project.run("explain", DEV, env={"GITHUB_ACTIONS": "true"}).stdout)


def test_one_finding_on_many_recipes_pushes_no_other_out_of_the_first_ten(monkeypatch):
    monkeypatch.setattr(printing, "request", printing.OutputRequest(format="github"))
    on_recipes = [
        Problem("error", "made-up", "z: gravest", "fix it", f"{number}.yaml")
        for number in range(14)
    ]
    in_code = Problem("error", "made-up", "a regression", "fix it")
    result = printing.Result("", None, 1, annotations=[*on_recipes, in_code])
    warning = Problem("warning", "made-up", "a slip", "mend it")
    lines = printing.compose({"check": result}, [warning]).text.splitlines()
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
    assert lines[9].split("%0A") == [
        "::warning::3 more reasons:",
        "a.yaml: reason J",
        "a.yaml: reason K",
        "a.yaml: reason L",
    ]
    assert len(lines) == 13


def test_no_annotation_passes_the_runners_limit():
    problems = [
        Problem("error", "finding", f"{number} " + "x" * 5000, "fix it") for number in range(100)
    ]
    lines = annotations.render(problems).splitlines()
    assert max(map(len, lines)) <= 4096
    assert lines[9].endswith("more, which are in the log")
