"""A clone of depth 1, of a branch whose last commit but one has a trailer."""

import json

import pytest
from gating import SCALED, add_remote, as_github, commit, rescale
from helpers import Project, git


@pytest.fixture
def before(project):
    return git(project.root, "rev-parse", "HEAD")


@pytest.fixture
def shallow(project, before, tmp_path):
    rescale(project, updated="2026-12-01")
    commit(project, "Rescale", "Eval-Allow: adapter.scale")
    commit(project)
    remote = add_remote(project, "main", "--tags")
    git(tmp_path, "clone", "-q", "--depth", "1", remote.as_uri(), "shallow")
    return Project(tmp_path / "shallow")


def in_ci(shallow, before, code):
    after = git(shallow.root, "rev-parse", "HEAD")
    event = {"ref": "refs/heads/main", "before": before, "after": after}
    env = as_github(shallow.root, "push", event)
    return json.loads(shallow.run("check", "--ci", "--format", "json", code=code, env=env).stdout)


def test_ci_fetches_the_trailer_and_the_releases(shallow, before):
    result = in_ci(shallow, before, code=0)["result"]
    assert {finding["allowed"] for finding in result["worse"]} == {True}
    assert result["coverage"]["release"] == "v0.3.0"


def test_ci_exits_2_if_it_cannot_fetch(shallow, before, tmp_path):
    git(shallow.root, "remote", "set-url", "origin", tmp_path / "gone")
    assert [problem["code"] for problem in in_ci(shallow, before, code=2)["problems"]] == ["git"]


def test_the_hook_does_not_judge_across_a_gap(shallow, before):
    git(shallow.root, "fetch", "-q", "origin", before)
    git(shallow.root, "remote", "remove", "origin")
    sides = {"PRE_COMMIT_FROM_REF": before, "PRE_COMMIT_TO_REF": "HEAD"}
    done = shallow.run("check", "--push", "--format", "json", code=2, env=sides)
    [problem] = (one for one in json.loads(done.stdout)["problems"] if one["level"] == "error")
    assert "--unshallow" in problem["hint"]


def test_history_does_not_claim_every_edit(shallow):
    said = shallow.run("history", SCALED).text
    assert "Every edit" not in said
    assert "--unshallow" in said
