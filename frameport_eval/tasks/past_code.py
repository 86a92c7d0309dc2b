"""Running the code of past commits, each in an export of its own."""

import os
import queue
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from ..engine.client import EngineError, Worker, WorkerLostError
from ..engine.reads import remap_paths
from ..engine.worker.probes import Reads
from ..inputs.export import Export, Tree
from .checkout import LAUNCH
from .facts import GIT_STATE, UNVERSIONED
from .job import Job
from .needs import needs

PAST_CODE = needs(LAUNCH, GIT_STATE, UNVERSIONED)
T = TypeVar("T")
Looks = list[tuple[str, bool]]  # paths of a commit, and for each whether it was listed as a folder


class Answer(NamedTuple, Generic[T]):
    """What a past commit's code said, and what that depends on."""

    value: T | None
    failure: str  # why there is no value
    paths: Reads  # all that it looked at, as the export has them
    outside: Reads

    def inside(self, export: Export) -> Looks:
        """What it looked at in the commit. The export must still hold that commit."""
        listed = ("listing", "modules", "packages")
        looks = ((path, kind in listed) for kind, seen in self.paths.items() for path in seen)
        return sorted({(own, as_folder) for path, as_folder in looks for own in export.inside(path)})


class PastCode:
    """Several threads may share it."""

    def __init__(self, job: Job) -> None:
        job.require(PAST_CODE)
        self._job = job
        self.state = job.fact(GIT_STATE)
        self._idle: queue.LifoQueue[Export] = queue.LifoQueue()
        for lane in reversed(range(job.settings.jobs)):  # the same paths in every run, so that bytecode is reused
            self._idle.put(Export(self.state, job.scratch(f"past-{lane}")))

    def tree(self, commit: str) -> Tree:
        return Tree(self.state, commit, self._job.fact(UNVERSIONED))

    @contextmanager
    def exported(self, commit: str, tree: Tree | None = None) -> Iterator[Export]:
        export = self._idle.get()
        try:
            export.check_out(commit, tree or self.tree(commit))
            yield export
        finally:
            export.unlink()
            self._idle.put(export)

    def ask(self, export: Export, question: Callable[[Worker], T]) -> Answer[T]:
        """Put a question to the exported code. What it reads outside the commit becomes an input of the task."""
        while True:
            value, failure, reads = None, None, {}
            with Worker(self._job.launch(export.checkout, export.folder / "home")) as worker:
                try:
                    value = question(worker)
                except EngineError as raised:
                    failure = raised
                with suppress(WorkerLostError):
                    reads = worker.reads()
            paths = {kind: seen for kind, seen in reads.items() if kind != "variable"}
            if not export.link_beside(path for seen in paths.values() for path in seen):
                break
        self._job.depend_on(outside := remap_paths(reads, export.outside))
        self._job.transient |= bool(failure and failure.transient)
        return Answer(value, _reason(failure, export, worker) if failure else "", paths, outside)


def _reason(failure: EngineError, export: Export, worker: Worker) -> str:
    """It goes into reports, so it names no path of this machine."""
    problem, root = failure.problems[0], os.path.join(export.checkout, "")
    cause = problem.cause.replace(root, "").replace(worker.launch.python, "this interpreter")
    if not problem.file.startswith(root):
        return cause
    return f"{Path(problem.file).relative_to(root).as_posix()}:{problem.line}: {cause}"
