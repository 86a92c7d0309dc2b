"""Analyses from the app: `library.json`, a diagnostics zip, and adding those to a snapshot."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from app_writer import NO_RECIPE, entry, write_library, write_zip
from helpers import DEV, slow, tree
from zips import ENTRY, refusal, zipped

from frameport_eval.core.inputs import snapshot

FILE = Path("input")
ANALYSIS = json.loads(ENTRY)["analysis"]
GAME = {"package": "a.b", "title": "In the app", "analysis": ANALYSIS, "apk": "/home/someone/x.apk"}
ROW = {"title": "In the app", "analysis": ANALYSIS}


def empty_zip():
    file = io.BytesIO()
    zipfile.ZipFile(file, "w").close()
    return file.getvalue()


def test_a_library_gives_only_analyses_and_titles_and_counts_the_games_without_one():
    games = {
        "a.b": GAME,
        "c.none": {"package": "c.none"},
        "d.linux": {"package": "d.linux", "kind": "linux", "analysis": {"package": "d.linux"}},
    }
    parsed = snapshot.parse(FILE, json.dumps({"games": games}).encode())
    assert parsed.rows == {"a.b": ROW}
    assert parsed.from_app
    [note] = parsed.problems
    assert (note.level, note.code) == ("note", "bad-snapshot")
    assert note.cause.startswith("2 games have no usable analysis")


def test_an_entry_reads_the_same_alone_as_in_its_zip():
    alone = snapshot.parse(FILE, json.dumps(GAME).encode())
    assert alone.rows == {"a.b": ROW}
    assert alone.from_app
    assert alone == snapshot.parse(FILE, zipped(json.dumps(GAME)))


@pytest.mark.parametrize(
    ("data", "code", "said"),
    [
        (empty_zip(), "bad-snapshot", "no usable analysis, in 0 games"),
        (zipped(ENTRY)[:60], "bad-snapshot", "the zip cannot be read"),
        (zipped(ENTRY, declared=101 * 2**20), "too-large", "larger than 100 MB"),
    ],
    ids=["empty", "cut short", "too large"],
)
def test_an_unusable_zip_is_a_clear_error(data, code, said):
    problem = refusal(snapshot.parse, FILE, data)
    assert problem.code == code
    assert said in problem.cause


def test_a_library_scores_as_its_snapshot_does_and_nothing_is_written_beside_it(
    project, clean_reports
):
    entries = [entry(project, package) for package in json.loads(project.read("analyses.json"))]
    library = write_library(project, *entries, {"package": "a.none"})
    before = tree(project.root / "../app")
    done = project.run("eval", "--snapshot", library)
    assert "note: 1 game has no usable analysis" in done.stderr
    expected = json.loads(clean_reports["eval-all.json"])
    for scope in ("headline", "headline_dated", "runtime"):
        assert project.report()[scope] == expected[scope]
    assert tree(project.root / "../app") == before


@slow
def test_the_reference_library_scores_as_its_snapshot_does(make_checkout, tmp_path):
    standin = make_checkout(tmp_path, "--app-files")
    standin.run("eval")
    expected = [game["score"] for game in standin.report()["games"]]
    standin.run("eval", "--snapshot", "../app/library.json")
    assert [game["score"] for game in standin.report()["games"]] == expected
    assert standin.json("explain", "bonelab", "--snapshot", "../app/diagnostics.zip")["build"]


@slow
@pytest.mark.parametrize("package", [DEV, NO_RECIPE])
def test_a_bug_report_takes_one_command_with_or_without_a_recipe(project, package):
    reported = entry(project, package, unity_msaa_levels=4)
    report = write_zip(project, reported)
    project.write("../app/entry.json", json.dumps(reported))
    before = tree(project.root / "../app")
    for file in (report, "../app/entry.json"):
        screen = project.run("explain", package, "--snapshot", file).text
        _, _, build = screen.partition("What players get")
        assert "frame.adapter - The adapter stands between" in build
        assert ("Multisampling at 4x" in build) == (package == NO_RECIPE)
    assert tree(project.root / "../app") == before
    for name, (content, _) in tree(project.cache).items():
        assert b"private" not in content, name


def test_add_prefers_an_original_then_the_newer_analyser_and_loses_no_row(project):
    converted = "org.example.snail_mail_express"
    newer = {"extra": {"analysis_version": 9, "found": "/home/someone/game/main.obb"}}
    library = write_library(
        project,
        entry(project, converted, is_overport_output=False),
        entry(project, DEV, **newer),
        entry(project, NO_RECIPE, is_overport_output=True, **newer),
        entry(project, "org.example.porch_cinema", extra={"analysis_version": 1}),
    )
    fresh = entry(project, DEV)
    fresh["package"] = "org.example.fresh"
    fresh["analysis"]["package"] = "org.example.fresh"
    report = write_zip(project, fresh)
    before = json.loads(project.read("analyses.json"))
    done = project.run("snapshot", "analyses.json", "--add", library, "--add", report, "--portable")
    assert f"Added 1: org.example.fresh. Replaced 2: {DEV}, {converted}. Kept 2" in done.text
    text = project.read("analyses.json")
    after = json.loads(text)
    assert after.keys() == {*before, "org.example.fresh"}
    assert after[NO_RECIPE] == before[NO_RECIPE]
    assert after[DEV].keys() == {"analysis", "title"}
    assert "someone" not in text
    assert "private" not in text


def test_add_starts_a_new_file_and_never_replaces_the_apps_own(project):
    library = write_library(project, entry(project, DEV))
    assert "Wrote 1 game" in project.doit("snapshot", "out=new.json", f"add={library}").text
    before = project.read(library)
    project.run("snapshot", library, "--add", "analyses.json", code=2)
    assert project.read(library) == before


@slow
def test_dumps_that_are_added_too_replace_no_newer_row_and_are_listed(project):
    project.change_rows(lambda rows: rows[DEV].update(analysis_version=9))
    library = write_library(project, entry(project, DEV))
    result = project.json("snapshot", "analyses.json", "dumps", "--add", library)
    assert len(result["replaced"]) == 38
    assert result["backup"]
    assert result["kept"] == [DEV]
    assert json.loads(project.read("analyses.json"))[DEV]["analysis_version"] == 9
