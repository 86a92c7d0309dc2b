"""`--format json`, held against the screen and against the manual."""

import json
import re
from typing import Literal, get_args, get_origin, get_type_hints, is_typeddict

import pytest
from helpers import CLONE, DEV, SETTINGS_RULES, slow

from frameport_eval.gate.diff.model import Diff
from frameport_eval.gate.model import Check

ROUTINE_NOTES = ("old-analyses", "no-recipe")
GATE_MODULES = ("frameport_eval.gate.", "frameport_eval.score.decisions")


def manual():
    return (CLONE / "docs" / "json.md").read_text(encoding="utf-8")


def undocumented(words):
    text = manual()
    return sorted(word for word in words if f"`{word}`" not in text)


def percent(ratio):
    return f"{ratio:.1%}"


# Each of these yields the texts that a command's screen must have, given its JSON result.


def of_eval(result):
    for split, totals in result["splits"].items():
        for total in (totals["headline"], totals["headline_dated"]):
            yield f"{split} {total['games']} {total['exact']} {percent(total['exact_ratio'])}"
            counts = total["patches"]
            yield " ".join(percent(counts[name]) for name in ("precision", "recall", "f1"))
        yield percent(totals["platform"]["f1_without"])
    for row in result["disagreements"]:
        yield " ".join(str(row[key] or "-") for key in ("decision", "missed", "wrong", "right"))
    for gap in result["catalog_gaps"]:
        yield f"{gap['decision']} {gap['games']} {result['intro_dates'][gap['patch']]}"
    for game in result["games"]:
        yield f"{game['title']} ({game['package']})"


def of_fit_report(result):
    for patch, games in (result["totals_by_patch"] | result["actions_by_patch"]).items():
        yield f"{patch} {games}"


def of_lint(result):
    yield f"No problems in {result['recipes']} recipes"


def of_diff(result):
    yield f"{result['overall']['fixed']} games fixed, {result['overall']['broken']} broken"
    rebuilds = f"{result['builds']['rebuilds']} will be offered a rebuild"
    yield f"{rebuilds}. Overall: WORSE for {result['worse_games']} games"
    yield result["base"]["commit"][:8]
    for row in result["players"]:
        yield from row["packages"]
    for game in result["games"]:
        yield game["title"]
        for change in game["changes"]:
            yield change["decision"]


def of_check(result):
    for floor in result["floors"]:
        yield f"{percent(floor['value'])} (floor {floor['floor']:.0%})"
    yield from of_findings(result)


def of_accept(result):
    yield f"Accepted {result['games']} games"
    yield from of_findings(result["check"])


def of_findings(result):
    for finding in result["worse"]:
        yield f"{finding['games']} game"
        yield finding["item"]
        yield ", ".join(finding["packages"])


def of_game(result):
    for decision in result["decisions"]:
        yield decision["decision"]
        yield f"{decision['introduced']} {decision['reason']}"
    for patch in result["build"]["patches"]:
        yield patch
        yield result["build_reasons"][patch]


def of_patch(result):
    yield f"fires on {result['fires']} of {result['games']}"
    for group in result["groups"]:
        yield group["reason"]
        for case in group["cases"]:
            yield case["title"]


def of_history(result):
    for point in result["points"] + result["steps"]:
        yield f"{point['commit'][:8]} {percent(point['splits']['dev']['strict_f1'])}"


def of_game_history(result):
    for change in result["changes"]:
        yield f"{change['commit'][:8]} of {change['date']}"


def of_report(result):
    yield result["file"]


def of_snapshot(result):
    yield f"Wrote {result['games']} games to {result['file']}"


CASES = {
    "eval --verbose": of_eval,
    "fit-report": of_fit_report,
    "lint": of_lint,
    "diff --verbose": of_diff,
    "check --verbose": of_check,
    "accept --verbose --baseline eval-baseline.yaml": of_accept,
    "explain velvet": of_game,
    "explain unreal_audio --verbose": of_patch,
    "history --points 3": of_history,
    "history velvet --points 3": of_game_history,
    "report --points 0": of_report,
    "snapshot out.json dumps": of_snapshot,
}


@slow
@pytest.mark.parametrize("case", CASES)
def test_the_json_holds_what_the_screen_shows_and_is_documented(project, case):
    arguments = case.split()
    project.run("accept")
    baseline = project.read("eval-baseline.yaml")
    project.replace(SETTINGS_RULES, "libOVRPlugin.so", "nothing")
    screen = project.run(*arguments, code=None)
    project.write("eval-baseline.yaml", baseline)
    done = project.run(*arguments, "--format", "json", code=screen.returncode)
    whole = json.loads(done.stdout)
    assert whole["command"] == arguments[0]
    assert whole["exit_code"] == screen.returncode
    assert whole["example"] is True
    for problem in whole["problems"]:
        if "--verbose" in arguments or problem["code"] not in ROUTINE_NOTES:
            assert problem["cause"] in screen.stderr
    assert ": note: " not in done.stderr
    expected = list(CASES[case](whole["result"]))
    assert expected
    assert [text for text in expected if text not in screen.text] == []
    assert undocumented([*whole, *whole["result"]]) == []


def words_of(kind):
    """The keys and the fixed values of one of the gate's types, at any depth."""
    if get_origin(kind) is Literal:
        yield from get_args(kind)
    elif is_typeddict(kind) and kind.__module__.startswith(GATE_MODULES):
        for key, member in get_type_hints(kind).items():
            yield key
            yield from words_of(member)
    else:
        for member in get_args(kind):
            yield from words_of(member)


def test_the_nested_keys_of_check_and_diff_are_documented():
    words = {*words_of(Check), *words_of(Diff)}
    assert {"on_sketch", "shut_out", "unremoved"} <= words
    assert undocumented(words) == []


def test_every_problem_code_is_documented():
    code_in_call = re.compile(r'(?:\berror\(|\bProblem\(\s*(?:"\w+"|level),)\s*"([a-z-]+)",')
    used = set()
    for file in (CLONE / "frameport_eval").rglob("*.py"):
        used.update(code_in_call.findall(file.read_text(encoding="utf-8")))
    _, _, section = manual().partition("## Problem codes")
    _, _, below_header = section.partition("|---|")
    table, _, _ = below_header.partition("\n\n")
    assert used == set(re.findall(r"`([a-z-]+)`", table))


@slow
def test_the_commands_that_need_no_project_speak_json_too(project):
    assert project.json("example", "../copy")["folder"].endswith("copy")
    project.run("eval")
    assert project.json("clean")["removed"]


@pytest.mark.parametrize(
    "command",
    [
        "eval",
        "eval --splot x",
        "evl",
        "eval --jobs 0",
        pytest.param("lint", marks=slow),
        pytest.param("diff", marks=slow),
    ],
)
def test_an_error_is_one_json_object_too(project, command):
    project.set_recipe(DEV, status="broken")
    whole = json.loads(project.run(*command.split(), "--format", "json", code=2).stdout)
    [error] = [problem for problem in whole["problems"] if problem["level"] == "error"]
    assert whole["exit_code"] == 2
    as_text = project.run(*command.split(), code=2)
    assert error["cause"] in (as_text.stdout if command == "lint" else as_text.stderr)


@slow
def test_doit_prints_the_same_object_whatever_a_rule_prints(project):
    project.add_rule("print('noise')")
    assert json.loads(project.doit("eval", "format=json").stdout)["result"] == project.json("eval")
