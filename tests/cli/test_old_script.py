"""`eval-heuristics` keeps the command line of FramePort's script."""

import json

import pytest
from helpers import Project, slow

SNAPSHOT = ("--snapshot", "analyses.json")


def test_an_evaluation_writes_its_json_and_exits_1_on_a_difference(project, clean_reports):
    arguments = ("--split", "all", "--json", "new folder/all.json", "--verbose")
    assert "Dated" in project.old(*SNAPSHOT, *arguments, code=1).stdout
    assert project.read("new folder/all.json").encode() == clean_reports["eval-all.json"]
    assert not project.run("eval").ran  # the same cache


def test_it_exits_0_when_only_runtime_settings_or_unsupported_games_differ(project):
    project.set_recipe("org.example.tide_tables", adapter={"scale": 2}, use_alt=True)
    project.run("eval")
    for game in project.report()["games"]:
        if game["status"] != "unsupported" and not game["score"]["headline"]["exact"]:
            (project.root / f"catalog/games/{game['package']}.yaml").unlink()
    project.old(*SNAPSHOT, "--split", "all")
    assert project.report()["unsupported"]["headline"]["exact_ratio"] < 1
    assert project.report()["runtime"]["exact_ratio"] < 1


def test_a_fit_report_goes_to_standard_output_or_a_file(project, clean_reports):
    assert project.old(*SNAPSHOT, "--fit-report").stdout.encode() == clean_reports["fit-report.md"]
    files = ("--out", "a/fit.md", "--json", "b/fit.json")
    assert not project.old(*SNAPSHOT, "--fit-report", *files).stdout
    assert project.read("a/fit.md").encode() == clean_reports["fit-report.md"]
    assert project.read("b/fit.json").encode() == clean_reports["fit-report.json"]


@slow
def test_dumps_are_scored_on_dev(project):
    project.old("dumps", "--json", "out.json", code=1)
    report = json.loads(project.read("out.json"))
    assert report["split"] == "dev"
    assert report["snapshot_packages"] == 39


@pytest.mark.parametrize(
    "arguments",
    [(), ("dumps", *SNAPSHOT), (*SNAPSHOT, "--out", "x"), (*SNAPSHOT, "--split", "x")],
)
def test_bad_usage_exits_2(tmp_path, arguments):
    [problem] = Project(tmp_path).old(*arguments, code=2).problems
    assert "not a FramePort checkout" not in problem


def test_an_output_may_not_replace_an_input(project):
    before = project.read("analyses.json")
    assert len(project.old(*SNAPSHOT, "--json", "analyses.json", code=2).problems) == 1
    assert project.read("analyses.json") == before


def test_it_never_falls_back_to_the_example(project, tmp_path):
    outside = Project(tmp_path)
    snapshot = ("--snapshot", "project/analyses.json")
    assert "--checkout" in outside.old(*snapshot, code=2).stderr
    outside.old(*snapshot, "--checkout", "project", "--cache", "mine", code=1)
    assert (tmp_path / "mine/reports/eval-dev.json").is_file()
