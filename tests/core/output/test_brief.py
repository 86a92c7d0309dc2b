"""The setting `brief`, which cuts a command's JSON down to 10 KB."""

import json
import random

import pytest
from helpers import CLONE, SETTINGS_RULES

from frameport_eval.cli.tasks import COMMANDS
from frameport_eval.core.errors import Problem
from frameport_eval.core.output import printing
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.output.printing import Result, compose


@pytest.fixture
def printed(monkeypatch):
    """The brief object for some made-up data, once its size has been checked."""
    monkeypatch.setattr(printing, "request", printing.OutputRequest(["diff"], "json", brief=True))

    def print_it(data, problems=(), **form):
        text = compose({"diff": Result("", data, brief=Brief(**form))}, problems).text
        assert len(text.encode()) <= 10_000
        assert "NaN" not in text
        return json.loads(text)

    return print_it


def test_a_result_that_fits_is_whole(printed):
    data = {"games": [{"package": "a.b", "by_patch": {"frame.a": 1}}], "passed": True}
    whole = printed(data)
    assert whole["result"] == data
    assert whole["brief"]["left_out"] == {}
    assert whole["brief"]["rest"] is None


def test_a_large_result_keeps_its_totals_and_its_first_items_and_counts_the_rest(printed):
    packages = [f"org.made.up{number}" for number in range(3000)]
    data = {
        "worse": [
            {"item": f"frame.p{number}", "games": 3000, "packages": packages}
            for number in range(200)
        ],
        "a_later_key": dict.fromkeys(packages, "dev"),
        "recipes": ["one", "two"],
        "overall": {"fixed": 1, "broken": 2},
    }
    problems = [
        Problem("warning", "made-up", f"fault {number}", "mend it") for number in range(2000)
    ]
    problems.append(Problem("error", "made-up", "the worst", "mend it"))
    whole = printed(data, problems, report="diff.json")
    result = whole["result"]
    about = whole["brief"]
    assert result["overall"] == data["overall"]
    assert result["recipes"] == data["recipes"]
    assert [one["item"] for one in result["worse"][:3]] == ["frame.p0", "frame.p1", "frame.p2"]
    assert whole["problems"][0]["cause"] == "the worst"
    assert (about["report"], about["errors"], about["warnings"]) == ("diff.json", 1, 2000)
    assert about["left_out"] == {
        "problems": 2001 - len(whole["problems"]),
        "result.worse": 200 - len(result["worse"]),
        "result.worse[].packages": sum(3000 - len(one["packages"]) for one in result["worse"]),
        "result.a_later_key": 3000 - len(result["a_later_key"]),
    }
    assert len(json.dumps(whole)) > 8000


def test_what_a_command_leaves_out_is_counted_too(printed):
    data = {"games": [{"n": number, "want": {"a": 1, "b": 2}} for number in range(3)]}
    whole = printed(data, replace={"games": data["games"][2:]}, omit=["result.games[].want"])
    assert whole["result"] == {"games": [{"n": 2}]}
    assert whole["brief"]["left_out"] == {"result.games": 2, "result.games[].want": 2}


@pytest.mark.parametrize("letter", ["x", "\x1b", "\U0001f600"])
def test_a_long_text_is_cut_and_its_neighbours_stay(printed, letter):
    long = letter * 100_000
    whole = printed(
        {"title": long, "by_name": {long: 1}, "games": 7},
        [Problem("note", "made-up", long, long, long)],
        report=long,
    )
    kept = whole["result"]["title"].removesuffix("...")
    assert long.startswith(kept)
    assert whole["brief"]["left_out"]["result.title"] == len(long) - len(kept)
    assert whole["brief"]["left_out"]["result.by_name"] == 1
    assert whole["brief"]["report"] is None
    assert whole["result"]["games"] == 7
    assert len(whole["problems"]) == 1


def test_any_shape_fits(printed):
    chance = random.Random(0)

    def made_up(depth):
        if not depth:
            return chance.choice([float("nan"), 10**300, "\u4e16" * 300, None])
        items = [made_up(depth - 1) for _ in range(chance.choice([1, 2, 7]))]
        stem = chance.choice(["key", "a.b", "k" * 150])
        by_key = {f"{stem}{number}": item for number, item in enumerate(items)}
        return chance.choice([items, by_key])

    for _ in range(12):
        printed(made_up(chance.randrange(6)))
    deep = []
    for _ in range(200):
        deep = [deep]
    wide = {f"a{i}": {f"b{j}": ["x" * 500] * 2 for j in range(50)} for i in range(50)}
    for odd in (deep, wide):
        assert printed({"games": 7, "odd": odd})["result"]["games"] == 7


def test_every_command_takes_brief_and_quiet():
    for name, command in COMMANDS.items():
        assert {"brief", "quiet"} <= set(command.options), name


def test_the_commands_put_the_worst_first_and_name_their_reports(project):
    project.replace(SETTINGS_RULES, "libOVRPlugin.so", "nothing")
    commands = ("eval", "fit-report", "diff", "explain", "name=frame.unity_text_input")
    done = project.doit(*commands, "brief=1", "quiet=1")
    assert not done.stderr
    lines = done.stdout.splitlines()
    assert max(map(len, lines)) < 10_000
    scores, fit, diff, patch = map(json.loads, lines)
    for whole in (scores, fit, diff):
        full = json.loads((project.root / whole["brief"]["report"]).read_bytes())
        left_out = whole["brief"]["left_out"].get("result.games", 0)
        assert len(whole["result"]["games"]) + left_out == len(full["games"])

    dev = project.report("eval-dev")
    assert scores["result"]["headline"]["patches"] == dev["headline"]["patches"]
    faults = []
    for game in scores["result"]["games"]:
        if game["status"] != "unsupported":
            dated = game["score"]["headline_dated"]
            faults.append(len(dated["missing"] | dated["extra"]))
    assert faults == sorted(faults, reverse=True)
    assert faults[-1] > 0

    assert fit["result"]["games"][0]["candidates"][0]["needs_action"]

    groups = patch["result"]["groups"]
    [right] = [group for group in groups if group["outcome"] == "right" and not group["apart"]]
    assert right["games"] == patch["result"]["outcomes"]["right"]
    assert right["games"] > 0
    assert not right["cases"]
    assert groups[0]["cases"]
    assert patch["brief"]["report"] is None
    assert "without brief" in patch["brief"]["rest"]


def test_the_keys_of_brief_are_documented(printed):
    documented = (CLONE / "docs" / "json.md").read_text(encoding="utf-8")
    for key in ("brief", *printed({})["brief"]):
        assert f"`{key}`" in documented


def test_an_error_in_the_settings_is_brief_too(project):
    project.write("frameport-eval.toml", "".join(f"no_such_{number} = 1\n" for number in range(60)))
    done = project.run("eval", "--brief", code=2)
    assert len(done.stdout) <= 10_000
    assert json.loads(done.stdout)["brief"]["errors"] == 60
