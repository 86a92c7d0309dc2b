"""No command loses a user's file: it leaves it alone, or keeps a copy and says where."""

import json
import os
import re
import signal

import pytest
from helpers import DEV, cold, git, slow, tree, wait_for

from frameport_eval.core.graph.freshness.lock import locked_file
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
    facts = {"engine": "Other", "libs": [], "abis": []}
    return json.dumps({name: {"analysis": {"package": name, **facts}} for name in packages})


@slow
def test_runs_that_add_to_one_snapshot_take_turns_whatever_their_cache(project, tmp_path):
    out = tmp_path / "shelf" / "out.json"
    added = [f"org.example.added{number}" for number in range(3)]
    logs = [tmp_path / f"{number}.log" for number in range(3)]
    runs = []
    with locked_file(out):
        for number, log in enumerate(logs):
            project.write(f"{number}.json", rows_of(added[number]))
            arguments = ("--add", f"{number}.json", "--cache", tmp_path / f"cache{number % 2}")
            runs.append(project.start("snapshot", out, *arguments, log=log))
        wait_for(lambda: all("waiting for another run" in log.read_text() for log in logs))
        out.write_text(rows_of("org.example.first"))
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert list(json.loads(out.read_text())) == [*added, "org.example.first"]
    assert os.listdir(out.parent) == ["out.json"]


def test_a_snapshot_whose_rows_are_replaced_is_kept(project):
    project.write("other.json", project.read("analyses.json"))
    assert project.json("snapshot", "analyses.json", "--snapshot", "other.json")["backup"] is None
    project.change_rows(lambda rows: rows[DEV].update(title="Mine"))
    before = project.read("analyses.json")
    printed = project.run("snapshot", "analyses.json", "--snapshot", "other.json").stdout
    assert "Replaced 1 row." in printed
    assert kept(project, printed) == [before]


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
    assert not project.run("eval").ran
    assert not project.run("diff").ran


@slow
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
def test_a_squash_merge_corrects_our_own_date_but_not_the_users(project):
    project.run("eval")
    git(project.root, "checkout", "-qb", "side")
    project.add_rule("return None")
    project.commit("2026-11-10")
    project.replace(DATES, "2026-09-19", "2026-09-20")
    project.run("eval")
    assert json.loads(project.read(DATES))["frame.probe"] == "2026-11-10"
    git(project.root, "checkout", "-q", "main")
    git(project.root, "merge", "-q", "--squash", "side")
    project.commit("2026-12-05")
    said = project.run("eval").stderr
    assert "frame.unity_text_input is dated 2026-09-20 here, but 2026-09-19" in said
    dates = json.loads(project.read(DATES))
    assert dates["frame.probe"] == "2026-12-05"
    assert dates["frame.unity_text_input"] == "2026-09-20"


def test_a_copy_of_the_example_leaves_no_made_up_dates_beside_another_snapshot(project, tmp_path):
    project.write("../real/analyses.json", project.read("analyses.json"))
    project.run("eval", "--snapshot", "../real/analyses.json")
    assert os.listdir(tmp_path / "real") == ["analyses.json"]


@slow
def test_watching_diff_writes_nothing(project, tmp_path):
    log = tmp_path / "log"
    before = work_tree(project)
    run = project.start("watch", "diff", log=log)
    try:
        wait_for(lambda: "watching for changes" in log.read_text("utf-8"))
    finally:
        run.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        run.wait()
    assert "the same builds" in log.read_text("utf-8")
    assert "Traceback" not in log.read_text("utf-8")
    assert work_tree(project) == before


def test_damaged_dates_are_kept_when_they_are_rebuilt(project):
    damaged = '{\n "frame.mine": "2026-01-01",\n}'
    project.write(DATES, damaged)
    said = project.run("diff").stderr
    assert re.search(rf"{DATES}:[23]: note: this is not valid JSON: mend", said)
    assert project.read(DATES) == damaged
    for _ in range(2):
        said = project.run("eval").stderr
        assert "so the file was rebuilt" in said
        assert kept(project, said) == [damaged]
    assert json.loads(project.read(DATES))["frame.adapter"] == "2026-09-01"


def test_dates_that_cannot_be_read_are_left_alone(project):
    huge = " " * (intro_dates.MEGABYTES * 2**20 + 1)
    project.write(DATES, huge)
    said = project.run("eval").stderr
    assert f"{DATES}: note: cannot read the intro dates (it is larger than 4 MB)" in said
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
    before = baseline.HEADER + "version: 2\nfloors:\n<<<<<<< HEAD\n"
    project.write(BASELINE, before)
    assert kept(project, project.run("accept").stdout) == [before]


@slow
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

    edited = project.read(".eval-results/reports/diff.md") + "Mine."
    project.write(".eval-results/reports/diff.md", edited)
    project.run("clean")
    assert project.reports()["diff.md"] == edited.encode()
    assert len(list(project.cache.glob("reports/*.replaced-*"))) == len(names)


@slow
@cold
def test_clean_deletes_only_what_was_generated(project, clean_reports):
    project.cache = project.root  # the worst place for a cache
    project.results()
    project.doit("accept")
    project.write("reports/index.html", "mine")  # the name of a report that was never asked for

    def users_files():
        files = tree(project.root)
        return {name: files[name] for name in files if not name.startswith(("_steps/", "reports/"))}

    before = users_files()
    project.doit("clean", "-n")
    assert len(project.reports()) == 6
    project.doit("clean")
    assert users_files() == before
    assert project.reports() == {"index.html": b"mine"}
    assert project.results() == clean_reports | {"index.html": b"mine"}
    project.run("clean", "--cache", ".")
    assert list(project.reports()) == ["index.html"]
