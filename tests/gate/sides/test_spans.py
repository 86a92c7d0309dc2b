"""Which commits a comparison spans, in a tiny repository."""

import pytest
from gating import commit, computed, error_of, tiny_clone
from helpers import git

from frameport_eval.core.git import repository, revisions
from frameport_eval.gate.sides.spans import AGAINST_SPAN, BASE_SPAN


@pytest.fixture
def clone(tmp_path):
    """It is on a branch with the commit `mine`, which left main at `live`."""
    clone = tiny_clone(tmp_path)
    git(clone.root, "switch", "-qc", "topic", clone.live)
    clone.mine = commit(clone, "Mine")
    return clone


def earlier(clone, revision, *tips):
    state = repository.state(clone.root)
    start = revisions.earlier_commit(clone.root, state, revision, tips)
    return start["commit"] if start else None


def test_a_branch_that_is_behind_main_is_compared_with_where_it_left(clone):
    span = computed(clone, AGAINST_SPAN, against="main")
    assert span.start["commit"] == clone.live
    assert span.head is None
    assert span.tips == [clone.mine]


def test_a_branch_that_is_merging_main_is_compared_with_main(clone):
    git(clone.root, "merge", "-q", "--no-commit", "main")
    span = computed(clone, AGAINST_SPAN, against="main")
    assert span.start["commit"] == clone.new
    assert span.tips == [clone.mine, clone.new]


def test_a_revision_that_the_branch_holds_is_the_earlier_commit_itself(clone):
    assert earlier(clone, "main^", clone.mine) == clone.live


def test_no_commit_comes_before_a_null_id_or_the_first_commit(clone):
    for revision in ("0" * 40, "0" * 64, f"{clone.old}^", f"{clone.old}~1"):
        assert earlier(clone, revision, clone.mine) is None


@pytest.mark.parametrize("revision", ["mian", "mian^", "0000"])
def test_an_unknown_revision_is_an_error(clone, revision):
    assert error_of(earlier, clone, revision, clone.mine).code == "unknown-revision"


@pytest.mark.parametrize(
    ("span", "given"),
    [(AGAINST_SPAN, {"against": "HEAD"}), (AGAINST_SPAN, {"head": "HEAD"}), (BASE_SPAN, {})],
)
def test_a_repository_that_has_lost_its_source_has_no_span(clone, span, given):
    git(clone.root, "mv", "src/frameport", "src/renamed")
    assert error_of(lambda: computed(clone, span, **given)).code == "no-checkout"
