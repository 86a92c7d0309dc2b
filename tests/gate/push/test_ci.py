"""`check --ci`, in a new clone for each of GitHub's events."""

from pathlib import Path

import pytest
from gating import TYPING, add_remote, as_github, commit, delete
from helpers import DEV, Project, git, recipe

NO_COMMIT = "0" * 40


@pytest.fixture
def job(project, tmp_path):
    remote = add_remote(project, "main")

    def run(name, branch, code, merges=None, **event):
        """Returns the errors that it annotates, and the step's summary. The clone lacks what a forced push dropped."""
        clone = tmp_path / f"clone-{len(list(tmp_path.glob('clone-*')))}"
        git(tmp_path, "clone", "-q", "--no-local", "--branch", branch, remote, clone)
        if merges:
            git(clone, "merge", "-q", "--no-ff", "--no-edit", merges)
        env = as_github(
            clone,
            name,
            {"ref": f"refs/heads/{branch}", "after": git(clone, "rev-parse", "HEAD"), **event},
        )
        done = Project(clone).run("check", "--ci", code=code, env=env)
        errors = [line for line in done.stdout.splitlines() if line.startswith("::error")]
        assert "Nothing was pushed" not in done.text
        return errors, Path(env["GITHUB_STEP_SUMMARY"]).read_text(encoding="utf-8")

    return run


def test_a_push_and_a_forced_push_to_the_default_branch(project, job):
    start = git(project.root, "rev-parse", "HEAD")
    project.set_recipe("org.example.new", status="works")
    added = commit(project)
    git(project.root, "push", "-q")
    errors, summary = job("push", "main", 0, before=start)
    assert (
        not errors
        and "Check passed for main." in summary
        and "| org.example.new | added" in summary
    )
    git(project.root, "push", "-q", "--force", "origin", f"{start}:main")
    [error], summary = job("push", "main", 1, before=added, forced=True)
    assert (
        "1 recipe was deleted: org.example.new" in error and "org.example.new | deleted" in summary
    )


@pytest.mark.slow
def test_a_new_branch_and_a_pull_request_that_are_behind_main(project, job):
    assert "no earlier commit" in job("push", "main", 0, before=NO_COMMIT)[1]
    git(project.root, "branch", "topic")
    project.set_recipe("org.example.theirs")
    base = commit(project)
    git(project.root, "switch", "-q", "topic")
    delete(project)
    commit(project)
    git(project.root, "push", "-q", "origin", "main", "topic")
    request = {"base": {"ref": "main", "sha": base}}
    for [error], _ in (
        job("push", "topic", 1, before=NO_COMMIT),
        job("pull_request", "main", 1, merges="origin/topic", pull_request=request),
    ):
        assert f"its recipe is gone: {TYPING}" in error


def test_broken_yaml_gets_its_annotation_and_a_summary(project, job):
    start = git(project.root, "rev-parse", "HEAD")
    project.write(recipe(DEV), "package: [")
    commit(project)
    git(project.root, "push", "-q")
    [error], summary = job("push", "main", 2, before=start)
    assert (
        error.startswith(f"::error file={recipe(DEV)},line=") and "could not be judged" in summary
    )


def test_a_tag_on_the_default_branch_passes_and_any_other_event_is_an_error(job):
    assert job("push", "main", 0, ref="refs/tags/v9", before=NO_COMMIT) == ([], "")
    [error], _ = job("schedule", "main", 2)
    assert "none of the events" in error
