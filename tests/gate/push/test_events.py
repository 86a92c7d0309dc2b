"""What each of GitHub's events is compared with, in a tiny repository."""

import pytest
from gating import as_github, error_of
from helpers import git

from frameport_eval.core.git.client import Git
from frameport_eval.gate.push import events
from frameport_eval.gate.push.branches import branches_to_judge
from frameport_eval.gate.push.remote import NO_COMMIT, Remote

MAIN = "refs/heads/main"


@pytest.fixture
def compared(monkeypatch):
    def compared_commits(folder, name, event):
        """The earlier and the later commit of each branch that a job in this folder judges."""
        for variable, value in as_github(folder, name, event).items():
            monkeypatch.setenv(variable, value)
        remote = Remote(Git(folder), "origin")
        branches = branches_to_judge(remote, [events.as_update(remote)])
        return [(branch.against, branch.tip) for branch in branches]

    return compared_commits


def new_clone(clone, *options):
    """A clone of the remote, as a job makes one."""
    folder = clone.root.with_name("job")
    git(folder.parent, "clone", "-q", *options, clone.remote.as_uri(), folder)
    return folder


def test_a_merge_group_is_compared_with_its_base(clone, compared):
    group = {"base_ref": MAIN, "base_sha": clone.old, "head_sha": clone.new}
    assert compared(clone.root, "merge_group", {"merge_group": group}) == [(clone.old, clone.new)]


@pytest.mark.parametrize("ref", ["refs/heads/topic", MAIN, "refs/tags/v1.0", "topic"])
def test_a_run_by_hand_is_a_push_of_its_ref(clone, compared, ref):
    assert compared(clone.root, "workflow_dispatch", {"ref": ref}) == [(clone.live, clone.new)]


def test_a_run_by_hand_is_not_blamed_for_what_main_has_gained_since(clone, compared):
    git(clone.root, "switch", "-q", "--detach", clone.old)
    assert compared(clone.root, "workflow_dispatch", {"ref": MAIN}) == [(clone.old, clone.old)]


def test_the_push_of_a_release_tag_is_judged(clone, compared):
    event = {"ref": "refs/tags/v1.0", "before": NO_COMMIT, "after": clone.new}
    assert compared(clone.root, "push", event) == [(clone.live, clone.new)]


def test_the_tip_that_a_forced_push_has_dropped_is_fetched(clone, compared):
    git(clone.remote, "update-ref", MAIN, clone.old)
    event = {"ref": MAIN, "before": clone.live, "after": clone.old}
    assert compared(new_clone(clone), "push", event) == [(clone.live, clone.old)]


def test_a_shallow_clone_gets_its_history_and_tags(clone, compared):
    git(clone.remote, "tag", "v1.0", clone.old)
    shallow = new_clone(clone, "--depth=1")
    compared(shallow, "push", {"ref": MAIN, "before": clone.old, "after": clone.live})
    assert git(shallow, "rev-list", "HEAD").split() == [clone.live, clone.old]
    assert git(shallow, "tag") == "v1.0"


def test_a_shallow_clone_that_cannot_fetch_is_an_error(clone, compared, tmp_path):
    shallow = new_clone(clone, "--depth=1")
    git(shallow, "remote", "set-url", "origin", tmp_path / "gone")
    event = {"ref": MAIN, "before": clone.old, "after": clone.live}
    assert error_of(compared, shallow, "push", event).code == "git"


@pytest.mark.parametrize("name", ["schedule", "merge_group"])
def test_an_unknown_or_incomplete_event_is_a_usage_error(clone, compared, name):
    assert error_of(compared, clone.root, name, {}).code == "usage"
