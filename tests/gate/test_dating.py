"""When a date marks a recipe edit as meant, and that the day of the check does not matter."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest
from gating import SCALED, TYPING, commit, delete, drop_haptic_fix, failing, rescale
from helpers import DEV, call, git, recipe, script, slow

from frameport_eval.core.git.client import Git
from frameport_eval.gate.intent import commits
from frameport_eval.gate.rules.dating import is_dated

ITEM = "adapter.scale"


def dates(updated="", verified="", issue=""):
    return {"updated": updated and f"2026-{updated}", "verified": verified and f"2026-{verified}", "issue": issue}


def edit(day, *items, prose_only=False):
    return {"day": f"2026-{day}", "items": list(items), "prose_only": prose_only}


@pytest.mark.parametrize(
    ("old", "new", "day", "expected"),
    [
        (dates(), dates(), "10-10", False),
        (dates(), dates("01-01"), "10-10", True),
        (dates("", "10-01"), dates("", "10-02"), "12-01", True),
        (dates("", "10-05"), dates("10-02", "10-05"), "12-01", False),  # the later of the two stands still
        (dates("10-05", "10-01"), dates("", "10-02"), "12-01", False),
        (dates("10-31"), dates("10-31"), "10-29", False),
        (dates("10-31"), dates("10-31"), "10-30", True),
        (dates("10-31"), dates("10-31"), "10-31", True),
        (dates("10-31"), dates("10-31"), "11-01", True),
        (dates("10-31"), dates("10-31"), "11-02", False),
        (dates("", "10-01"), dates("", "10-10", "7"), "10-10", False),  # a share
        (dates("", "10-01", "6"), dates("", "10-10", "7"), "10-10", False),
        (dates("", "10-01", "7"), dates("", "10-10", "7"), "10-10", True),
        (dates("", "10-01"), dates("10-10", "10-10", "7"), "12-01", True),
        (dates("10-01"), dates("10-01", "10-10", "7"), "10-10", False),
        (dates("10-10"), dates("10-10", "10-10", "7"), "10-10", True),
    ],
)
def test_dated(old, new, day, expected):
    assert is_dated(old, new, ITEM, [edit(day, ITEM)]) is expected


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([], False),
        ([edit("10-10", ITEM), edit("12-01", "frame.other")], True),
        ([edit("10-10", "frame.other"), edit("12-01", ITEM)], False),
        ([edit("10-10", ITEM), edit("12-01", ITEM)], False),
        ([edit("10-10"), edit("12-01", prose_only=True)], True),
        ([edit("09-01"), edit("10-10", prose_only=True)], False),
    ],
)
def test_the_edit_that_counts_is_the_one_that_made_the_change(edits, expected):
    assert is_dated(dates("10-10"), dates("10-10"), ITEM, edits) is expected


def test_an_edit_has_its_authors_day_through_a_rename_and_a_merge(project):
    start = git(project.root, "rev-parse", "HEAD")
    git(project.root, "switch", "-qc", "topic")
    project.replace(recipe(SCALED), "0.8", "0.9")
    git(project.root, "commit", "-qam", "Edit", "--date=2026-11-10T23:30:00-11:00", day="2026-12-24")
    git(project.root, "switch", "-q", "main")
    project.replace(recipe(SCALED), "Smooth", "Fluid")
    git(project.root, "mv", recipe(SCALED), recipe("org.example.moved"))
    commit(project, day="2026-11-12")
    git(project.root, "merge", "-q", "--no-edit", "topic", day="2026-11-20")
    names = {f"{SCALED}.yaml": SCALED, "org.example.moved.yaml": SCALED}
    edits = commits.committed_edits(Git(project.root), ["HEAD", f"^{start}"], ["catalog/games"], names)[SCALED]
    assert [one for one in edits if one["items"]] == [edit("11-10", ITEM)]
    assert edit("11-12", prose_only=True) in edits


def test_a_second_edit_on_a_recipes_date_passes_on_any_later_day(project):
    rescale(project)
    commit(project, day="2026-10-21")
    project.set_recipe(SCALED, notes="Reworded long after.")
    commit(project)
    assert project.json("check", "--against", "HEAD~2")["worse"] == []
    rescale(project, 1.1)
    assert failing(project.json("check", "--against", "HEAD~2", code=1)) == {("undated edit", ITEM)}


def test_a_share_that_drops_a_fix_fails_until_it_is_updated(project):
    project.set_recipe(SCALED, adapter={}, verified={"date": "2026-11-04", "issue": 7})
    commit(project, day="2026-11-04")
    assert failing(project.json("check", "--against", "HEAD^", code=1)) == {("undated edit", ITEM)}
    project.set_recipe(SCALED, updated="2026-11-04")
    assert project.json("check", "--against", "HEAD^")["worse"] == []


ZONES = {"WEST11": -11, "UTC0": 0, "EAST-14": 14}  # as TZ spells them, with their hours from UTC
LATER = """
import datetime, sys

