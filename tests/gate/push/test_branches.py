"""What each push and each of GitHub's events is compared with, in a tiny repository."""

import pytest
from gating import add_remote, as_github, commit
from helpers import Project, git

from frameport_eval.core.errors import EvalError
from frameport_eval.core.git.client import Git
from frameport_eval.gate.push import events
from frameport_eval.gate.push.branches import Branch, as_if_pushed, branches_to_judge
from frameport_eval.gate.push.remote import NO_COMMIT, Remote
from frameport_eval.gate.push.updates import Update, require_not_behind


@pytest.fixture
def clone(tmp_path):
    """Its commits are `old`, then `live`, which the remote's main has, then `new`."""
    clone = Project(tmp_path / "clone")
    clone.write("src/frameport/__init__.py", "")
    git(clone.root, "init", "-q", "-b", "main")
    clone.old = commit(clone, "Old")
    clone.live = commit(clone, "Live")
    add_remote(clone, "main")
    clone.new = commit(clone, "New")
    return clone


def origin(clone):
    return Remote(Git(clone.root), "origin")


def judged(clone, *updates):
    return branches_to_judge(origin(clone), updates)


def leave_stale_head(clone, name):
    git(clone.root, "update-ref", f"refs/remotes/origin/{name}", clone.old)
    git(clone.root, "remote", "set-head", "origin", name)


@pytest.mark.parametrize("stale", ["master", "trunk"])
def test_main_is_compared_with_its_old_tip_whatever_origin_head_says(clone, stale):
    leave_stale_head(clone, stale)
    update = Update(clone.new, "refs/heads/main", clone.live)
    assert judged(clone, update) == [Branch("main", clone.new, clone.live, replaces_tip=True)]
    assert as_if_pushed(Git(clone.root)).against == clone.live


def test_another_branch_is_compared_with_main_once_master_is_renamed(clone):
    leave_stale_head(clone, "master")
    [branch] = judged(clone, Update(clone.new, "refs/heads/topic", NO_COMMIT))
    assert branch.against == clone.live


def test_a_new_branch_called_master_is_compared_with_the_default_one(clone):
    update = Update(clone.new, "refs/heads/master", NO_COMMIT)
    assert judged(clone, update) == [Branch("master", clone.new, clone.live, replaces_tip=False)]


@pytest.mark.parametrize("name", ["v1.0", "v1.0rc1"])
def test_a_release_tag_is_compared_with_the_default_branch(clone, name):
    git(clone.root, "tag", "-am", "Release", name)
    update = Update(git(clone.root, "rev-parse", name), f"refs/tags/{name}", NO_COMMIT)
    assert judged(clone, update) == [Branch(name, clone.new, clone.live, False, is_tag=True)]


@pytest.mark.parametrize(
    ("name", "target"),
    [("v1.0", "HEAD^"), ("v1.0", "HEAD^{tree}"), ("various", "HEAD")],
)
def test_a_tag_that_releases_nothing_new_is_not_judged(clone, name, target):
    update = Update(git(clone.root, "rev-parse", target), f"refs/tags/{name}", NO_COMMIT)
    assert judged(clone, update) == []


def test_a_tag_that_is_pushed_with_its_branch_is_judged_once(clone):
    tag = Update(clone.new, "refs/tags/v1.0", NO_COMMIT)
    main = Update(clone.new, "refs/heads/main", clone.live)
    assert [branch.name for branch in judged(clone, tag, main)] == ["main"]


@pytest.mark.parametrize("is_fetched", [True, False])
def test_a_branch_that_lacks_the_remotes_tip_is_behind(clone, is_fetched):
    update = Update(clone.old, "refs/heads/main", clone.live if is_fetched else "1" * 40)
    with pytest.raises(EvalError) as raised:
        require_not_behind(origin(clone), update)
    assert raised.value.problems[0].code == "behind"


@pytest.fixture
def on_event(clone, monkeypatch):
    def sides(name, **event):
        for variable, value in as_github(clone.root, name, event).items():
            monkeypatch.setenv(variable, value)
        remote = origin(clone)
        return [
            (one.against, one.tip) for one in branches_to_judge(remote, [events.as_update(remote)])
        ]

    return sides


def test_a_merge_group_is_compared_with_its_base(clone, on_event):
    group = {"base_ref": "refs/heads/main", "base_sha": clone.old, "head_sha": clone.new}
    assert on_event("merge_group", merge_group=group) == [(clone.old, clone.new)]


@pytest.mark.parametrize("ref", ["refs/heads/topic", "refs/heads/main", "refs/tags/v1.0", "topic"])
def test_a_run_by_hand_is_a_push_of_its_ref(clone, on_event, ref):
    assert on_event("workflow_dispatch", ref=ref) == [(clone.live, clone.new)]


def test_a_run_by_hand_is_not_blamed_for_what_main_has_gained_since(clone, on_event):
    git(clone.root, "switch", "-q", "--detach", clone.old)
    assert on_event("workflow_dispatch", ref="refs/heads/main") == [(clone.old, clone.old)]


def test_the_push_of_a_release_tag_is_judged_in_ci(clone, on_event):
    event = {"ref": "refs/tags/v1.0", "before": NO_COMMIT, "after": clone.new}
    assert on_event("push", **event) == [(clone.live, clone.new)]


@pytest.mark.parametrize("name", ["schedule", "merge_group"])
def test_an_unknown_or_incomplete_event_is_a_usage_error(on_event, name):
    with pytest.raises(EvalError) as raised:
        on_event(name)
    assert raised.value.problems[0].code == "usage"
