"""Analyses from the app: `library.json`, a diagnostics zip, and adding those to a snapshot."""

import json

import pytest
from app_writer import NO_RECIPE, entry, write_library, write_zip
from helpers import DEV, tree


def test_a_library_scores_as_its_snapshot_does_and_nothing_is_written_beside_it(
    project, clean_reports
):
    useless = [
        {"package": "a.none"},
        {"package": "b.linux", "kind": "linux", "analysis": {"package": "b.linux"}},
    ]
    entries = [entry(project, package) for package in json.loads(project.read("analyses.json"))]
    library = write_library(project, *entries, *useless)
    before = tree(project.root / "../app")
    assert (
        "note: 2 games have no usable analysis" in project.run("eval", "--snapshot", library).stderr
    )
    expected = json.loads(clean_reports["eval-all.json"])
    assert all(
        project.report()[scope] == expected[scope]
        for scope in ("headline", "headline_dated", "runtime")
    )
    assert tree(project.root / "../app") == before


def test_the_reference_library_scores_as_its_snapshot_does(make_checkout, tmp_path):
    standin = make_checkout(tmp_path, "--app-files")
    standin.run("eval")
    expected = standin.report()
    standin.run("eval", "--snapshot", "../app/library.json")
    assert [game["score"] for game in standin.report()["games"]] == [
        game["score"] for game in expected["games"]
    ]
    assert (
        "What players get"
        in standin.run("explain", "bonelab", "--snapshot", "../app/diagnostics.zip").text
    )


@pytest.mark.parametrize("package", [DEV, NO_RECIPE])
def test_a_bug_report_takes_one_command_with_or_without_a_recipe(project, package):
    report = write_zip(project, entry(project, package, unity_msaa_levels=4))
    project.write("../app/entry.json", json.dumps(entry(project, package, unity_msaa_levels=4)))
    before = tree(project.root / "../app")
    for file in (report, "../app/entry.json"):
        build = project.run("explain", package, "--snapshot", file).text.partition(
            "What players get"
        )[2]
        assert "frame.adapter - The adapter stands between" in build
        assert ("Multisampling at 4x" in build) == (package == NO_RECIPE)
    assert tree(project.root / "../app") == before
    assert not [
        path
        for path in project.cache.rglob("*")
        if path.is_file() and b"private" in path.read_bytes()
    ]


@pytest.mark.slow
def test_a_zip_that_is_empty_damaged_or_too_large_is_a_clear_error(project):
    assert (
        "no usable analysis, in 0 games"
        in project.run("eval", "--snapshot", write_zip(project), code=2).stderr
    )
    report = write_zip(project, entry(project, DEV) | {"padding": " " * 101 * 2**20})
    assert "larger than 100 MB" in project.run("eval", "--snapshot", report, code=2).stderr
    project.write(report, (project.root / report).read_bytes()[:5000])
    assert "the zip cannot be read" in project.run("eval", "--snapshot", report, code=2).stderr


def test_add_prefers_an_original_then_the_newer_analyser_and_loses_no_row(project):
    converted, same = "org.example.snail_mail_express", "org.example.porch_cinema"
    newer = {"extra": {"analysis_version": 9, "found": "/home/someone/game/main.obb"}}
    library = write_library(
        project,
        entry(project, converted, is_overport_output=False),
        entry(project, DEV, **newer),
        entry(project, NO_RECIPE, is_overport_output=True, **newer),
        entry(project, same, extra={"analysis_version": 1}),
    )
    fresh = entry(project, DEV)
    fresh["package"] = fresh["analysis"]["package"] = "org.example.fresh"
    before = json.loads(project.read("analyses.json"))
    done = project.run(
        "snapshot",
        "analyses.json",
        "--add",
        library,
        "--add",
        write_zip(project, fresh),
        "--portable",
    )
    assert f"Added 1: org.example.fresh. Replaced 2: {DEV}, {converted}. Kept 2" in done.text
    after = json.loads(text := project.read("analyses.json"))
    assert after.keys() == {*before, "org.example.fresh"} and after[NO_RECIPE] == before[NO_RECIPE]
    assert (
        after[DEV].keys() == {"analysis", "title"}
        and "someone" not in text
        and "private" not in text
    )


def test_add_starts_a_new_file_and_never_replaces_the_apps_own(project):
    library = write_library(project, entry(project, DEV))
    assert "Wrote 1 game" in project.doit("snapshot", "out=new.json", f"add={library}").text
    before = project.read(library)
    project.run("snapshot", library, "--add", "analyses.json", code=2)
    assert project.read(library) == before


def test_dumps_that_are_added_too_replace_no_newer_row_and_are_listed(project):
    project.change_rows(lambda rows: rows[DEV].update(analysis_version=9))
    result = project.json(
        "snapshot", "analyses.json", "dumps", "--add", write_library(project, entry(project, DEV))
    )
    assert len(result["replaced"]) == 38 and result["backup"] and result["kept"] == [DEV]
    assert json.loads(project.read("analyses.json"))[DEV]["analysis_version"] == 9
