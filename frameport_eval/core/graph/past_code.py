"""Running the code of past commits, each in an export of its own."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from frameport_eval.core.engine.client import EngineError, Launch, Worker, WorkerLostError
from frameport_eval.core.engine.reads import merge, remap_paths
from frameport_eval.core.engine.worker.probes import ENVIRONMENT, Reads, probe
from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.git.export import LISTINGS, Export
from frameport_eval.core.git.tree import Tree
from frameport_eval.core.settings.project import SOURCE_MEGABYTES
from frameport_eval.core.system import interrupts
from frameport_eval.core.system.files import read_optional, remove_tree, write, writing

from .facts import LAUNCH, REPOSITORY, UNVERSIONED
from .job import Job
from .needs import needs

PAST_CODE = needs(LAUNCH, REPOSITORY, UNVERSIONED)
EXPORT_NOTES = "exports"  # the folder below `_steps` that names the exports in use
_PREFIX = "frameport-eval-export-"
_homes = count()


class CannotRunError(EvalError):
    """A past commit's code failed. Its problems name the files as the user's checkout has them."""

    def __init__(self, *problems: Problem, reason: str, transient: bool) -> None:
        super().__init__(*problems)
        self.reason = reason  # it goes into reports, so it names no path of this machine
        self.transient = transient


class PastCommit:
    """A commit's files and code. Whatever is read for it outside the commit becomes an input of the task."""

    def __init__(self, job: Job, export: Export) -> None:
        self._job = job
        self.export = export
        self.outside: Reads = {}  # all that was read for it outside the commit

    def read(self, path: str) -> bytes | None:
        """A file's bytes, by its path from the checkout's root. They serve to compare it, so no filter is run."""
        return read_optional(self.export.read_unfiltered(self._job.settings.checkout / path), SOURCE_MEGABYTES)

    def reads_unchanged(self, reads: Reads) -> bool:
        """Like `Job.reads_unchanged`, for a record that has paths of the export."""
        root = str(self.export.root)
        for kind, seen in remap_paths(reads, lambda path: path if path.startswith(root) else None).items():
            if kind in ENVIRONMENT:
                continue
            for path, then in seen.items():
                self.export.supply(kind, path)
                if probe(kind, path) != then:
                    return False
        return self._job.reads_unchanged(self._outside_part(reads))

    def _outside_part(self, reads: Reads) -> Reads:
        return remap_paths(reads, lambda path: None if path.startswith(str(self.export.root)) else path)

    def launch(self) -> Launch:
        """How to start a worker of the caller's own. Pass what it reads to `depend_on`."""
        home = self.export.mirrored(self._job.settings.steps / f"home-{next(_homes)}")
        return self._job.launch(self.export.checkout, home)._replace(export=self.export)

    @contextmanager
    def engine(self, _role: str = "rules") -> Iterator[Worker]:
        """A new worker, like `Job.engine`. Raises `CannotRunError` if the code fails."""
        with Worker(self.launch()) as worker:
            try:
                yield worker
            except EngineError as failure:
                if not isinstance(failure, WorkerLostError):
                    self.depend_on(worker.reads())
                raise self.cannot_run(failure, failure.transient) from None
            self.depend_on(worker.reads())

    def depend_on(self, reads: Reads) -> None:
        """Take in what a worker, or the task itself, has read of the export."""
        export = self.export
        prefix = os.path.join(export.mirrored(Path(export.tree.state.top)), "")
        for kind, seen in reads.items():
            if kind not in ENVIRONMENT:
                inside = (path[len(prefix) :].replace(os.sep, "/") for path in seen if path.startswith(prefix))
                export.inside.update((path, kind in LISTINGS) for path in inside)
        outside = self._outside_part(reads)
        merge(outside, {kind: seen.copy() for kind, seen in export.outside.copy().items()})
        self._job.depend_on(outside)
        merge(self.outside, outside)

    def condition(self) -> object:
        """What the answers so far depend on, for `PastCode.holds`."""
        tree = self.export.tree
        return [(path, listed, tree.see(path, listed)) for path, listed in sorted(self.export.inside)], self.outside

    def cannot_run(self, failure: EvalError, transient: bool) -> CannotRunError:
        self._job.transient |= transient
        root = os.path.join(self.export.checkout, "")
        first = failure.problems[0]
        reason = first.cause.replace(root, "").replace(self.launch().python, "this interpreter")
        if first.file.startswith(root):
            reason = f"{Path(first.file).relative_to(root).as_posix()}:{first.line}: {reason}"
        return CannotRunError(*map(self.as_the_users, failure.problems), reason=reason, transient=transient)

    def as_the_users(self, problem: Problem) -> Problem:
        cause = problem.cause.replace(os.path.join(self.export.checkout, ""), "")
        return problem._replace(cause=cause, file=str(self.export.real(problem.file) or problem.file))


class PastCode:
    """A task makes one, which several threads may share."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._notes = job.settings.steps / EXPORT_NOTES
        remove_abandoned_exports(self._notes)

    def tree(self, commit: str) -> Tree:
        return Tree(self._job.fact(REPOSITORY), commit, self._job.fact(UNVERSIONED))

    @contextmanager
    def exported(self, tree: Tree) -> Iterator[PastCommit]:
        with _temporary_root(self._notes) as root:
            past = PastCommit(self._job, Export(tree, root, self._job.settings.steps, probe))
            yield past
            past.depend_on({})

    def holds(self, tree: Tree) -> Callable[[Any], bool]:
        """The test of whether an answer's condition is true of this commit, today."""

        def test(condition: Any) -> bool:
            inside, outside = condition
            same = all(tree.see(path, listed) == then for path, listed, then in inside)
            return same and self._job.reads_unchanged(outside)

        return test


def remove_abandoned_exports(notes: Path) -> None:
    """A note that is left from an earlier run names an export that it was killed too soon to remove."""
    for note in notes.glob(f"{_PREFIX}*"):
        remove_tree(Path(tempfile.gettempdir(), note.name))
        with suppress(OSError):
            note.unlink()


@contextmanager
def _temporary_root(notes: Path) -> Iterator[Path]:
    """A new folder, far from the user's files."""
    with writing(Path(tempfile.gettempdir())):
        root = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()

    def remove() -> None:
        remove_tree(root)
        (notes / root.name).unlink(missing_ok=True)

    with interrupts.cleaning_up(remove):
        write(notes / root.name, b"")
        yield root
