"""No command loses a user's file: it leaves the file alone, or keeps the earlier one and says where."""

import json
import os
import re

import pytest
from helpers import CLONE, DEV, call, git, script, slow, tree, wait_for

from frameport_eval.core.graph.freshness.lock import locked_file
from frameport_eval.core.system.files import keep_copy
from frameport_eval.gate.baseline import file as baseline
from frameport_eval.score.dates import intro_dates

DATES = "patch-intro-dates.json"
BASELINE = "eval-baseline.yaml"


def kept(project, printed):
    """The text of each copy that the output names."""
    return [project.read(name) for name in re.findall(r"kept as (.*replaced-\w+\.\w+)", printed)]


def work_tree(project):
    return {
        name: file
        for name, file in tree(project.root).items()
        if not name.startswith(".eval-results/")
    }


def rows_of(*packages):
    rows = {
        p: {"analysis": {"package": p, "engine": "Other", "libs": [], "abis": []}} for p in packages
    }
    return json.dumps(rows)


def test_runs_that_add_to_one_snapshot_take_turns_whatever_their_cache(project, tmp_path):
    out = tmp_path / "shelf" / "out.json"
    logs = [tmp_path / f"{number}.log" for number in range(3)]
    runs = []
    with locked_file(out):
        for number, log in enumerate(logs):
            project.write(f"{number}.json", rows_of(f"org.example.added{number}"))
            arguments = ("--add", f"{number}.json", "--cache", tmp_path / f"cache{number % 2}")
            runs.append(project.start("snapshot", out, *arguments, log=log))
        wait_for(lambda: all("waiting for another run" in log.read_text() for log in logs))
        out.write_text(rows_of("org.example.first"))
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert list(json.loads(out.read_text())) == [
        *(f"org.example.added{n}" for n in range(3)),
        "org.example.first",
    ]
    assert os.listdir(out.parent) == ["out.json"]


def test_a_snapshot_whose_rows_are_replaced_is_kept(project):
    project.write("other.json", project.read("analyses.json"))
    assert project.json("snapshot", "analyses.json", "--snapshot", "other.json")["backup"] is None
    project.change_rows(lambda rows: rows[DEV].update(title="Mine"))
    before = project.read("analyses.json")
    printed = project.run("snapshot", "analyses.json", "--snapshot", "other.json").stdout
    assert "Replaced 1 row." in printed and kept(project, printed) == [before]


def test_a_copy_is_kept_beside_its_file_and_is_as_private(tmp_path):
    file = tmp_path / "mine.json"
    file.write_bytes(b"mine")
    file.chmod(0o600)
    copy = keep_copy(file, b"mine")
    assert list(tmp_path.glob("mine.replaced-*.json")) == [copy]
    assert copy.read_bytes() == b"mine"
    assert copy.stat().st_mode == file.stat().st_mode


def test_check_diff_and_lint_write_nothing_and_the_next_eval_stores_the_dates(project):
    before = work_tree(project)
    assert DATES not in before
    project.run("diff")
    assert not project.run("diff").ran
    assert not project.run("check", "--against", "HEAD").ran
    project.run("lint")
    project.doit("diff", "check", "lint", "against=HEAD")
    assert work_tree(project) == before

    assert list(project.run("eval").ran) == ["intro-dates"]
    assert json.loads(project.read(DATES))["frame.adapter"] == "2026-09-01"
    assert not project.run("eval").ran and not project.run("diff").ran


def test_a_date_that_diff_corrects_only_in_the_cache_is_still_ours_to_correct(project):
    project.add_rule("return None")
    project.commit("2026-12-03")
    project.run("eval")
    git(project.root, "commit", "-q", "--amend", "--no-edit", "--reset-author", day="2026-12-09")
    project.run("diff")
    assert json.loads(project.read(DATES))["frame.probe"] == "2026-12-03"
    assert "by the git history" not in project.run("eval").stderr
    assert json.loads(project.read(DATES))["frame.probe"] == "2026-12-09"


@slow
def test_watching_diff_writes_nothing(project, tmp_path):
    from test_watch import shows, watching

    before = work_tree(project)
    with watching(project, tmp_path / "log", "diff") as screens:
        shows(screens, "the same builds")
    assert work_tree(project) == before


