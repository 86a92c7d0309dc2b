"""Snapshots as they really come: saved in other ways, half written, or broken."""

import json
import os
import threading

import pytest
from helpers import DEV, recipe


def reordered(value):
    return (
        {key: reordered(value[key]) for key in reversed(value)}
        if isinstance(value, dict)
        else value
    )


def test_these_snapshots_give_the_clean_result(project, clean_reports):
    text = project.read("analyses.json")
    rows = json.loads(text)
    unusual = {"mine": [float("nan"), 2**70, "\ud800"]}
    for content in (
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        text.replace("\n", "\r\n"),
        json.dumps(reordered(rows)),
        json.dumps(
            {p: row | unusual | {"analysis": row["analysis"] | unusual} for p, row in rows.items()}
        ),
        json.dumps(rows | {DEV: rows[DEV] | {"analysis": rows[DEV]["analysis"] | {"extra": None}}}),
        json.dumps(
            {p: {key: row[key] for key in row if key != "converted"} for p, row in rows.items()}
        ),
    ):
        project.write("analyses.json", content)
        assert project.results() == clean_reports


def test_a_snapshot_that_is_being_written_is_waited_for(project, clean_reports):
    project.run("eval")
    text = project.read("analyses.json")
    project.write("analyses.json", text[:500])
    writer = threading.Timer(1, project.write, ["analyses.json", text])
    writer.start()
    assert project.results() == clean_reports
    writer.join()


def test_old_and_unlisted_analyses_get_a_note_each_and_fail_nothing(project):
    project.run("accept")
    for command in (["eval", "--verbose"], ["eval", "--verbose"], ["lint"], ["check", "--verbose"]):
        notes = [line for line in project.run(*command).stderr.splitlines() if ": note: " in line]
        assert (
            len(notes) == 2
            and "2 analyses have no recipe" in notes[0]
            and "41 analyses are older" in notes[1]
        )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{\n"a": {"analysis', "analyses.json:2: error: the snapshot is cut short"),
        ("package: a", "is not JSON"),
        ("[]", "is a list"),
        ("{}", "nothing to score"),
        (
            '{"a": {"analysis": {"package": "a", "libs": [], "abis": [], "engine": "Other"}}}',
            "no game has both",
        ),
    ],
)
@pytest.mark.slow
def test_a_broken_snapshot_stops_the_run_and_loses_nothing(project, clean_reports, content, said):
    project.results()
    project.write("analyses.json", content)
    done = project.run("eval", code=2)
    [line] = done.stderr.splitlines()
    assert said in line and not done.stdout and project.reports() == clean_reports


@pytest.mark.slow
def test_a_snapshot_over_512_mb_is_not_read(project):
    os.truncate(project.root / "analyses.json", 513 * 2**20)
    assert "larger than 512 MB" in project.run("eval", code=2).stderr
    (project.root / "analyses.json").unlink()


def test_each_broken_row_is_named_with_its_line(project):
    sound = {"libs": [], "abis": [], "engine": "Other"}
    broken = {
        "no.analysis": {},
        "empty": {"analysis": {}},
        "no.libs": {"analysis": {"package": "no.libs", "abis": [], "engine": "Other"}},
        "text.abis": {
            "analysis": {"package": "text.abis", "libs": [], "abis": "arm64-v8a", "engine": "Other"}
        },
        "misfiled": {"analysis": {"package": "other", **sound}},
        "text.switch": {
            "analysis": {"package": "text.switch", "has_info_category": "maybe", **sound}
        },
    }
    project.change_rows(lambda rows: rows.update(broken))
    lines = project.read("analyses.json").splitlines()
    problems = project.run("eval", code=2).problems
    for package, problem in zip(broken, problems, strict=True):
        assert (
            f"error: the row {package} " in problem
            and f'"{package}":' in lines[int(problem.split(":")[1]) - 1]
        )


def test_a_retyped_value_gives_what_was_meant_and_a_warning(project, clean_reports):
    def retype(rows):
        rows[DEV].update(converted="False", analysis_version="1")
        rows[DEV]["analysis"].update(engine="unity ", unity_msaa_levels="0", abis=["ARM64-v8a"])
        rows[DEV]["analysis"]["extra"].update(multiview="false")

    project.change_rows(retype)
    assert (
        len(project.doit("eval", "fit-report").problems) == 6 and project.reports() == clean_reports
    )


def test_a_repeated_row_is_refused(project):
    project.replace("analyses.json", "{", f'{{"{DEV}": {{}},')
    assert f"the row {DEV} is repeated" in project.run("eval", code=2).stderr


@pytest.mark.cold
def test_an_empty_catalog_or_split_has_nothing_to_score(project):
    for file in project.root.glob("catalog/games/*"):
        if file.stem != DEV:
            file.unlink()
    assert (
        "the holdout split has no games, so there is nothing"
        in project.run("eval", "--split", "holdout", code=2).stderr
    )
    assert not project.reports()
    assert "holdout - - -" in project.run("eval").text
    (project.root / recipe(DEV)).unlink()
    assert "nothing to score" in project.run("eval", code=2).stderr
