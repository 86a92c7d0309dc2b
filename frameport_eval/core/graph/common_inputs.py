"""The inputs that are not one file's content, and what it takes to run the checkout."""

import os
from collections.abc import Iterator
from datetime import date

from frameport_eval.core.engine.environment import declared_variables
from frameport_eval.core.git import repository, revisions
from frameport_eval.core.inputs import source
from frameport_eval.core.records import Head
from frameport_eval.core.settings.project import CATALOG_FOLDER, SHIPPED_FOLDERS

from .needs import Artifact, Files, needs
from .session import ComputedInput, Session

EXAMPLE_SNAPSHOT = Artifact[bytes]("example/analyses.json")


def _example_files(session: Session) -> list[str]:
    """Return the target of the task `_example`, if the run is on the built-in example.

    That task writes the example's checkout, so depending on its target makes a task wait for it.
    """
    if not session.settings.built_in:
        return []
    return [EXAMPLE_SNAPSHOT.path(session.settings)]


def _interpreter(session: Session) -> str:
    return source.interpreter_digest(session.settings.python, session.settings.checkout)


def _shipped_digests(session: Session) -> dict[str, str]:
    checkout = session.settings.checkout
    return {str(checkout / path): digest for path, digest in session.manifest.digests.items()}


def _shipped_paths(session: Session) -> Iterator[str]:
    """Yield the paths at which `watch` can see the shipped files change. Folders end in a slash."""
    for folder in (*SHIPPED_FOLDERS, CATALOG_FOLDER):
        yield os.path.join(session.settings.checkout, folder, "")
    for path in session.manifest.stamps:
        yield os.path.join(path, "") if os.path.isdir(path) else path


def _git_state(session: Session) -> repository.State:
    return repository.state(session.settings.checkout)


def _ref_files(session: Session) -> Iterator[str]:
    """Yield the paths at which `watch` can see the git history change."""
    if not session.settings.built_in:
        yield from repository.ref_files(session.settings.checkout)


def _state_without_head(session: Session) -> repository.State:
    """Return the repository's state less its HEAD, for a task that a new commit must not rerun."""
    return session.computed(GIT_STATE)._replace(head="")


def _head(session: Session) -> Head | None:
    state = session.computed(GIT_STATE)
    if state.unavailable:
        return None
    return revisions.head(session.settings.checkout, state, session.settings.catalog)


CHECKOUT = needs("checkout", Files("the example", _example_files))
SOURCE_FILES = Files("the checkout's source", lambda session: session.source_files)
INTERPRETER = ComputedInput("the interpreter", _interpreter)
VARIABLES = ComputedInput("a FRAMEPORT_* or PYTHON* variable", lambda session: declared_variables())
SHIPPED_FILES = ComputedInput(
    "the files that FramePort ships", _shipped_digests, _shipped_paths, is_by_file=True
)
GIT_STATE = ComputedInput("the git history", _git_state, watched_paths=_ref_files)
REPOSITORY = ComputedInput("the repository", _state_without_head)
HEAD = ComputedInput("the state of the working tree", _head)
TODAY = ComputedInput("the date", lambda session: date.today().isoformat())
