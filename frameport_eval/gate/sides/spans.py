"""Which commits a comparison spans."""

from enum import IntEnum
from functools import partial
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
    """Which of the cache's checkouts a commit goes in. With one for each role, few files change."""

    LATER = 0
    EARLIER = 1
    RELEASE = 2
    OTHER = 3


class Span(NamedTuple):
    """The two ends of a comparison."""

    start: Commit | None  # the earlier side; None if no commit comes before the later one
    head: Commit | None  # the later side; None for the work tree
    tips: list[str]  # the later side's commit, or the parents that the work tree would have
    # The commits after this one are under judgement, so no release that holds any of them is asked.
    judged_since: str
    release: str = ""  # the tag, for `diff --release`


def span_from(start: Commit | None, head: Commit | None, tips: list[str]) -> Span:
    """Return a span in which all the commits after `start` are judged."""
    return Span(start, head, tips, judged_since=start["commit"] if start else "")


def require_history(session: Session) -> None:
    """Raise unless there are revisions to compare.

    Inside a user's repository that lacks the source, the built-in example must not stand in for it.
    """
    settings = session.settings
    if settings.built_in and (top := project.foreign_repository(settings.folder)):
        cause = f"this repository has no {project.SOURCE}, so it has no revisions to compare"
        hint = "restore it, or name the checkout with checkout=DIR (--checkout DIR)"
        raise error("no-checkout", cause, hint, top)
    revisions.require_history(settings.checkout, session.computed(GIT_STATE))


def require_unshallow(checkout: Path, state: State, span: Span) -> Span:
    """Return the span. Raise if a shallow history hides any of its commits and their trailers."""
    if span.start:
        revisions.require_commits_between(checkout, state, span.start["commit"], span.tips)
    return span


def work_tree_tips(session: Session) -> list[str]:
    """List the parents that the work tree would have, if it were committed."""
    state = session.computed(GIT_STATE)
    if state.unavailable:
        return []
    return [state.head, *revisions.merging(state)]


def _span_of_setting(name: str, session: Session) -> Span:
    """Return the span that the setting `name`, which is "base" or "against", asks for.

    It usually starts at the merge base with that revision. For `diff --release`, it starts at the
    last release.
    """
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
        span = span_from(start, head, tips)._replace(release=tag)
    else:
        span = span_from(_start_of_setting(name, session, head, tips), head, tips)
    return require_unshallow(checkout, state, span)


def _start_of_setting(
    name: str, session: Session, head: Commit | None, tips: list[str]
) -> Commit | None:
    """Return the earlier commit that the setting `base` or `against` leads to."""
    settings = session.settings
    checkout = settings.checkout
    revision = getattr(settings, name) or "HEAD"
    if settings.replaces_tip:
        return revisions.find_commit(checkout, revision)
    state = session.computed(GIT_STATE)
    start = revisions.earlier_commit(checkout, state, revision, tips)
    is_default = revision == "HEAD" and name not in settings.given
    if head and is_default and start == head:  # it would be compared with itself
        return revisions.earlier_commit(checkout, state, f"{head['commit']}^", tips)
    return start


def _last_release(session: Session, tip: str) -> str:
    """Return the tag of the release just before the first that contains the later side.

    If none contains the later side, that is the newest release.
    """
    settings = session.settings
    if "base" in settings.given:
        raise error("usage", "release chooses the base", "leave one of them out")
    listed = Git(settings.checkout).run("tag", "--no-column", "--contains", tip)
    containing = set(listed.decode(errors="replace").split())
    tags: dict[str, str] = session.computed(RELEASE_TAGS)
    if _has_uncommitted_edits(session):  # a tag on the tip does not contain those edits
        containing -= {tag for tag, commit in tags.items() if commit == tip}
    last = None
    for tag in tags:
        if tag in containing:
            break
        last = tag
    if not last:
        cause = "there is no earlier release to compare with"
        hint = "tag one as v<version>, or run git fetch --tags"
        raise error("unknown-revision", cause, hint, settings.checkout)
    return last


def _has_uncommitted_edits(session: Session) -> bool:
    """Whether the later side is the work tree, and that differs from its commit."""
    if session.settings.head:
        return False
    head = session.computed(HEAD)
    return bool(head and head["dirty"])


def _release_tags(session: Session) -> dict[str, str]:
    """Map each release's tag to its commit, oldest first."""
    if session.computed(GIT_STATE).unavailable:
        return {}
    return revisions.releases(session.settings.checkout)


RELEASE_TAGS = ComputedInput("the list of releases", _release_tags)
BASE_SPAN = ComputedInput("the revision that base leads to", partial(_span_of_setting, "base"))
AGAINST_SPAN = ComputedInput(
    "the revision that against leads to", partial(_span_of_setting, "against")
)
