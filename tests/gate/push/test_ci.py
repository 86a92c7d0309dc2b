"""`check --ci`, in a new clone for each of GitHub's events."""

from pathlib import Path
from typing import NamedTuple

import pytest
from gating import TYPING, add_remote, as_github, commit, delete
from helpers import DEV, Project, git, recipe, slow

from frameport_eval.gate.push.remote import NO_COMMIT


class Job(NamedTuple):
    errors: list[str]  # the annotations
    summary: str


def run_job(folder, name, event, code):
    env = as_github(folder, name, event)
    done = Project(folder).run("check", "--ci", code=code, env=env)
    assert "Nothing was pushed" not in done.text
    errors = [line for line in done.stdout.splitlines() if line.startswith("::error")]
    return Job(errors, Path(env["GITHUB_STEP_SUMMARY"]).read_text(encoding="utf-8"))


@pytest.fixture
def job(project, tmp_path):
    remote = add_remote(project, "main")

    def run_in_new_clone(name, branch, code, merges=None, **event):
        """The clone lacks what a forced push has dropped."""
        clone = tmp_path / f"clone-{len(list(tmp_path.glob('clone-*')))}"
        git(tmp_path, "clone", "-q", "--no-local", "--branch", branch, remote, clone)
        if merges:
            git(clone, "merge", "-q", "--no-ff", "--no-edit", merges)
        event |= {"ref": f"refs/heads/{branch}", "after": git(clone, "rev-parse", "HEAD")}
        return run_job(clone, name, event, code)

    return run_in_new_clone


def test_a_push_gets_its_verdict_and_its_diff_in_the_summary(project):
    before = git(project.root, "rev-parse", "HEAD")
    project.set_recipe("org.example.new", status="works")
    event = {"ref": "refs/heads/main", "before": before, "after": commit(project)}
    errors, summary = run_job(project.root, "push", event, code=0)
    assert errors == []
    assert "Check passed for main." in summary
    assert "| org.example.new | added" in summary


@slow
def test_a_forced_push_to_the_default_branch_fails_for_what_it_drops(project, job):
    project.set_recipe("org.example.new", status="works")
    added = commit(project)
    git(project.root, "push", "-q")
    git(project.root, "push", "-q", "--force", "origin", "HEAD^:main")
    [error], summary = job("push", "main", 1, before=added, forced=True)
    assert "1 recipe was deleted: org.example.new" in error
    assert "org.example.new | deleted" in summary


@slow
def test_a_new_branch_and_a_pull_request_that_are_behind_main(project, job):
    assert "no earlier commit" in job("push", "main", 0, before=NO_COMMIT).summary
    git(project.root, "branch", "topic")
    project.set_recipe("org.example.theirs")
    base = commit(project)
    git(project.root, "switch", "-q", "topic")
    delete(project)
    commit(project)
    git(project.root, "push", "-q", "origin", "main", "topic")

    [error] = job("push", "topic", 1, before=NO_COMMIT).errors
    assert f"its recipe is gone: {TYPING}" in error
    request = {"base": {"ref": "main", "sha": base}}
    [error] = job("pull_request", "main", 1, merges="origin/topic", pull_request=request).errors
    assert f"its recipe is gone: {TYPING}" in error


@slow
def test_broken_yaml_gets_its_annotation_and_a_summary(project, job):
    start = git(project.root, "rev-parse", "HEAD")
    project.write(recipe(DEV), "package: [")
    commit(project)
    git(project.root, "push", "-q")
    [error], summary = job("push", "main", 2, before=start)
    assert error.startswith(f"::error file={recipe(DEV)},line=")
    assert "could not be judged" in summary


def test_a_tag_on_the_default_branch_passes_with_no_summary(clone):
    event = {"ref": "refs/tags/v9", "before": NO_COMMIT, "after": clone.live}
    assert run_job(clone.root, "push", event, code=0) == Job(errors=[], summary="")


def test_any_other_event_gets_an_annotation(clone):
    [error] = run_job(clone.root, "schedule", {}, code=2).errors
    assert "none of the events" in error