def test_damaged_dates_are_kept_when_they_are_rebuilt(project):
    project.write(DATES, damaged := '{\n "frame.mine": "2026-01-01",\n}')
    said = project.run("diff").stderr
    assert (
        re.search(rf"{DATES}:[23]: note: this is not valid JSON: mend", said)
        and project.read(DATES) == damaged
    )
    for _ in range(2):
        said = project.run("eval").stderr
        assert "so the file was rebuilt" in said and kept(project, said) == [damaged]
    assert json.loads(project.read(DATES))["frame.adapter"] == "2026-09-01"


def test_dates_that_cannot_be_read_are_left_alone(project):
    project.write(DATES, huge := " " * (intro_dates.MEGABYTES * 2**20 + 1))
    assert (
        f"{DATES}: note: cannot read the intro dates (it is larger than 4 MB)"
        in project.run("eval").stderr
    )
    assert project.read(DATES) == huge


def test_a_value_that_is_no_date_is_damage():
    assert intro_dates.damage(b'{"a": null, "b": "2026-01-01"}') is None
    assert intro_dates.damage(b'{"a": null,\n"b": "soon"}') == ('"b" is not an id with a date', 2)
    assert intro_dates.damage(b"[]") == ("this is not an object of ids and dates", 1)


@pytest.mark.parametrize(
    ("text", "replaceable"),
    [
        ("", True),
        (baseline.HEADER + "version: 2\nfloors:\n<<<<<<< HEAD\n", True),
        ("\ufeff# Mine.\r\nversion: 1\r\nfloors:\r\n  f1: [\r\n", True),
        ("<<<<<<< HEAD\n" + baseline.HEADER + "version: 2\nfloors:\n", True),
        ("building:\n  floors: 3\n", False),
        ("floors:\n- ground\ngames:\n- chess\n", False),
        ("A baseline starts like this.\n\nversion: 2\nfloors:\n", False),
        (baseline.HEADER + "version: 4\nresults: {}\n", False),
        (baseline.HEADER + "version: 4\nfloors: {}\n", False),
        (
            baseline.HEADER
            + "<<<<<<< HEAD\nversion: 2\n=======\nversion: 4\n>>>>>>> new\nfloors:\n",
            False,
        ),
    ],
)
def test_accept_replaces_only_a_baseline_of_a_known_version(text, replaceable):
    assert baseline.may_replace(text.encode()) == replaceable


def test_accept_keeps_a_broken_baseline(project):
    project.write(BASELINE, before := baseline.HEADER + "version: 2\nfloors:\n<<<<<<< HEAD\n")
    assert kept(project, project.run("accept").stdout) == [before]


def test_a_file_in_a_reports_place_is_kept_and_our_own_reports_are_not(project):
    names = ["diff.json", "diff.md", "eval-all.json", "eval-dev.json", "eval-holdout.json"]
    names += ["fit-report.json", "fit-report.md", "history.json", "index.html"]
    for name in names:
        project.write(f".eval-results/reports/{name}", f"my {name}")
    commands = ("eval", "fit-report", "diff", "report", "points=0")
    said = project.doit(*commands).stderr
    assert sorted(kept(project, said)) == [f"my {name}" for name in names]
    assert list(project.reports()) == names
    assert "did not write" not in project.doit(*commands, "split=all").stderr

    project.write(
        ".eval-results/reports/diff.md",
        edited := project.read(".eval-results/reports/diff.md") + "Mine.",
    )
    project.run("clean")
    assert project.reports()["diff.md"] == edited.encode()
    assert len(list(project.cache.glob("reports/*.replaced-*"))) == len(names)


@pytest.mark.parametrize(
    "option", ["--db-file=mine/state.db", "--backend=json", "--check_file_uptodate=md5"]
)
def test_doits_own_options_for_its_state_are_refused_and_touch_nothing(project, option):
    for name in ("mine/scratch/notes", "mine/draft.tmp"):
        project.write(name, "precious")
    before = tree(project.root / "mine")
    [line] = project.doit(*option.split("="), "eval", code=2).stderr.splitlines()
    assert "is not supported" in line
    assert tree(project.root / "mine") == before


def test_dumpdb_is_refused_in_a_line():
    [line] = call([script("doit"), "dumpdb"], CLONE, code=2).stderr.splitlines()
    assert "dumpdb is not supported" in line
