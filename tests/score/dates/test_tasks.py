"""The file of intro dates in a run, and runs whose history is partial or absent."""

import json
import os
import shutil

import pytest
from helpers import DEV, UNITY_RULES, Project, git, slow, tree

from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings.options import dates_file

FILE = "patch-intro-dates.json"


def stored(project):
    return json.loads(project.read(FILE))


def test_a_stored_date_is_used_and_other_ids_are_kept(project):
    project.write(FILE, '{"frame.unity_text_input": "2027-01-01", "frame.retired": "2026-01-01"}')
    project.run("eval")
    assert "frame.unity_text_input" in project.game(DEV)["score"]["headline_dated"]["gap"]
    assert stored(project)["frame.retired"] == "2026-01-01"
    assert stored(project)["frame.adapter"] == "2026-09-01"


@pytest.mark.parametrize("damage", ['{"frame.ad', pytest.param("", marks=slow)])
def test_a_damaged_file_is_rebuilt(project, clean_reports, damage):
    project.write(FILE, damage)
    assert project.results() == clean_reports
    assert stored(project)["frame.adapter"] == "2026-09-01"


def test_the_examples_dates_are_never_left_beside_a_users_snapshot(tmp_path):
    given = {"snapshot": "mine/analyses.json"}
    assert dates_file(resolve(given, tmp_path)) is None
    with_checkout = resolve(given | {"checkout": "frameport"}, tmp_path)
    assert dates_file(with_checkout) == tmp_path / "mine" / FILE


@slow
def test_an_uncommitted_patch_is_shown_as_such_and_dated_once_committed(project):
    project.add_rule("return Suggestion('new')")
    assert project.json("eval")["intro_dates"]["frame.probe"] == "uncommitted"
    assert stored(project)["frame.probe"] is None
    assert project.game(DEV)["score"]["headline_dated"]["gap"] == {"frame.probe": True}
    project.run("fit-report")
    assert b"| new | uncommitted | True |" in project.reports()["fit-report.md"]

    project.replace(UNITY_RULES, "flickers", "shimmers")
    project.add_game("org.example.another")
    assert "walk" not in project.spy("eval").work
    project.commit("2026-12-03")
    assert "walk" in project.spy("eval").work
    assert stored(project)["frame.probe"] == "2026-12-03"


@slow
def test_a_shallow_clone_dates_nothing_to_its_boundary(project, tmp_path, clean_reports):
    git(tmp_path, "clone", "-q", "--depth", "2", project.root.as_uri(), "shallow")
    shallow = Project(tmp_path / "shallow")
    for _ in range(2):
        done = shallow.run("eval")
        assert "note: 28 intro dates are unknown, since the clone is shallow" in done.stderr
    assert [patch for patch, day in stored(shallow).items() if day] == ["frame.stable_android_id"]
    git(shallow.root, "fetch", "-q", "--unshallow")
    assert shallow.results() == clean_reports


@slow
def test_a_blobless_clone_is_scored_without_dates_until_its_remote_is_back(project, tmp_path):
    git(project.root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", project.root.as_uri(), "blobless")
    blobless = Project(tmp_path / "blobless")
    away = project.root.rename(tmp_path / "away")
    whole = json.loads(blobless.run("eval", "--format", "json").stdout)
    assert not whole["result"]["has_intro_dates"]
    assert "intro-dates" in [problem["code"] for problem in whole["problems"]]
    blobless.run("check", "--against", "HEAD", code=2)  # a verdict must not depend on the network

    away.rename(project.root)
    assert blobless.json("eval")["intro_dates"] == project.json("eval")["intro_dates"]


def assert_dates_are_unknown(project, reason, env=None):
    done = project.run("eval", env=env)
    assert f"note: 29 intro dates are unknown, since {reason}" in done.stderr
    report = project.report()
    assert not report["has_intro_dates"]
    assert report["headline_dated"]["gaps"]
    assert report["headline_dated"]["gaps"] == report["headline_dated"]["inherited_gaps"]


def test_an_outer_repository_is_not_taken_for_the_checkouts_own(project, tmp_path):
    shutil.move(project.root / ".git", tmp_path / ".git")
    assert_dates_are_unknown(project, "it is not a git repository")


@slow
def test_without_commits_dates_are_unknown(project, tmp_path):
    shutil.move(project.root / ".git", tmp_path / ".git")
    git(project.root, "init", "-q")
    assert_dates_are_unknown(project, "it has no commits")


@slow
def test_without_git_dates_are_unknown(project, tmp_path):
    assert_dates_are_unknown(project, "git is not installed", env={"PATH": str(tmp_path)})


@slow
def test_the_example_runs_without_git(tmp_path):
    done = Project(tmp_path).run("eval", env={"PATH": str(tmp_path)})
    assert "No intro dates are known" in done.stdout


@slow
def test_a_git_hooks_environment_does_not_redirect_the_lookup(project, tmp_path, clean_reports):
    git(tmp_path, "init", "-q", "other")
    project.doit("eval", "fit-report", env={"GIT_DIR": str(tmp_path / "other" / ".git")})
    assert project.reports() == clean_reports


@slow
@pytest.mark.skipif(os.name == "nt", reason="folders have no read-only mode")
def test_beside_a_read_only_snapshot_dates_stay_in_the_cache(project, tmp_path, clean_reports):
    project.write("../shelf/analyses.json", project.read("analyses.json"))
    (tmp_path / "shelf").chmod(0o555)
    assert project.results("snapshot=../shelf/analyses.json") == clean_reports
    assert list(tree(tmp_path / "shelf")) == ["analyses.json"]
    assert not project.spy("eval", "--snapshot", "../shelf/analyses.json").work
