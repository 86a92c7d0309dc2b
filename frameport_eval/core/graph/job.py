"""What an action is given. It can reach only what its task declares, so a forgotten input raises at once."""

import os
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, cast

import orjson
from doit import Globals
from doit.task import Task

from frameport_eval.core.engine.client import Launch
from frameport_eval.core.engine.engine import Code, Engine, Role
from frameport_eval.core.engine.reads import merge
from frameport_eval.core.engine.worker.probes import Reads
from frameport_eval.core.errors import Problem, error
from frameport_eval.core.graph.freshness.run import InputChangedError
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.system.files import UnreadableError, digest, publish, stage, write
from frameport_eval.core.system.store import ItemStore

from .facts import ENGINE, INTERPRETER, LAUNCH
from .needs import Artifact, Files, Needs, T
from .own_files import write_receipt
from .session import Fact, Session

TOOL = "frameport-eval or its libraries"  # a fact of every task
_REPORT = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE
_ALWAYS = ("cache", "steps", "jobs")  # these say where and how fast, and change no result


class UndeclaredError(Exception):
    """A bug: an action reached for something that its task does not declare."""


class _DeclaredSettings:
    def __init__(self, task: str, settings: Settings, names: Collection[str]) -> None:
        self._task = task
        self._settings = settings
        self._names = names

    def __getattr__(self, name: str) -> Any:
        if name not in self._names and name not in _ALWAYS:
            raise UndeclaredError(f"{self._task} does not declare the setting {name}")
        return getattr(self._settings, name)


