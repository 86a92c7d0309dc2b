"""What a push of the current branch would be compared with, by what this clone has fetched."""

from frameport_eval.core.git import revisions
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.repository import NO_COMMITS
from frameport_eval.core.graph.common_inputs import GIT_STATE
from frameport_eval.core.graph.declare import ComputedInput, Session
from frameport_eval.core.records import Commit
from frameport_eval.gate.sides.spans import (
    Span,
    require_history,
    require_unshallow,
    span_from,
    work_tree_tips,
)

from . import branches


def unpushed_span(session: Session) -> Span:
    """Return the span to the work tree, from the commit that a push would be compared with.

    If this clone knows of no such commit, the span starts at `HEAD`.
    """
    state = session.computed(GIT_STATE)
    if state.unavailable == NO_COMMITS:
        return span_from(None, None, [])
    require_history(session)
    checkout = session.settings.checkout
    tips = work_tree_tips(session)
    git = Git(checkout)
    branch = branches.as_if_pushed(git)
    if not branch:
        return span_from(revisions.find_commit(checkout, state.head), None, tips)
    # A branch that is only behind has nothing to push, and a merge is about to catch up.
    is_behind = git.is_ancestor(state.head, branch.against)
    is_merging = len(tips) != 1
    start: Commit | None
    if branch.replaces_tip and not is_behind and not is_merging:
        start = revisions.find_commit(checkout, branch.against)
    else:
        start = revisions.earlier_commit(checkout, state, branch.against, tips)
    return require_unshallow(checkout, state, span_from(start, None, tips))


UNPUSHED_SPAN = ComputedInput("the revision that a push would be compared with", unpushed_span)
