"""`--format json` and `--format github`, each held against the screen."""

import json
import re
from typing import Literal, get_args, get_origin, get_type_hints, is_typeddict

import pytest
from helpers import CLONE, DEV, RALLY, SETTINGS_RULES, UNITY_RULES, recipe

from frameport_eval.gate.diff.model import Diff
from frameport_eval.gate.model import Check


def percent(ratio):
    return f"{ratio:.1%}"


def of_eval(result):
    for split, totals in result["splits"].items():
        for total in (totals["headline"], totals["headline_dated"]):
            yield f"{split} {total['games']} {total['exact']} {percent(total['exact_ratio'])}"
            yield " ".join(
                percent(total["patches"][name]) for name in ("precision", "recall", "f1")
            )
        yield percent(totals["platform"]["f1_without"])
    for row in result["disagreements"]:
        yield " ".join(str(row[key] or "-") for key in ("decision", "missed", "wrong", "right"))
    yield from (
        f"{gap['decision']} {gap['games']} {result['intro_dates'][gap['patch']]}"
        for gap in result["catalog_gaps"]
    )
    yield from (f"{game['title']} ({game['package']})" for game in result["games"])


def of_diff(result):
    yield f"{result['overall']['fixed']} games fixed, {result['overall']['broken']} broken"
    yield f"{result['builds']['rebuilds']} will be offered a rebuild. Overall: WORSE for {result['worse_games']} games"
    yield from (
        result["base"]["commit"][:8],
        *(package for row in result["players"] for package in row["packages"]),
    )
    for game in result["games"]:
        yield game["title"]
        yield from (change["decision"] for change in game["changes"])


def of_check(result):
    yield from (
        f"{percent(floor['value'])} (floor {floor['floor']:.0%})" for floor in result["floors"]
    )
    yield from of_findings(result)


def of_findings(result):
    yield from (
        text
        for one in result["worse"]
        for text in (f"{one['games']} game", one["item"], ", ".join(one["packages"]))
    )


def of_game(result):
    yield from (
        text
        for one in result["decisions"]
        for text in (one["decision"], f"{one['introduced']} {one['reason']}")
    )
    yield from (
        text
        for patch in result["build"]["patches"]
        for text in (patch, result["build_reasons"][patch])
    )


def of_patch(result):
    yield f"fires on {result['fires']} of {result['games']}"
    yield from (
        text
        for group in result["groups"]
        for text in (group["reason"], *(c["title"] for c in group["cases"]))
    )


def of_history(result):
    yield from (
        f"{p['commit'][:8]} {percent(p['splits']['dev']['strict_f1'])}"
        for p in result["points"] + result["steps"]
    )


