"""`history`."""

import os
import subprocess

import pytest
from helpers import DEV, UNITY_RULES, Project, f1s, git, recipe

from frameport_eval.core.records import Skip
from frameport_eval.history import bisection


@pytest.mark.cold
def test_each_point_of_the_history_is_that_commits_score_on_todays_catalog(project, tmp_path):
    project.set_recipe(DEV, frame=["frame.unity_text_input"])
    done = project.run("history", "--points", "5")
    points = project.report("history")["points"]
    assert [point["date"] for point in points] == [
        "2026-09-01",
        "2026-09-11",
        "2026-09-24",
        "2026-10-08",
        "2026-11-05",
    ]
    assert "running past revisions" in done.stderr and not done.problems
    git(tmp_path, "clone", "-q", project.root, "then")
    git(tmp_path / "then", "checkout", "-q", points[2]["commit"])
    then = Project(tmp_path / "then")
    then.write(recipe(DEV), project.read(recipe(DEV)))
    assert f1s(then) == [points[2]["splits"]["dev"][name] for name in ("strict_f1", "dated_f1")]
    assert f1s(project) == [points[-1]["splits"]["dev"][name] for name in ("strict_f1", "dated_f1")]


def test_the_largest_rise_and_fall_are_marked_and_a_broken_commit_is_skipped(project):
    project.add_rule("return Suggestion('all')", "worse")
    project.commit("2026-09-02")
    project.add_rule("1 / 0", "worse")
    project.commit("2026-12-02")
    (project.root / "src/frameport/patches/frame/worse.py").unlink()
    project.commit("2026-12-03")
    done = project.run("history", "--since", "HEAD~3")
    marked = [
        line[:10]
        for line in done.stdout.splitlines()
        if line.endswith(("largest fall", "largest rise"))
    ]
    assert (
        marked == ["2026-09-02", "2026-12-03"]
        and "or 1 commit just before it that could not be scored" in done.text
    )
    [reason] = (skipped["reason"] for skipped in project.report("history")["skipped"])
    assert (
        reason.startswith("src/frameport/patches/frame/worse.py:8:")
        and os.sep + "_steps" not in reason
    )


def test_since_takes_in_the_day_itself(project):
    project.run("history", "--since", "2026-10-22")
    assert [point["date"] for point in project.report("history")["points"]] == [
        "2026-10-22",
        "2026-11-05",
    ]


def test_a_change_in_the_first_commit_since_a_date_is_found(project):
    def changes(since):
        found = project.json("history", "tin comet", "--since", since)
        return [(change["date"], change["suspects"]) for change in found["changes"]]

    project.replace(UNITY_RULES, ">= 4", ">= 8")
    project.commit("2026-12-01")
    assert changes("2026-12-01") == [("2026-12-01", 1)]
    project.add_rule("1 / 0", "broken")
    project.commit("2026-12-02")
    (project.root / "src/frameport/patches/frame/broken.py").unlink()
    project.replace(UNITY_RULES, ">= 8", ">= 4")
    project.commit("2026-12-03")
    assert changes("2026-12-03") == [("2026-12-03", 2)]  # the commit before it cannot run


@pytest.mark.slow
def test_one_bad_commit_among_200_is_named_after_few_runs(project, tmp_path):
    """Every commit edits a file that the rules import, so no two share an answer."""
    log, init = tmp_path / "imports", "src/frameport/__init__.py"
    start, stream = git(project.root, "rev-parse", "HEAD"), ""
    for number in range(200):
        files = {init: f"{project.read(init)}open({str(log)!r}, 'a').write('{number} ')\n"}
        files |= (
            {UNITY_RULES: project.read(UNITY_RULES).replace(">= 4", ">= 8")}
            if number == 137
            else {}
        )
        subject = "The bad one" if number == 137 else f"Edit {number}"
        stream += (
            f"commit refs/heads/main\ncommitter T <t@example.invalid> {1795000000 + number} +0000\n"
        )
        stream += f"data {len(subject)}\n{subject}\n" + ("" if number else f"from {start}\n")
        stream += "".join(
            f"M 644 inline {name}\ndata {len(text.encode())}\n{text}\n"
            for name, text in files.items()
        )
    subprocess.run(
        ["git", "fast-import", "--quiet"], input=stream.encode(), cwd=project.root, check=True
    )
    git(project.root, "reset", "-q", "--hard")
    bad = git(project.root, "rev-parse", "HEAD~62")[:8]

    text = project.run("history").text
    assert f'{bad} of 2026-11-18, "The bad one".' in text.partition("Largest fall")[2]
    assert "A change that is undone between two samples can be missed" in text
    runs = len(log.read_text().split())
    assert runs <= 25
    # A patch shares those runs, and asks once for its class. A game has two quicker searches of its own.
    for name, most in (("frame.unity_no_msaa", runs + 1), ("tin comet", runs + 40)):
        text = project.run("history", name).text
        assert '"The bad one" frame.unity_no_msaa: broken: the rules no longer suggest it' in text
        assert "Edit " not in text and len(log.read_text().split()) <= most


def test_a_holdout_game_is_refused_and_a_patch_needs_analyses(project):
    assert "is in the holdout" in project.run("history", "snail mail", code=2).stderr
    project.write("frameport-eval.toml", "")
    assert "there are no analyses" in project.run("history", "unreal_audio", code=2).stderr


def line_of(values):
    commits = [{"commit": str(index)} for index in range(len(values))]
    line = bisection.Bisection(
        commits, lambda asked: [(commit, values[int(commit["commit"])]) for commit in asked]
    )
    line.run(bisection.sample(commits, 3))
    return line


@pytest.mark.parametrize("at", range(1, 40, 3))
def test_bisection_finds_a_step_wherever_it_is(at):
    values = [5] * at + [3] * (40 - at)
    assert (
        line_of(values).changes()
        == [(at - 1, at)]
        == [line_of(values).largest(lambda was, now: was - now)]
    )
    assert line_of(values).largest(lambda was, now: now - was) is None


def test_several_small_steps_are_not_taken_for_the_largest():
    values = [9, 8, 8, 7, 7, 6, 6, 5, 5, 5, 5, 5, 2, 2, 2, 2, 2]
    assert line_of(values).largest(lambda was, now: was - now) == (11, 12)


def test_a_long_broken_stretch_is_not_run_whole():
    line = line_of([1, *[Skip("broken")] * 50, 0])
    assert line.changes() == [(0, 51)] and len(line.skipped) < 10
