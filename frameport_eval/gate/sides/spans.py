"""Which commits a comparison spans."""

from enum import IntEnum
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import error
from frameport_eval.core.git import revisions
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.repository import NO_COMMITS, State
from frameport_eval.core.graph.common_inputs import GIT_STATE, HEAD
from frameport_eval.core.graph.declare import ComputedInput, Session
from frameport_eval.core.records import Commit
from frameport_eval.core.settings import project


class Folder(IntEnum):
    """The folder that each commit of a comparison is checked out in, so that it changes little."""

    LATER = 0
    EARLIER = 1
    RELEASE = 2
    OTHER = 3


class Span(NamedTuple):
    """The two ends of a comparison."""

    start: Commit | None  # the earlier side; None if no commit comes before the later one
    head: Commit | None  # the later side; None for the work tree
    tips: list[str]  # the later side's commit, or the parents that the work tree would have
    judged_since: str  # a release that holds one of the commits after this is not asked
    release: str = ""  # the tag, for `diff --release`


def span_from(start: Commit | None, head: Commit | None, tips: list[str]) -> Span:
    return Span(start, head, tips, judged_since=start["commit"] if start else "")


def require_history(session: Session) -> None:
    """Raise unless there are revisions to compare. In a user's repository, no example will do."""
    settings = session.settings
    if settings.built_in and (top := project.foreign_repository(settings.folder)):
        cause = f"this repository has no {project.SOURCE}, so it has no revisions to compare"
        hint = "restore it, or name the checkout with checkout=DIR (--checkout DIR)"
        raise error("no-checkout", cause, hint, top)
    revisions.require_history(settings.checkout, session.computed(GIT_STATE))


def require_whole(checkout: Path, state: State, span: Span) -> Span:
    """Return the span, unless a shallow history hides some of its commits, with their trailers."""
    if span.start:
        revisions.require_commits_between(checkout, state, span.start["commit"], span.tips)
    return span


def work_tree_tips(session: Session) -> list[str]:
    """List the parents that the work tree would have, if it were committed."""
    state = session.computed(GIT_STATE)
    return [] if state.unavailable else [state.head, *revisions.merging(state)]


def _span_of_setting(name: str, session: Session) -> Span:
    """Return the span from where the later side left the revision that a setting names."""
    settings = session.settings
    checkout = settings.checkout
    state = session.computed(GIT_STATE)
    if state.unavailable == NO_COMMITS and not settings.head:
        return span_from(None, None, [])
    require_history(session)
    head = revisions.find_commit(checkout, settings.head) if settings.head else None
    tips = [head["commit"]] if head else work_tree_tips(session)

    if name == "base" and settings.release and "release" in settings.given:
        tag = _last_release(session, tips[0])  # players have it, even if it is no ancestor
        start = revisions.find_commit(checkout, f"refs/tags/{tag}")
        return require_whole(checkout, state, span_from(start, head, tips)._replace(release=tag))
    revision = getattr(settings, name) or "HEAD"
    if settings.replaces_tip:
        start = revisions.find_commit(checkout, revision)
        return require_whole(checkout, state, span_from(start, head, tips))
    base = revisions.earlier_commit(checkout, state, revision, tips)
    is_default = revision == "HEAD" and name not in settings.given
    if head and is_default and base == head:  # it would be compared with itself
        base = revisions.earlier_commit(checkout, state, f"{head['commit']}^", tips)
    return require_whole(checkout, state, span_from(base, head, tips))


def _last_release(session: Session, tip: str) -> str:
    """Return the newest release before any that holds the later side."""
    settings = session.settings
    if "base" in settings.given:
        raise error("usage", "release chooses the base", "leave one of them out")
    listed = Git(settings.checkout).run("tag", "--no-column", "--contains", tip)
    holding = set(listed.decode(errors="replace").split())
    tags = session.computed(RELEASE_TAGS)
    head = None if settings.head else session.computed(HEAD)
    if head and head["dirty"]:  # a tag there lacks the edits
        holding -= {tag for tag, commit in tags.items() if commit == tip}
    earlier = list(takewhile(lambda tag: tag not in holding, tags))
    if not earlier:
        cause = "there is no earlier release to compare with"
        hint = "tag one as v<version>, or run git fetch --tags"
        raise error("unknown-revision", cause, hint, settings.checkout)
    return str(earlier[-1])


def _release_tags(session: Session) -> dict[str, str]:
    if session.computed(GIT_STATE).unavailable:
        return {}
    return revisions.releases(session.settings.checkout)


RELEASE_TAGS = ComputedInput("the list of releases", _release_tags)
BASE_SPAN = ComputedInput("the revision that base leads to", partial(_span_of_setting, "base"))
AGAINST_SPAN = ComputedInput(
    "the revision that against leads to", partial(_span_of_setting, "against")
)
