"""What each pushed branch or tag is compared with, in a tiny repository."""

import pytest
from gating import commit, commit_on_remote, error_of
from helpers import git

from frameport_eval.core.git import repository, revisions
from frameport_eval.core.git.client import Git
from frameport_eval.gate.push.branches import Branch, as_if_pushed, branches_to_judge
from frameport_eval.gate.push.remote import NO_COMMIT, Remote
from frameport_eval.gate.push.updates import Update

MAIN = "refs/heads/main"
TOPIC = "refs/heads/topic"


def judged(clone, *updates, remote="origin"):
    return branches_to_judge(Remote(Git(clone.root), remote, str(clone.remote)), updates)


def earlier_commit(clone, branch):
    """Where `check` starts, for a branch that does not replace the tip that it is compared with."""
    assert not branch.replaces_tip
    state = repository.state(clone.root)
    return revisions.earlier_commit(clone.root, state, branch.against, [branch.tip])["commit"]


def leave_stale_head(clone, name):
    git(clone.root, "update-ref", f"refs/remotes/origin/{name}", clone.old)
    git(clone.root, "remote", "set-head", "origin", name)


@pytest.mark.parametrize("stale", ["master", "trunk"])
def test_main_is_compared_with_its_old_tip_whatever_origin_head_says(clone, stale):
    leave_stale_head(clone, stale)
    [branch] = judged(clone, Update(clone.new, MAIN, clone.live))
    assert branch == Branch("main", clone.new, clone.live, replaces_tip=True)
    assert as_if_pushed(Git(clone.root)).against == clone.live


def test_another_branch_is_compared_with_main_once_master_is_renamed(clone):
    leave_stale_head(clone, "master")
    [branch] = judged(clone, Update(clone.new, TOPIC, NO_COMMIT))
    assert branch.against == clone.live


def test_a_new_branch_called_master_is_compared_with_the_default_one(clone):
    [branch] = judged(clone, Update(clone.new, "refs/heads/master", NO_COMMIT))
    assert branch == Branch("master", clone.new, clone.live, replaces_tip=False)


@pytest.mark.parametrize("remote", ["origin", "../remote.git"])
def test_the_remote_is_asked_for_a_default_branch_that_was_never_fetched(clone, remote):
    git(clone.remote, "branch", "-m", "main", "trunk")
    git(clone.root, "update-ref", "-d", "refs/remotes/origin/main")
    [branch] = judged(clone, Update(clone.new, TOPIC, NO_COMMIT), remote=remote)
    assert branch == Branch("topic", clone.new, clone.live, replaces_tip=False)


def test_only_a_push_to_the_default_branch_replaces_its_old_tip(clone):
    leave_stale_head(clone, "trunk")
    updates = [Update(clone.new, ref, clone.old) for ref in ("refs/heads/trunk", TOPIC)]
    assert judged(clone, *updates) == [
        Branch("trunk", clone.new, clone.old, replaces_tip=True),
        Branch("topic", clone.new, clone.old, replaces_tip=False),
    ]


def test_the_first_push_to_an_empty_remote_has_no_earlier_side(clone):
    git(clone.remote, "update-ref", "-d", MAIN)
    git(clone.root, "update-ref", "-d", "refs/remotes/origin/main")
    [branch] = judged(clone, Update(clone.new, MAIN, NO_COMMIT))
    assert branch == Branch("main", clone.new, NO_COMMIT, replaces_tip=False)


def test_deletions_and_notes_are_not_judged(clone):
    deletion = Update(NO_COMMIT, TOPIC, clone.live)
    notes = Update(clone.new, "refs/notes/commits", NO_COMMIT)
    assert judged(clone, deletion, notes) == []


@pytest.mark.parametrize("is_named", [True, False])
def test_a_remote_tip_that_the_clone_lacks_asks_for_a_fetch(clone, is_named):
    theirs = commit_on_remote(clone.remote)
    problem = error_of(judged, clone, Update(clone.new, MAIN, theirs if is_named else None))
    assert problem.code == "git"
    assert problem.hint.endswith("git pull --rebase")


@pytest.mark.parametrize(
    "catch_up", [["merge", "-q", "--no-edit", "origin/main"], ["rebase", "-q", "origin/main"]]
)
def test_a_branch_that_merges_or_rebases_on_main_is_not_blamed_for_it(clone, catch_up):
    git(clone.root, "switch", "-qc", "topic", clone.old)
    clone.write("mine", "")
    old_tip = commit(clone, "Mine")
    git(clone.root, *catch_up)
    [branch] = judged(clone, Update(git(clone.root, "rev-parse", "HEAD"), TOPIC, old_tip))
    assert earlier_commit(clone, branch) == clone.live


@pytest.mark.parametrize("ref", [MAIN, TOPIC])
def test_a_fork_is_not_blamed_for_upstream_but_for_its_own_commits(clone, ref):
    git(clone.root, "update-ref", "refs/remotes/upstream/main", clone.new)
    mine = commit(clone, "Mine")
    [branch] = judged(clone, Update(mine, ref, clone.live))
    assert branch.against == clone.new
    assert branch.tip == mine


@pytest.mark.parametrize("name", ["v1.0", "v1.0rc1"])
def test_a_release_tag_is_compared_with_the_default_branch(clone, name):
    git(clone.root, "tag", "-am", "Release", name)
    update = Update(git(clone.root, "rev-parse", name), f"refs/tags/{name}", NO_COMMIT)
    [tag] = judged(clone, update)
    assert tag == Branch(name, clone.new, clone.live, replaces_tip=False, is_tag=True)


@pytest.mark.parametrize(
    ("name", "target"),
    [("v1.0", "HEAD^"), ("v1.0", "HEAD^{tree}"), ("various", "HEAD")],
)
def test_a_tag_that_releases_nothing_new_is_not_judged(clone, name, target):
    update = Update(git(clone.root, "rev-parse", target), f"refs/tags/{name}", NO_COMMIT)
    assert judged(clone, update) == []


def test_a_tag_that_is_pushed_with_its_branch_is_judged_once(clone):
    tag = Update(clone.new, "refs/tags/v1.0", NO_COMMIT)
    main = Update(clone.new, MAIN, clone.live)
    assert [branch.name for branch in judged(clone, tag, main)] == ["main"]