class Later(datetime.date):
    @classmethod
    def today(cls):
        return super().today() + datetime.timedelta(days=DAYS)

import frameport_eval.core.graph.facts as facts
facts.date = Later
from frameport_eval.cli.main import main
sys.exit(main())
"""


@slow
@pytest.mark.parametrize("seed", range(4))
def test_an_edit_gets_one_verdict_in_the_work_tree_as_a_commit_and_on_another_day(project, tmp_path, seed):
    chance = random.Random(seed)
    here, there = chance.sample(sorted(ZONES), 2)
    now = datetime.now(UTC) + timedelta(hours=ZONES[here])
    if (now + timedelta(minutes=5)).date() != now.date():  # midnight must not fall between the edit and its commit
        here, there = there, here
        now = datetime.now(UTC) + timedelta(hours=ZONES[here])

    def near_today():
        return (now.date() + timedelta(days=chance.randint(-3, 1))).isoformat()

    packages = [DEV, SCALED, "org.example.glacier_karaoke", "org.example.ember_climb", "org.example.tide_tables"]
    was = {package: near_today() for package in packages}
    for package in packages:
        project.set_recipe(package, updated=was[package], adapter={"scale": 0.8}, lepton_env={"A": "1"})
    base = commit(project, day="2026-11-06")
    for package in packages:
        change = chance.choice([{"adapter": {"scale": 0.9}}, {"adapter": {}}, {"lepton_env": {}}, {"as_is": True}])
        share = {"updated": "2026-09-01", "verified": {"date": near_today(), "issue": 7}}
        project.set_recipe(package, **change, **chance.choice([{}, {}, {"updated": near_today()}, share]))
    chance.choice([delete, drop_haptic_fix, lambda _: project.set_recipe(TYPING, notes="Reworded.")])(project)

    def verdict(program, zone, *arguments):
        command = [program, "check", "--against", base, "--format", "json", *arguments]
        done = call(command, project.root, None, {"TZ": zone})
        result = json.loads(done.stdout)["result"]
        return done.returncode, result["worse"], result["trailer"]

    expected = verdict(script("frameport-eval"), here)
    undated = {package for one in expected[1] if one["type"] == "undated edit" for package in one["packages"]}
    assert 0 < len(undated) < len(packages), "choose a seed that has both dated and undated edits"
    git(project.root, "add", "-A")
    call(["git", "commit", "-qm", "Edit"], project.root, env={"TZ": here})
    assert verdict(script("frameport-eval"), here, "--head", "HEAD") == expected
    later = tmp_path / "later.py"
    later.write_text(LATER.replace("DAYS", str(chance.randint(2, 400))))
    assert verdict(later, there) == expected
    if seed == 0:  # with nothing remembered
        assert verdict(later, there, "--head", "HEAD", "--cache", tmp_path / "empty") == expected


@pytest.mark.parametrize(("notes", "prose_only"), [("Hold *both* triggers", True), ("&shared Hold", False)])
def test_stars_in_the_notes_are_no_alias(notes, prose_only):
    text = "package: a.b\ntitle: R&D\nnotes: {}\n" + ("" if prose_only else "foveation: *shared\n")
    before, after = (text.format(notes + more).encode() for more in ("", " longer"))
    assert commits.edit("2026-12-01", [before], after)["prose_only"] == prose_only
