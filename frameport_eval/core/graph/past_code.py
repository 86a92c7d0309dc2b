"""Running the code of past commits, each in an export."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from frameport_eval.core.engine.client import AccidentError, EngineError, Launch, Worker
from frameport_eval.core.engine.engine import Code, Engine, Role
from frameport_eval.core.engine.reads import merge, remap_paths
from frameport_eval.core.engine.worker.probes import ENVIRONMENT, Reads
from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.git.export import LISTINGS, Export
from frameport_eval.core.git.tree import Tree
from frameport_eval.core.settings.project import CATALOG_FOLDER, SOURCE_MEGABYTES
from frameport_eval.core.system.files import read_optional
from frameport_eval.core.system.store import ItemStore

from .exports import EXPORT_NOTES, Exported, remove_abandoned_exports
from .facts import LAUNCH, REPOSITORY, UNVERSIONED
from .job import Job
from .needs import needs

PAST_CODE = needs(LAUNCH, REPOSITORY, UNVERSIONED)
_homes = count()
_tidy_up_once = cache(remove_abandoned_exports)  # later, the notes are of this process's own exports


class CannotRunError(EvalError):
    """A past commit's code is broken. Its problems name the files as the user's checkout has them."""

    def __init__(self, *problems: Problem, reason: str, transient: bool) -> None:
        super().__init__(*problems)
        self.reason = reason  # it goes into reports, so it names no path of this machine
        self.transient = transient


class PastCommit:
    """A commit's files and code, for one task. Whatever is read for it outside the commit becomes an input."""

    def __init__(self, job: Job, exported: Exported) -> None:
        self._job = job
        self._exported = exported
        self.tree = exported.tree
        self.outside: Reads = {}  # all that was read for it outside the commit

    @property
    def export(self) -> Export:
        return self._exported.export

    def read(self, path: str) -> bytes | None:
        """Read a file by its path from the checkout's root. The bytes serve to compare it, so no filter is run."""
        return read_optional(self.export.read_unfiltered(self._job.settings.checkout / path), SOURCE_MEGABYTES)

    def launch(self) -> Launch:
        """Return how to start a worker of the caller's own. Pass what it reads to `depend_on`."""
        home = self.export.mirrored(self._job.settings.steps / f"home-{next(_homes)}")
        return self._job.launch(self.export.checkout, home)._replace(export=self.export)

    @contextmanager
    def engine(self, role: Role) -> Iterator[Engine]:
        """Yield the commit's engine, like `Job.engine`. Raises `CannotRunError` if the code is broken."""
        code = Code(self.launch().python, self._job.settings.jobs, self._worker, self.reads_unchanged, self.depend_on)
        code = code._replace(to_checkout=self._to_checkout, from_checkout=self._from_checkout)
        with self.blaming_the_commit(), Engine.running(code, role, self._job.answers()) as engine:
            yield engine

    @contextmanager
    def new_worker(self) -> Iterator[Worker]:
        """Yield a worker whose answers the caller remembers, if anyone does."""
        with self.blaming_the_commit(), Worker(self.launch()) as worker:
            try:
                yield worker
            finally:
                if not worker.closed:
                    self.depend_on(worker.reads())

    def close_workers(self) -> None:
        self._exported.close_workers()

    @contextmanager
    def blaming_the_commit(self) -> Iterator[None]:
        """Turn a failure of the code into `CannotRunError`. An accident stays one."""
        try:
            yield
        except AccidentError as failure:
            raise AccidentError(*self.cannot_run(failure, transient=True).problems) from None
        except EngineError as failure:
            raise self.cannot_run(failure, failure.transient) from None

    def reads_unchanged(self, reads: Reads) -> bool:
        """Like `Job.reads_unchanged`, for a record that has paths of the export."""
        root = str(self.export.root)
        for kind, seen in reads.items():
            for path, then in seen.items():
                if kind not in ENVIRONMENT and path.startswith(root) and self.export.see(kind, path) != then:
                    return False
        return self._job.reads_unchanged(self._outside_part(reads))

    def depend_on(self, reads: Reads) -> None:
        """Take in what a worker, or the task itself, has read of the export."""
        export = self.export
        prefix = os.path.join(export.mirrored(Path(self.tree.state.top)), "")
        for kind, seen in reads.items():
            if kind not in ENVIRONMENT:
                inside = (path[len(prefix) :].replace(os.sep, "/") for path in seen if path.startswith(prefix))
                export.inside.update((path, kind in LISTINGS) for path in inside)
        outside = self._outside_part(reads)
        merge(outside, {kind: seen.copy() for kind, seen in export.outside.copy().items()})
        self._job.depend_on(outside)
        merge(self.outside, outside)

    def condition(self) -> tuple[object, Reads]:
        """Return all that has been read for the commit so far, for `PastCode.recall`."""
        self.depend_on({})
        inside = [(path, listed, self.tree.see(path, listed)) for path, listed in sorted(self.export.inside)]
        return inside, self.outside

    def cannot_run(self, failure: EvalError, transient: bool = False) -> CannotRunError:
        self._job.transient |= transient
        self.depend_on({})
        root = os.path.join(self.export.checkout, "")
        first = failure.problems[0]
        reason = first.cause.replace(root, "").replace(self.launch().python, "this interpreter")
        if first.file.startswith(root):
            reason = f"{Path(first.file).relative_to(root).as_posix()}:{first.line}: {reason}"
        return CannotRunError(*map(self._as_the_users, failure.problems), reason=reason, transient=transient)

    def _worker(self, name: str) -> Worker:
        workers = self._exported.workers
        if name not in workers or workers[name].closed:
            workers[name] = Worker(self.launch())
        return workers[name]

    def _outside_part(self, reads: Reads) -> Reads:
        root = str(self.export.root)
        return remap_paths(reads, lambda path: None if path.startswith(root) else path)

    def _to_checkout(self, reads: Reads) -> Reads | None:
        """Return the record as the work tree's code would have made it, or None if it reached the work tree itself."""
        top = os.path.join(self.tree.state.top, "")
        paths = (path for kind, seen in reads.items() if kind != "packages" for path in seen)
        if any((path + os.sep).startswith(top) for path in paths):
            return None
        return self._outside_part(remap_paths(reads, self.export.real_name))

    def _from_checkout(self, reads: Reads) -> Reads:
        """Return a record of the user's paths as this commit's code would have made it. Libraries are not exported."""
        return remap_paths(reads, self.export.mirrored_name) | {"packages": reads.get("packages", {})}

    def _as_the_users(self, problem: Problem) -> Problem:
        cause = problem.cause.replace(os.path.join(self.export.checkout, ""), "")
        file = self.export.real_name(problem.file)
        return problem._replace(
            cause=cause, file=file, in_checkout=problem.in_checkout or not problem.code.startswith("engine-")
        )


