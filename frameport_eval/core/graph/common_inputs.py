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
# The built-in example is a checkout only once `_example` has written it, and that task's target stands for all of it.
_EXAMPLE = Files(
    "the example",
    lambda session: [EXAMPLE_SNAPSHOT.path(session.settings)] if session.settings.built_in else [],
)
SOURCE_FILES = Files("the checkout's source", lambda session: session.source_files)

CHECKOUT = needs("checkout", _EXAMPLE)
INTERPRETER = ComputedInput(
    "the interpreter", lambda s: source.interpreter_digest(s.settings.python, s.settings.checkout)
)
VARIABLES = ComputedInput("a FRAMEPORT_* or PYTHON* variable", lambda session: declared_variables())


def _shipped_folders(session: Session) -> Iterator[str]:
    """Yield what `watch` must look at to see the manifest change."""
    checkout = session.settings.checkout
    yield from (os.path.join(checkout, folder, "") for folder in (*SHIPPED_FOLDERS, CATALOG_FOLDER))
    for path in session.manifest.stamps:
        yield os.path.join(path, "") if os.path.isdir(path) else path


SHIPPED_FILES = ComputedInput(
    "the files that FramePort ships",
    lambda session: {
        str(session.settings.checkout / path): held
        for path, held in session.manifest.digests.items()
    },
    _shipped_folders,
    is_by_file=True,
)


def _refs(session: Session) -> Iterator[str]:
    if not session.settings.built_in:
        yield from repository.ref_files(session.settings.checkout)


def _head(session: Session) -> Head | None:
    state = session.computed(GIT_STATE)
    settings = session.settings
    return None if state.unavailable else revisions.head(settings.checkout, state, settings.catalog)


GIT_STATE = ComputedInput(
    "the git history", lambda session: repository.state(session.settings.checkout), _refs
)
REPOSITORY = ComputedInput(
    "the repository", lambda session: session.computed(GIT_STATE)._replace(head="")
)
HEAD = ComputedInput("the state of the working tree", _head)
TODAY = ComputedInput("the date", lambda session: date.today().isoformat())
