"""A clone of depth 1, of a branch whose last commit but one has a trailer."""

import json

import pytest
from gating import SCALED, add_remote, as_github, commit, error_of_command, rescale
from helpers import Project, git, slow

pytestmark = slow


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


def test_ci_fetches_the_trailer_and_the_releases(shallow, before):
    after = git(shallow.root, "rev-parse", "HEAD")
    event = {"ref": "refs/heads/main", "before": before, "after": after}
    env = as_github(shallow.root, "push", event)
    done = shallow.run("check", "--ci", "--format", "json", env=env)
    result = json.loads(done.stdout)["result"]
    assert {finding["allowed"] for finding in result["worse"]} == {True}
    assert result["coverage"]["release"] == "v0.3.0"


def test_the_hook_does_not_judge_across_a_gap(shallow, before):
    git(shallow.root, "fetch", "-q", "origin", before)
    git(shallow.root, "remote", "remove", "origin")
    env = {"PRE_COMMIT_FROM_REF": before, "PRE_COMMIT_TO_REF": "HEAD"}
    assert "--unshallow" in error_of_command(shallow, "check", "--push", env=env)["hint"]


def test_history_does_not_claim_every_edit(shallow):
    said = shallow.run("history", SCALED).text
    assert "Every edit" not in said
    assert "--unshallow" in said