class PastCode:
    """A task's way to past commits. Several threads may share it, but only through `apart`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        _tidy_up_once(job.settings.steps / EXPORT_NOTES)

    def tree(self, commit: str) -> Tree:
        checkout = self._job.settings.checkout
        only_tracked = (checkout / "src", (checkout / CATALOG_FOLDER).parent)
        return Tree(self._job.fact(REPOSITORY), commit, self._job.fact(UNVERSIONED), only_tracked)

    def at(self, commit: str) -> PastCommit:
        """Return a commit in the one export that all of this run's tasks share."""
        if commit not in self._job.commits:
            self._job.commits[commit] = Exported(self.tree(commit), self._job.settings.steps)
        return PastCommit(self._job, self._job.commits[commit])

    @contextmanager
    def apart(self, tree: Tree) -> Iterator[PastCommit]:
        """Yield a commit in an export of its own, whose `condition` holds only what the caller has read."""
        with closing(Exported(tree, self._job.settings.steps)) as exported:
            past = PastCommit(self._job, exported)
            yield past
            past.depend_on({})

    def recall(self, store: ItemStore, key: str, tree: Tree) -> bytes | None:
        """Return a result whose `PastCommit.condition` is true of this commit today. It becomes an input."""

        def holds(condition: Any) -> bool:
            inside, outside = condition
            same = all(tree.see(path, listed) == then for path, listed, then in inside)
            return same and self._job.reads_unchanged(outside)

        if not (stored := store.recall(key, holds)):
            return None
        (_, outside), result = stored
        self._job.depend_on(outside)
        return result
