"""Snapshots as they really come: saved in other ways, half written, or broken."""

import copy
import json
import os
import threading
from pathlib import Path

import pytest
from helpers import DEV, recipe, slow
from zips import refusal

from frameport_eval.core.inputs import snapshot
from frameport_eval.core.stages.analysis_tasks import frozen

FILE = Path("analyses.json")
SOUND = {"libs": [], "abis": ["arm64-v8a"], "engine": "Unity"}
ROWS = {
    "a.b": {
        "analysis": {
            "package": "a.b",
            **SOUND,
            "unity_msaa_levels": 0,
            "extra": {"multiview": False},
        },
        "converted": False,
        "analysis_version": 1,
    },
    "c.d": {
        "analysis": {"package": "c.d", **SOUND, "is_overport_output": True, "extra": {}},
        "converted": True,
    },
}
TEXT = json.dumps(ROWS, indent=1)
UNUSUAL = {"mine": [float("nan"), 2**70, "\ud800"]}


def parse(rows):
    return snapshot.parse(FILE, json.dumps(rows, indent=1).encode())


def assert_gives_the_clean_rows(parsed):
    """Later tasks read only the frozen analyses and the games."""
    assert frozen(parsed.rows) == frozen(ROWS)
    assert list(snapshot.games(parsed.rows).items()) == list(snapshot.games(ROWS).items())


def reordered(value):
    if not isinstance(value, dict):
        return value
    return {key: reordered(value[key]) for key in reversed(value)}


SAME = {
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "another order": json.dumps(reordered(ROWS)).encode(),
    "null for no extra": TEXT.replace('"extra": {}', '"extra": null').encode(),
    "converted left to the analysis": TEXT.replace('"converted"', '"ignored"').encode(),
}


@pytest.mark.parametrize("case", SAME)
def test_another_spelling_gives_the_clean_rows(case):
    assert SAME[case] != TEXT.encode()
    parsed = snapshot.parse(FILE, SAME[case])
    assert parsed.problems == []
    assert_gives_the_clean_rows(parsed)


def test_a_retyped_value_gives_what_was_meant_and_a_warning():
    rows = copy.deepcopy(ROWS)
    rows["a.b"].update(converted="False", analysis_version="1")
    rows["a.b"]["analysis"].update(engine="unity ", unity_msaa_levels="0", abis=["ARM64-v8a"])
    rows["a.b"]["analysis"]["extra"].update(multiview="false")
    parsed = parse(rows)
    assert [problem.level for problem in parsed.problems] == ["warning"] * 6
    assert_gives_the_clean_rows(parsed)


@pytest.mark.parametrize(
    "row",
    [
        {},
        {"analysis": {}},
        {"analysis": {"package": "broken", "abis": [], "engine": "Other"}},
        {"analysis": {"package": "broken", **SOUND, "abis": "arm64-v8a"}},
        {"analysis": {"package": "other", **SOUND}},
        {"analysis": {"package": "broken", **SOUND, "has_info_category": "maybe"}},
    ],
    ids=["no analysis", "empty", "no libs", "text for abis", "misfiled", "text for a switch"],
)
def test_a_broken_row_is_named_with_its_line(row):
    parsed = parse(ROWS | {"broken": row})
    [problem] = parsed.problems
    assert (problem.level, problem.code) == ("error", "bad-snapshot")
    assert problem.cause.startswith("the row broken ")
    assert problem.line == len(TEXT.splitlines())  # where the closing brace was
    assert list(parsed.rows) == list(ROWS)


def test_every_broken_row_is_reported_at_once():
    problems = parse({"one": {}, **ROWS, "two": {}}).problems
    assert [problem.cause.split()[2] for problem in problems] == ["one", "two"]


def test_a_repeated_row_is_refused():
    text = TEXT.replace("{", '{"a.b": {},', 1)
    [problem] = snapshot.parse(FILE, text.encode()).problems
    assert (problem.level, problem.cause) == ("error", "the row a.b is repeated")


@pytest.mark.parametrize(
    ("content", "line", "said"),
    [
        ('{\n"a": {"analysis', 2, "is cut short"),
        ("package: a", 1, "is not JSON"),
        ("[]", 1, "is a list"),
        ("{}", 1, "nothing to score"),
    ],
)
def test_a_broken_file_is_refused(content, line, said):
    problem = refusal(snapshot.parse, FILE, content.encode())
    assert (problem.code, problem.file, problem.line) == ("bad-snapshot", str(FILE), line)
    assert said in problem.cause


def test_a_half_written_file_is_read_again():
    reads = iter([TEXT[:50].encode(), TEXT.encode()])
    assert snapshot.parse_when_complete(FILE, lambda: next(reads)).rows == ROWS


def test_a_file_that_stays_half_written_is_an_error(monkeypatch):
    monkeypatch.setattr(snapshot, "RETRY_SECONDS", 0.05)
    [problem] = snapshot.parse_when_complete(FILE, TEXT[:50].encode).problems
    assert (problem.level, problem.code) == ("error", "bad-snapshot")


def test_unusual_values_under_unknown_keys_change_no_report(project, clean_reports):
    def add_unusual(rows):
        for row in rows.values():
            row.update(UNUSUAL)
            row["analysis"].update(UNUSUAL)

    project.change_rows(add_unusual)
    assert project.results() == clean_reports


@slow
def test_a_run_waits_for_a_snapshot_that_is_being_written(project, clean_reports):
    project.run("eval")
    text = project.read("analyses.json")
    project.write("analyses.json", text[:500])
    writer = threading.Timer(1, project.write, ["analyses.json", text])
    writer.start()
    assert project.results() == clean_reports
    writer.join()


@slow
def test_the_notes_on_old_and_unlisted_analyses_come_on_every_run_and_fail_nothing(project):
    project.run("accept")
    for command in (["eval", "--verbose"], ["eval", "--verbose"], ["lint"], ["check", "--verbose"]):
        lines = project.run(*command).stderr.splitlines()
        unlisted, old = [line for line in lines if ": note: " in line]
        assert "2 analyses have no recipe" in unlisted
        assert "41 analyses are older" in old


@slow
@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{\n"a": {"analysis', "analyses.json:2: error: the snapshot is cut short"),
        ("[]", "is a list"),
        (json.dumps(ROWS), "no game has both"),
    ],
    ids=["cut short", "a list", "other games"],
)
def test_a_broken_snapshot_stops_the_run_and_loses_nothing(project, clean_reports, content, said):
    project.results()
    project.write("analyses.json", content)
    done = project.run("eval", code=2)
    [line] = done.stderr.splitlines()
    assert said in line
    assert not done.stdout
    assert project.reports() == clean_reports


@slow
def test_a_snapshot_over_512_mb_is_not_read(project):
    os.truncate(project.root / "analyses.json", 513 * 2**20)
    assert "larger than 512 MB" in project.run("eval", code=2).stderr
    (project.root / "analyses.json").unlink()


@slow
@pytest.mark.cold
def test_an_empty_catalog_or_split_has_nothing_to_score(project):
    for file in project.root.glob("catalog/games/*"):
        if file.stem != DEV:
            file.unlink()
    done = project.run("eval", "--split", "holdout", code=2)
    assert "the holdout split has no games, so there is nothing" in done.stderr
    assert not project.reports()
    assert "holdout - - -" in project.run("eval").text
    (project.root / recipe(DEV)).unlink()
    assert "nothing to score" in project.run("eval", code=2).stderr
