"""The inputs that are not a file's content."""

import os
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from frameport_eval.inputs import repository, revisions, source
from frameport_eval.schema.records import Head
from frameport_eval.settings.options import Settings
from frameport_eval.settings.project import DATES_FILE, GAMES

from .session import Fact, Session


def _refs(settings: Settings) -> Iterator[tuple[str, str]]:
    if settings.built_in:
        return
    for path in repository.ref_files(settings.checkout):
        yield "visible" if os.path.isdir(path) else "content", path


def _ignore_files(settings: Settings) -> Iterator[tuple[str, str]]:
    if not settings.built_in:
        yield from (("content", path) for path in repository.ignore_files(settings.checkout))


def _head(session: Session) -> Head | None:
    state = session.fact(GIT_STATE)
    settings = session.settings
    return None if state.unavailable else revisions.head(settings.checkout, state, settings.catalog)


def _unversioned(session: Session) -> list[str]:
    """Without our own files. A judged commit's catalog is just what it holds, since no other recipe is pushed."""
    state = session.fact(GIT_STATE)
    if state.unavailable:
        return []
    settings = session.settings
    ours = [settings.steps, settings.cache / "reports"]
    if settings.head:
        ours += [settings.catalog, settings.checkout / GAMES]
    found = []
    for path in repository.unversioned(Path(state.top)):
        real = Path(state.top, path)
        if real.name != DATES_FILE and not any(real.is_relative_to(folder) for folder in ours):
            found.append(path)
    return found


INTERPRETER = Fact("the interpreter", lambda s: source.interpreter_digest(s.settings.python, s.settings.checkout))
GIT_STATE = Fact("the git history", lambda session: repository.state(session.settings.checkout), _refs)
REPOSITORY = Fact("the repository", lambda session: session.fact(GIT_STATE)._replace(head=""))
HEAD = Fact("the state of the working tree", _head)
UNVERSIONED = Fact("the list of files that git ignores", _unversioned, _ignore_files)
TODAY = Fact("the date", lambda session: date.today().isoformat())
