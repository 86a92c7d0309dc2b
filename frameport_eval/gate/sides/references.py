"""What a side is compared with: where it left a git revision, or the baseline."""

from itertools import takewhile
from pathlib import Path

from frameport_eval.core.errors import error
from frameport_eval.core.git import repository, revisions
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.repository import NO_COMMITS
from frameport_eval.core.graph.declare import Artifact, Fact, Session
from frameport_eval.core.graph.facts import GIT_STATE, HEAD
from frameport_eval.core.records import Commit
from frameport_eval.core.settings import project
from frameport_eval.core.stages.analysis_tasks import FROZEN
from frameport_eval.core.system.files import read_optional
from frameport_eval.gate.model import Judgement, Release

from .model import Intent, Replay, Side


def _require_history(session: Session) -> None:
    """Raise unless there are revisions to compare. In somebody's repository, the built-in example's will not do."""
    settings = session.settings
    if settings.built_in and (top := project.foreign_repository(settings.folder)):
        cause = f"this repository has no {project.SOURCE}, so it has no revisions to compare"
        hint = "restore it, or name the checkout with checkout=DIR (--checkout DIR)"
        raise error("no-checkout", cause, hint, top)
    revisions.require_history(settings.checkout, session.fact(GIT_STATE))


def _judged(session: Session) -> Commit | None:
    settings = session.settings
    if not settings.head:
        return None
    _require_history(session)
    return revisions.find_commit(settings.checkout, settings.head)


JUDGED = Fact("the revision to judge", _judged)


def _left_out(session: Session) -> list[str]:
    settings = session.settings
    return repository.left_out(session.fact(GIT_STATE), (settings.checkout / "src", settings.catalog))


LEFT_OUT = Fact("the sparse checkout", _left_out)
_A_COMMITS_OWN = {"allow", "catalog", "dumps", "require_trailer", "snapshot"}
TYPED = Fact("which settings were typed", lambda session: sorted(session.settings.overriding & _A_COMMITS_OWN))


class SideFiles:
    """Where a side is kept."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.side = Artifact[Side](f"side-{name}.json")
        self.frozen = FROZEN if name == "work-tree" else Artifact[bytes](f"frozen-{name}.json")
        self.broken = Artifact[list[str]](f"broken-{name}.json")  # of a later side: the games that it cannot build


class Reference(SideFiles):
    """An earlier side, named after its setting, and the files of the comparison with it."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.replay = Artifact[Replay](f"replay-{name}.json")
        self.verdict = Artifact[Judgement](f"check-{name}.json")


class Revision(Reference):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.intent = Artifact[Intent](f"intent-{name}.json")
        self.release = Artifact[Release](f"release-{name}.json")
        self.start = Fact(f"the revision that {name} leads to", self._start)

    def _start(self, session: Session) -> Commit | None:
        """Return the merge base of the revision and the later side. None if no commit comes before that."""
        settings = session.settings
        state = session.fact(GIT_STATE)
        if state.unavailable == NO_COMMITS:
            return None
        _require_history(session)
        if self is BASE and (tag := session.fact(LAST_RELEASE)):  # players have it, even if it is no ancestor
            return revisions.find_commit(settings.checkout, f"refs/tags/{tag}")
        tips = session.fact(TIPS)
        revision = getattr(settings, self.name) or "HEAD"
        if settings.replaces_tip:
            return revisions.find_commit(settings.checkout, revision)
        found = revisions.earlier_commit(settings.checkout, state, revision, tips)
        is_default = revision == "HEAD" and self.name not in settings.given
        if settings.head and is_default and found and found["commit"] in tips:  # it would be compared with itself
            return revisions.earlier_commit(settings.checkout, state, f"{found['commit']}^", tips)
        return found


def _tips(session: Session) -> list[str]:
    """List the later side's commit, or the parents that the working tree would have."""
    if judged := session.fact(JUDGED):
        return [judged["commit"]]
    state = session.fact(GIT_STATE)
    return [] if state.unavailable else [state.head, *revisions.merging(state)]


def _reverting(session: Session) -> str:
    """Return the message that git has drafted for an unfinished revert, if there is one."""
    state = session.fact(GIT_STATE)
    if session.settings.head or state.unavailable or not Git(session.settings.checkout).resolve("REVERT_HEAD"):
        return ""
    return (read_optional(Path(state.git_dir, "MERGE_MSG"), 1) or b"").decode("utf-8", "replace")


def _last_release(session: Session) -> str:
    """Return the tag that `diff --release` compares with: the newest before any that holds the later side's commit."""
    settings = session.settings
    if not (settings.release and "release" in settings.given):
        return ""
    if "base" in settings.given:
        raise error("usage", "release chooses the base", "leave one of them out")
    _require_history(session)
    tip = session.fact(TIPS)[0]
    holding = Git(settings.checkout).run("tag", "--no-column", "--contains", tip).decode(errors="replace").split()
    is_past_tip = not settings.head and session.fact(HEAD)["dirty"]  # a tag there lacks the uncommitted edits
    tags = revisions.releases(settings.checkout)
    earlier = list(takewhile(lambda tag: tag not in holding or (is_past_tip and tags[tag] == tip), tags))
    if not earlier:
        hint = "tag one as v<version>, or run git fetch --tags"
        raise error("unknown-revision", "there is no earlier release to compare with", hint, settings.checkout)
    return earlier[-1]


LAST_RELEASE = Fact("the last release", _last_release)
TIPS = Fact("the commits that are judged", _tips)
REVERTING = Fact("the unfinished revert", _reverting)

BASE = Revision("base")
AGAINST = Revision("against")
REVISIONS = (BASE, AGAINST)
BASELINE = Reference("baseline")
HEAD_SIDE = SideFiles("head")
WORK_SIDE = SideFiles("work-tree")


def later_side(reference: Reference) -> SideFiles:
    """Return the side that is judged. A baseline is only ever compared with the work tree."""
    return HEAD_SIDE if Session.current.settings.head and reference is not BASELINE else WORK_SIDE