class Job:
    """One run of one task's action: its way to its inputs and targets."""

    def __init__(self, session: Session, task: Task, declared: Needs) -> None:
        self._session = session
        self._task = task
        self._declared = declared
        self._files = session.run.files
        self._lock = threading.Lock()
        self.settings = cast(Settings, _DeclaredSettings(task.name, session.settings, declared.settings))
        self.problems: list[Problem] = []  # shown on every run, until the task runs again
        self.reads: Reads = {}  # the inputs that only running the checkout's code could reveal
        self.transient = False  # the same inputs could give a better result next time
        self.postponed = False  # it has left a file for a later run to write
        self.files_read: set[str] = set()
        self.commits = session.commits

    @property
    def tool(self) -> str:
        return self._session.tool

    @property
    def earlier_problems(self) -> list[Problem]:
        """Return the problems that the tasks before this one found in the inputs."""
        return self._session.problems()

    def paths(self, files: Files, below: Path | None = None) -> list[str]:
        self._require(files in self._declared.files, files.name)
        prefix = os.path.join(below, "") if below else ""
        return sorted(path for path in files.paths(self._session) if (path + os.sep).startswith(prefix))

    def fact(self, fact: Fact) -> Any:
        self._require(fact in self._declared.facts, fact.name)
        return self._session.fact(fact)

    def digest(self, path: str | Path) -> str:
        self._require(str(path) in self._task.file_dep, path)
        return self._files.digest(str(path))

    def read_file(self, path: str | Path, megabytes: int, again: bool = False) -> bytes:
        """Read an input, or raise `UnreadableError`. With `again`, a change since the last look is expected."""
        self._require(str(path) in self._task.file_dep, path)
        self.files_read.add(str(path))
        return self._files.read(str(path), megabytes, again)

    def read_found(self, path: Path, megabytes: int, again: bool = False) -> bytes:
        """Read a file that only the action can name, and make it an input. See `read_file`."""
        self.files_read.add(str(path))
        try:
            return self._files.read(str(path), megabytes, again)
        finally:
            self.reads.setdefault("content", {})[str(path)] = self._files.digest(str(path))

    def read_all(self, paths: Iterable[str], megabytes: int) -> Iterator[tuple[str, bytes]]:
        """Yield each of these inputs that can be read, with its bytes."""
        for path in paths:
            with suppress(UnreadableError):
                yield path, self.read_file(path, megabytes)

    def may_write(self) -> bool:
        """Return whether this run may write outside the cache. If not, the task runs again in the next that may."""
        self.postponed = self._session.read_only
        return not self.postponed

    def rewrite_file(self, path: Path, data: bytes) -> None:
        """Replace an input, which then counts as consumed the way that it is left."""
        self._require(str(path) in self._task.file_dep, path)
        write(path, data)
        self._files.update(str(path), data)

    def read(self, artifact: Artifact[Any]) -> bytes:
        self._require(artifact.path in self._task.file_dep, artifact.name)
        return self._read(artifact)

    def load(self, artifact: Artifact[T]) -> T:
        self._require(artifact.path in self._task.file_dep, artifact.name)
        if artifact.name not in self._session.loaded:
            self._session.loaded[artifact.name] = orjson.loads(self._read(artifact))
        return cast(T, self._session.loaded[artifact.name])

    def previous(self, artifact: Artifact[T]) -> T | None:
        """Return what this very code last wrote to one of the task's targets, if that is intact."""
        values = Globals.dep_manager.get_values(self._task.name)
        intact = values.get("targets", {}).get(artifact.path) == self._files.digest(artifact.path)
        return cast(T, orjson.loads(self._read(artifact))) if intact and values["facts"][TOOL] == self.tool else None

    def save(self, artifact: Artifact[T], value: T) -> None:
        """Write a target. Equal bytes are not written again, which is what stops a rerun from spreading."""
        self._require(artifact.path in self._task.targets, artifact.name)
        path = Path(artifact.path)
        layout = _REPORT if artifact.is_report else None
        try:
            data = value if isinstance(value, bytes) else orjson.dumps(value, option=layout)
        except orjson.JSONEncodeError as failure:
            cause = f"an input holds a value that JSON cannot ({failure})"
            raise error("bad-value", cause, "look for it in the last edit", path) from None
        if digest(data) != self._files.digest(artifact.path):
            if artifact.is_report:
                self._session.run.reports.hold(path, data)
            else:
                publish(stage(path, data), path)
            self._files.update(artifact.path, data)
        elif artifact.is_report:
            write_receipt(self.settings.steps, path, digest(data))
        self._session.loaded.pop(artifact.name, None)
        if not artifact.is_report:  # a report's keys are sorted on the way, so its readers must get it from its bytes
            self._session.loaded[artifact.name] = value

    def reads_unchanged(self, reads: Reads) -> bool:
        """Return whether everything in a record of reads is still as it was."""
        return not self._session.observer.first_change(reads)

    def depend_on(self, reads: Reads) -> None:
        """Make what the checkout's code has read an input. If this run sees it otherwise, the run starts over."""
        with self._lock:
            if changed := self._session.observer.first_change(reads):
                raise InputChangedError(changed)
            merge(self.reads, reads)

    def track_output_folder(self, folder: Path) -> None:
        """Make a whole folder that the action has written a target, though its files' names are not known ahead."""
        observer = self._session.observer
        for seen in (self._files.digests, *observer.seen.values()):
            for path in [path for path in seen if Path(path).is_relative_to(folder)]:
                del seen[path]
        for parent, _, names in os.walk(folder):
            probes = [("listing", parent), *(("content", os.path.join(parent, name)) for name in names)]
            for kind, path in probes:
                self.reads.setdefault(kind, {})[path] = observer.see(kind, path)

    def scratch(self, name: str) -> Path:
        return self._session.scratch(name)

    def launch(self, checkout: Path, home: Path) -> Launch:
        """Return how to start a worker of the action's own. Pass what it reads to `depend_on`."""
        self._require_all(LAUNCH)
        return self._session.launch(checkout, home)

    def engine(self, role: Role = "rules") -> AbstractContextManager[Engine]:
        """Return the work tree's engine, for a `with` block. Whatever its code turns out to read becomes an input."""
        self._require_all(ENGINE)
        settings = self._session.settings
        code = Code(settings.python, settings.jobs, self._session.worker, self.reads_unchanged, self.depend_on)
        return Engine.running(code, role, self.answers())

    def close_workers(self, role: Role) -> None:
        """Free the memory of the work tree's workers in one role."""
        for name, worker in self._session.workers.items():
            if name.startswith(role):
                worker.close()

    def answers(self) -> ItemStore:
        """Return the store of engines' answers."""
        return self.store("engine/answers", str(self.settings.checkout))

    def store(self, folder: str, context: str = "") -> ItemStore:
        """Return a store below `_steps`, for results that hold only for this tool and this interpreter."""
        return ItemStore(self.settings.steps / folder, f"{self.tool} {self.fact(INTERPRETER)} {context}")

    def _read(self, artifact: Artifact[Any]) -> bytes:
        try:
            data = self._session.run.reports.location(Path(artifact.path)).read_bytes()
        except OSError:
            raise InputChangedError(artifact.name) from None
        if digest(data) != self._files.digest(artifact.path):
            raise InputChangedError(artifact.name)
        return data

    def _require_all(self, needed: Needs) -> None:
        lacking = self._declared.lacks(needed)
        self._require(not lacking, lacking)

    def _require(self, declared: bool, what: object) -> None:
        if not declared:
            raise UndeclaredError(f"{self._task.name} does not declare {what}")
