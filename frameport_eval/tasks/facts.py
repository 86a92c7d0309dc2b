"""The inputs that are not a file's content."""

import os
import shutil
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING

from ..inputs import repository, revisions, source
from ..inputs.intro_dates import FILE as DATES_FILE
from ..schema.records import Commit, Head
from ..settings.options import Settings
from .session import Fact, Session

if TYPE_CHECKING:
    from ..engine.scanner import Scan


def _refs(settings: Settings) -> Iterator[tuple[str, str]]:
    if settings.built_in:
        return
    for path in repository.ref_files(settings.checkout):
        yield "visible" if os.path.isdir(path) else "content", path


def _dumps(settings: Settings) -> Iterator[tuple[str, str]]:
    for root in settings.dumps:
        yield "presence", str(root)
        for folder, files in source.walk(root):
            yield "visible", folder
            yield from (("stamp", path) for path in files if os.path.basename(path) != DATES_FILE)


def _scan(session: Session) -> "Scan":
    from ..engine.scanner import scan

    settings = session.settings
    source.require_checkout(settings.checkout, settings.python)
    return scan(session.launch(settings.checkout, settings.steps / "home"), settings.dumps)


def _commit(session: Session, revision: str) -> Commit:
    revisions.require_history(session.settings.checkout, session.fact(GIT_STATE))
    return revisions.find_commit(session.settings.checkout, revision)


def _past(session: Session) -> revisions.Past:
    """Looked up on every run, as `since` may name a branch."""
    state = session.fact(GIT_STATE)
    settings = session.settings
    if state.unavailable or not settings.points:
        return revisions.Past([], [])
    return revisions.past(settings.checkout, state.head, settings.since)


def _head(session: Session) -> Head | None:
    state = session.fact(GIT_STATE)
    settings = session.settings
    return None if state.unavailable else revisions.head(settings.checkout, state, settings.catalog)


def _releases(session: Session) -> dict[str, str]:
    return {} if session.fact(GIT_STATE).unavailable else revisions.releases(session.settings.checkout)


def _unversioned(session: Session) -> list[str]:
    state = session.fact(GIT_STATE)
    return [] if state.unavailable else revisions.unversioned(state, session.settings.cache)


INTERPRETER = Fact("the interpreter", lambda s: source.interpreter_digest(s.settings.python, s.settings.checkout))
GIT_STATE = Fact("the git history", lambda session: repository.state(session.settings.checkout), _refs)
BASE = Fact("the base revision", lambda session: _commit(session, session.settings.base))
AGAINST = Fact("the revision to check against", lambda session: _commit(session, session.settings.against))
HEAD = Fact("the state of the working tree", _head)
RELEASE_TAGS = Fact("the list of releases", _releases)
PAST = Fact("the list of past commits", _past)
UNVERSIONED = Fact("the list of files that git ignores", _unversioned)
APKS = Fact("the dumps", _scan, _dumps)
GIT_PROGRAM = Fact("git", lambda session: bool(shutil.which("git")))
TODAY = Fact("the date", lambda session: date.today().isoformat())
