"""The inputs that are not one file's content, and what it takes to run the checkout."""

import os
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from frameport_eval.core.git import repository, revisions
from frameport_eval.core.inputs import source
from frameport_eval.core.records import Head
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.settings.project import DATES_FILE

from .needs import Artifact, Files, needs
from .session import Fact, Session

EXAMPLE_SNAPSHOT = Artifact[bytes]("example/analyses.json")
# The built-in example is a checkout only once `_example` has written it, and that task's target stands for all of it.
_EXAMPLE = Files("the example", lambda session: [EXAMPLE_SNAPSHOT.path] if session.settings.built_in else [])
SOURCE_FILES = Files("the checkout's source", lambda session: session.source_files)

CHECKOUT = needs("checkout", _EXAMPLE)
INTERPRETER = Fact("the interpreter", lambda s: source.interpreter_digest(s.settings.python, s.settings.checkout))
LAUNCH = needs(CHECKOUT, INTERPRETER)  # to start a worker
ENGINE = needs(LAUNCH, SOURCE_FILES)  # to run the working tree's code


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
    """List the files that git ignores, without our own."""
    state = session.fact(GIT_STATE)
    if state.unavailable:
        return []
    settings = session.settings
    ours = [settings.steps, settings.cache / "reports"]
    found = []
    for path in repository.unversioned(Path(state.top)):
        real = Path(state.top, path)
        if real.name != DATES_FILE and not any(real.is_relative_to(folder) for folder in ours):
            found.append(path)
    return found


GIT_STATE = Fact("the git history", lambda session: repository.state(session.settings.checkout), _refs)
REPOSITORY = Fact("the repository", lambda session: session.fact(GIT_STATE)._replace(head=""))
HEAD = Fact("the state of the working tree", _head)
UNVERSIONED = Fact("the list of files that git ignores", _unversioned, _ignore_files)
TODAY = Fact("the date", lambda session: date.today().isoformat())