CASES = {
    "eval --verbose": of_eval,
    "fit-report": lambda result: [
        f"{patch} {games}"
        for patch, games in (result["totals_by_patch"] | result["actions_by_patch"]).items()
    ],
    "lint": lambda result: [f"No problems in {result['recipes']} recipes"],
    "diff --verbose": of_diff,
    "check --verbose": of_check,
    "accept --verbose --baseline eval-baseline.yaml": lambda result: [
        f"Accepted {result['games']} games",
        *of_findings(result["check"]),
    ],
    "explain velvet": of_game,
    "explain unreal_audio --verbose": of_patch,
    "history --points 3": of_history,
    "history velvet --points 3": lambda result: [
        f"{one['commit'][:8]} of {one['date']}" for one in result["changes"]
    ],
    "report --points 0": lambda result: [result["file"]],
    "snapshot out.json dumps": lambda result: [
        f"Wrote {result['games']} games to {result['file']}"
    ],
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_the_json_holds_what_the_screen_shows_and_is_documented(project, case):
    project.run("accept")
    baseline = project.read("eval-baseline.yaml")
    project.replace(SETTINGS_RULES, "libOVRPlugin.so", "nothing")
    screen = project.run(*case.split(), code=None)
    project.write("eval-baseline.yaml", baseline)
    done = project.run(*case.split(), "--format", "json", code=screen.returncode)
    whole = json.loads(done.stdout)
    assert (whole["command"], whole["exit_code"], whole["example"]) == (
        case.split()[0],
        screen.returncode,
        True,
    )
    shown = (
        one
        for one in whole["problems"]
        if one["code"] not in ("old-analyses", "no-recipe") or "verbose" in case
    )
    assert (
        all(problem["cause"] in screen.stderr for problem in shown)
        and ": note: " not in done.stderr
    )
    assert (expected := list(CASES[case](whole["result"]))) and [
        text for text in expected if text not in screen.text
    ] == []
    documented = (CLONE / "docs" / "json.md").read_text(encoding="utf-8")
    assert [key for key in (*whole, *whole["result"]) if f"`{key}`" not in documented] == []


def words_of(kind):
    """The keys and the fixed values of one of the gate's types, at any depth."""
    if get_origin(kind) is Literal:
        yield from get_args(kind)
    elif is_typeddict(kind) and kind.__module__.startswith(
        ("frameport_eval.gate.", "frameport_eval.score.decisions")
    ):
        for key, held in get_type_hints(kind).items():
            yield key
            yield from words_of(held)
    else:
        for held in get_args(kind):
            yield from words_of(held)


def test_the_nested_keys_of_check_and_diff_are_documented():
    words = {*words_of(Check), *words_of(Diff)}
    assert {"on_sketch", "shut_out", "unremoved"} <= words
    documented = (CLONE / "docs" / "json.md").read_text(encoding="utf-8")
    assert sorted(word for word in words if f"`{word}`" not in documented) == []


def test_the_commands_that_need_no_project_speak_json_too(project):
    assert project.json("example", "../copy")["folder"].endswith("copy")
    project.run("eval")
    assert project.json("clean")["removed"]


@pytest.mark.parametrize(
    "arguments",
    [["eval"], ["lint"], ["diff"], ["eval", "--splot", "x"], ["evl"], ["eval", "--jobs", "0"]],
)
def test_an_error_is_one_json_object_too(project, arguments):
    project.set_recipe(DEV, status="broken")
    whole = json.loads(project.run(*arguments, "--format", "json", code=2).stdout)
    [error] = (problem for problem in whole["problems"] if problem["level"] == "error")
    assert (
        whole["exit_code"] == 2
        and error["cause"]
        in project.run(*arguments, code=2).stderr + project.run("lint", code=2).stdout
    )


def test_doit_prints_the_same_object(project):
    project.add_rule("print('noise')")
    assert json.loads(project.doit("eval", "format=json").stdout)["result"] == project.json("eval")


def test_github_gets_annotations_on_the_files_at_fault(project):
    project.write(recipe(DEV), project.read(recipe(DEV)) + "frame: ['frame.100%::x']\n")
    [annotation] = (
        line
        for line in project.run("lint", "--format", "github", code=1).stdout.splitlines()
        if "::warn" in line
    )
    assert annotation.startswith(
        f"::warning file={recipe(DEV)},line=10::unknown patch frame.100%25::x"
    )
    project.set_recipe(RALLY, frame=[])
    project.replace(UNITY_RULES, ">= 4", ">= 8")
    printed = project.run("check", "--against", "HEAD", "--format", "github", code=1).stdout
    assert f"::error file={recipe(RALLY)}::1 game loses frame.unity_no_msaa" in printed
    assert "::error::1 game lost the right decision frame.unity_no_msaa" in printed


def test_every_problem_code_is_documented():
    source = "".join(
        file.read_text(encoding="utf-8") for file in (CLONE / "frameport_eval").rglob("*.py")
    )
    used = set(re.findall(r'(?:\berror\(|\bProblem\(\s*(?:"\w+"|level),)\s*"([a-z-]+)",', source))
    table = (
        (CLONE / "docs/json.md")
        .read_text(encoding="utf-8")
        .partition("## Problem codes")[2]
        .partition("|---|")[2]
    )
    assert used == set(re.findall(r"`([a-z-]+)`", table.partition("\n\n")[0]))
