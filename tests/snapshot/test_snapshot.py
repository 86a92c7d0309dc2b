"""`snapshot`, end to end."""

import json
import shutil

import pytest
from helpers import DEV, RALLY, Project, git, slow

pytestmark = pytest.mark.usefixtures("two_dumps")

ANALYSER = "src/frameport/analysis/detect.py"
APK = f"dumps/Quiet Orchard/{DEV}.apk"


def rows(project, name="out.json"):
    return json.loads(project.read(name))


def set_extra(project, name="analyses.json", **facts):
    project.change_rows(lambda rows: rows[DEV]["analysis"]["extra"].update(facts), name)


def copy_snapshot(project):
    """Copies the example's snapshot to out.json, and returns the one problem."""
    done = project.run("snapshot", "out.json", "--snapshot", "analyses.json", "--format", "json")
    [problem] = json.loads(done.stdout)["problems"]
    return problem


def test_a_row_has_its_analysis_and_no_local_path(project):
    project.write("dumps/Quiet Orchard/main.obb", "12345")
    written = project.json("snapshot", "new/out.json", "dumps")
    assert written["added"] == [DEV, RALLY]
    assert written["backup"] is None
    row = rows(project, "new/out.json")[DEV]
    analysis = row.pop("analysis")
    assert analysis["engine"] == "Unity"
    assert analysis["abis"] == ["arm64-v8a"]
    assert analysis["libs"] == ["libopenxr_loader.so", "libunity.so"]
    assert row == {
        "apk_size": (project.root / APK).stat().st_size,
        "name": "Quiet Orchard",
        "data_bytes": 5,
        "converted": False,
        "analysis_version": 2,
    }

    again = project.json("snapshot", "new/out.json", "--add", "dumps/Quiet Orchard")
    assert again["replaced"] == []
    assert again["backup"] is None


def test_a_replaced_snapshot_is_kept_as_a_copy_that_git_ignores(project):
    project.write("my [own].json", project.read("analyses.json"))
    written = project.json("snapshot", "my [own].json", "dumps")
    assert written["replaced"] == [DEV, RALLY]
    assert project.read(written["backup"]) == project.read("analyses.json")
    assert "replaced" not in git(project.root, "status", "--porcelain")


def test_a_damaged_snapshot_is_not_written_over(project):
    damaged = project.read("analyses.json")[:-50]
    project.write("out.json", damaged)
    project.run("snapshot", "out.json", "--snapshot", "analyses.json", code=2)
    assert project.read("out.json") == damaged


def test_a_mistaken_out_or_empty_dumps_loses_nothing(project):
    before = project.read("analyses.json")
    assert "no readable APK" in project.run("snapshot", "analyses.json", "catalog", code=2).stderr
    folder_as_out = project.run("snapshot", "dumps", "--snapshot", "analyses.json", code=2)
    assert "is not a snapshot" in folder_as_out.stderr
    assert "needs a file to write" in project.run("snapshot", "analyses.json", code=2).stderr
    assert project.read("analyses.json") == before


def test_a_path_that_a_rule_depends_on_is_kept_with_a_warning(project):
    set_extra(project, exe="/home/me/game", log="/home/me/log")
    project.add_rule("return Suggestion('x') if 'home' in a.extra.get('exe', '') else None")
    problem = copy_snapshot(project)
    assert problem["level"] == "warning"
    assert problem["code"] == "local-paths"
    extra = rows(project)[DEV]["analysis"]["extra"]
    assert extra["exe"] == "/home/me/game"
    assert extra["log"] == "log"


@slow
def test_rules_that_cannot_run_stop_no_snapshot(project):
    set_extra(project, exe="/home/me/game")
    project.add_rule("this is no Python")
    problem = copy_snapshot(project)
    assert problem["level"] == "note"
    assert problem["code"] == "local-paths"
    assert rows(project)[DEV]["analysis"]["extra"]["exe"] == "game"


@slow
def test_a_game_whose_dump_is_gone_or_unreadable_keeps_its_row(project):
    shutil.copytree(project.root / "dumps/Quiet Orchard", project.root / "dumps/Other")
    (project.root / f"dumps/Other/{DEV}.apk").rename(project.root / "dumps/Other/other.apk")
    project.run("snapshot", "out.json", "dumps")
    before = project.read("out.json")
    shutil.rmtree(project.root / "dumps/Tin Comet Rally")
    failing = "    'quiet' in apk.stem and undefined\n"
    project.replace(ANALYSER, "    with zipfile", f"{failing}    with zipfile")
    answer = json.loads(project.run("snapshot", "out.json", "dumps", "--format", "json").stdout)
    [problem] = answer["problems"]
    assert "NameError" in problem["cause"]
    assert "at detect.py:" in problem["cause"]
    assert answer["result"]["carried_over"] == [DEV, RALLY]
    assert project.read("out.json") == before


@slow
def test_the_examples_analyser_never_replaces_a_real_snapshot(project, tmp_path):
    outside = Project(tmp_path)
    for _ in range(2):
        outside.run("snapshot", "out.json", "project/dumps")
    outside.change_rows(lambda rows: rows[DEV]["analysis"].update(direct_vrapi=False), "out.json")
    before = outside.read("out.json")
    assert "--checkout" in outside.run("snapshot", "out.json", "project/dumps", code=2).stderr
    assert outside.read("out.json") == before
