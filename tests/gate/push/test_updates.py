"""Finding out what is pushed, in a tiny repository."""

import sys

import pytest
from gating import commit, error_of
from helpers import git

from frameport_eval.core.git.client import Git
from frameport_eval.gate.push.branches import branches_to_judge
from frameport_eval.gate.push.remote import NO_COMMIT, Remote
from frameport_eval.gate.push.updates import Update, parse, pushed_updates, require_not_behind

MAIN = "refs/heads/main"


@pytest.fixture
def origin(clone, monkeypatch):
    """The remote of a hook that gets no lines from git."""
    monkeypatch.setattr(sys, "stdin", None)
    return Remote(Git(clone.root), "origin")


def act_as_hook_manager(monkeypatch, ref, tip, old_tip):
    """Sets the variables that pre-commit and prek do."""
    monkeypatch.setenv("PRE_COMMIT_LOCAL_BRANCH", ref)
    monkeypatch.setenv("PRE_COMMIT_REMOTE_BRANCH", ref)
    monkeypatch.setenv("PRE_COMMIT_TO_REF", tip)
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", old_tip)


def test_a_local_ref_in_gits_lines_may_hold_spaces():
    assert parse("main@{1 day ago} a refs/heads/main b\r\n\n") == [Update("a", MAIN, "b")]


@pytest.mark.parametrize("line", ["main\n", f"{MAIN} a\0b {MAIN} {NO_COMMIT}\n"])
def test_any_other_line_is_a_usage_error(line):
    assert error_of(parse, line).code == "usage"


def test_with_no_lines_head_is_taken_to_be_pushed_to_its_upstream(clone, origin):
    assert pushed_updates(origin) == [Update(clone.new, MAIN, clone.live, assumed=True)]


def test_a_branch_with_no_upstream_is_taken_to_be_pushed_to_the_default_one(clone, origin):
    git(clone.root, "switch", "-qc", "topic")
    assert pushed_updates(origin) == [Update(clone.new, MAIN, clone.live, assumed=True)]


@pytest.mark.parametrize("is_fetched", [True, False])
def test_a_branch_that_lacks_the_remotes_tip_is_behind(clone, origin, is_fetched):
    update = Update(clone.old, MAIN, clone.live if is_fetched else "1" * 40)
    assert error_of(require_not_behind, origin, update).code == "behind"


def test_a_hook_managers_old_tip_is_not_trusted(clone, origin, monkeypatch):
    """prek gives the merge base, and pre-commit the parent if it has not fetched the old tip."""
    git(clone.root, "reset", "-q", "--hard", clone.old)
    mine = commit(clone, "Another way")
    act_as_hook_manager(monkeypatch, MAIN, mine, old_tip=clone.old)
    updates = pushed_updates(origin)
    assert updates == [Update(mine, MAIN, old_tip=None)]
    [branch] = branches_to_judge(origin, updates)
    assert branch.against == clone.live
    assert branch.replaces_tip


@pytest.mark.parametrize("checked_out", ["main", "other"])
def test_a_branch_that_a_hook_manager_hides_behind_a_tag_is_judged(
    clone, origin, monkeypatch, checked_out
):
    git(clone.root, "branch", "other", clone.live)
    hidden = commit(clone, "After the tag")
    git(clone.root, "switch", "-q", checked_out)
    act_as_hook_manager(monkeypatch, "refs/tags/v9", clone.new, old_tip=clone.live)
    branches = branches_to_judge(origin, pushed_updates(origin))
    compared = [(branch.name, branch.against, branch.tip) for branch in branches]
    assert ("main", clone.live, hidden) in compared
