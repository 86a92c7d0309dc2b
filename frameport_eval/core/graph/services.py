"""The objects that a task can ask for by name: the store, and the work tree's engine."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from frameport_eval.core.engine.client import Launch
from frameport_eval.core.engine.code import Code
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.engine.files import CheckoutFiles, absolute_path
from frameport_eval.core.engine.workers import Workers
from frameport_eval.core.inputs.source import require_checkout
from frameport_eval.core.system.store import Store, key_of

from .common_inputs import CHECKOUT, INTERPRETER, SHIPPED_FILES, VARIABLES
from .job import Job
from .needs import Service, needs
from .session import TOOL, Session


def engine_context(job: Job) -> str:
    """Return a digest of what every answer depends on, beside the checkout's files."""
    return key_of(job.get(TOOL), job.get(INTERPRETER), job.get(VARIABLES))


def _work_tree_files(job: Job, session: Session) -> CheckoutFiles:
    """Return the work tree's files, set up so that each one used becomes an input of the task."""
    root = session.settings.checkout
    require_checkout(root, session.settings.python)

    def depend_on(paths: Iterable[str]) -> None:
        job.depend_on(absolute_path(root, path) for path in paths)

    return CheckoutFiles(
        root, is_work_tree=True, absolute_path_digest=session.run.files.digest, depend_on=depend_on
    )


def _work_tree_engine(job: Job, session: Session) -> Engine:
    code = Code(_work_tree_files(job, session), session.manifest, engine_context(job))
    return Engine(code, session.workers, session.store)


def _folder_recorder(job: Job, session: Session) -> Callable[[Path], None]:
    """Return a function for an action to call with a folder that it has written."""

    def record_folder(folder: Path) -> None:
        """Make the task stale if any file in the folder is later changed, added or deleted."""
        session.run.files.forget_below(folder)  # their digests are from before the action
        for parent, _, names in os.walk(folder):
            job.depend_on([os.path.join(parent, "")])  # the final slash means its list of names
            job.depend_on(os.path.join(parent, name) for name in names)

    return record_folder


def _may_write(job: Job, session: Session) -> bool:
    """Return whether this run may write outside the cache. `check`, `diff` and `lint` may not.

    If it may not, the task is marked to run again in the next run that may.
    """
    if session.read_only:
        job.postponed = True
        return False
    return True


ENGINE = Service(
    "the engine", _work_tree_engine, needs(CHECKOUT, INTERPRETER, VARIABLES, SHIPPED_FILES)
)
WORK_TREE_FILES = Service("the work tree's files", _work_tree_files, CHECKOUT)
# If this tool's own code decides a stored value, put `TOOL` in its key.
STORE: Service[Store] = Service("the store", lambda job, session: session.store)
APK_STORE: Service[Store] = Service("the store of APKs", lambda job, session: session.apk_store)
WORKERS: Service[Workers] = Service("the workers", lambda job, session: session.workers)
# What a task needs to start workers of its own, as the analyser's task does.
LAUNCH: Service[Launch] = Service(
    "the interpreter", lambda job, session: session.workers.launch, needs(CHECKOUT, INTERPRETER)
)
OUTPUT_FOLDER = Service("a folder of output", _folder_recorder)
# What the tasks before this one have found in the inputs.
EARLIER_PROBLEMS = Service("the problems so far", lambda job, session: session.problems())
MAY_WRITE = Service("permission to write", _may_write)
