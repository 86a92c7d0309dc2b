"""What an action is given.

It can reach only what its task declares, so a forgotten input raises at once.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import orjson
from doit.task import Task

from frameport_eval.core.errors import InputChangedError, Problem, error
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.system.files import UnreadableError, digest, publish, shown, stage, write

from .needs import Artifact, Files, Needs, Service, T
from .own_files import write_receipt
from .session import TOOL, ComputedInput, Session

_REPORT_LAYOUT = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE
# Any task may read these settings. They say where and how fast, and change no result.
_ALWAYS_ALLOWED = ("cache", "steps", "jobs")


class UndeclaredError(Exception):
    """A bug: an action reached for something that its task does not declare."""


class _DeclaredSettings:
    """Stands in for `Settings`, and raises for one that the task does not declare."""

    def __init__(self, task: str, settings: Settings, names: Collection[str]) -> None:
        self._task = task
        self._settings = settings
        self._names = names

    def __getattr__(self, name: str) -> Any:
        if name not in self._names and name not in _ALWAYS_ALLOWED:
            raise UndeclaredError(f"{self._task} does not declare the setting {name}")
        return getattr(self._settings, name)


class Job:
    """One run of one task's action: its way to its inputs and targets."""

    def __init__(self, session: Session, task: Task, declared: Needs) -> None:
        self._session = session
        self._task = task
        self._declared = declared
        self._files = session.run.files
        self._services: dict[Service[Any], object] = {}
        settings = _DeclaredSettings(task.name, session.settings, declared.settings)
        self.settings = cast(Settings, settings)
        self.problems: list[Problem] = []  # shown on every run, until the task runs again
        self.reads: dict[str, str] = {}  # the digests of inputs that only the action could name
        self.transient = False  # the same inputs could give a better result next time
        self.postponed = False  # a read-only run has left a file for a later run to write
        self.files_read: set[str] = set()  # to name the file, if memory runs out

    def paths(self, files: Files, below: Path | None = None) -> list[str]:
        """List the paths of a declared set of files, or only those `below` a folder."""
        self._require(files in self._declared.files, files.name)
        prefix = os.path.join(below, "") if below else ""
        paths = files.paths(self._session)
        return sorted(path for path in paths if (path + os.sep).startswith(prefix))

    def digest(self, path: str | Path) -> str:
        """Return an input's digest."""
        self._require(str(path) in self._task.file_dep, path)
        return self._files.digest(str(path))

    def read_file(self, path: str | Path, megabytes: int, again: bool = False) -> bytes:
        """Read an input, or raise `UnreadableError`.

        If the file has changed since this run first looked at it, the run starts over. `again`
        accepts the new bytes instead, as for a file that another program is still writing.
        """
        self._require(str(path) in self._task.file_dep, path)
        self.files_read.add(str(path))
        return self._files.read(str(path), megabytes, again)

    def read_found(self, path: Path, megabytes: int, again: bool = False) -> bytes:
        """Like `read_file`, for a file that the task could not declare. It becomes an input."""
        self.files_read.add(str(path))
        try:
            return self._files.read(str(path), megabytes, again)
        finally:
            if again:
                self.reads.pop(str(path), None)
            self.depend_on([str(path)])

    def rewrite_file(self, path: Path, data: bytes) -> None:
        """Replace an input's bytes, without making this task stale."""
        self._require(str(path) in self._task.file_dep, path)
        write(path, data)
        self._files.update(str(path), data)

    def read(self, artifact: Artifact[Any]) -> bytes:
        """Return the bytes of another task's target."""
        self._require(self._path(artifact) in self._task.file_dep, artifact.name)
        return self._read(artifact)

    def load(self, artifact: Artifact[T]) -> T:
        """Return the JSON value of another task's target. Tasks share it, so do not change it."""
        self._require(self._path(artifact) in self._task.file_dep, artifact.name)
        if artifact.name not in self._session.loaded:
            self._session.loaded[artifact.name] = orjson.loads(self._read(artifact))
        return cast(T, self._session.loaded[artifact.name])

    def save(self, artifact: Artifact[T], value: T) -> None:
        """Write a target. A report is held back until the whole run has succeeded."""
        target = self._path(artifact)
        self._require(target in self._task.targets, artifact.name)
        path = Path(target)
        data = _encoded(value, path, artifact.is_report)
        has_changed = digest(data) != self._files.digest(target)
        if artifact.is_report:
            if has_changed:
                self._session.run.reports.hold(path, data)
            else:
                write_receipt(self.settings.steps, path, digest(data))
            # Its keys are sorted on the way, so its readers must load it from its bytes.
            self._session.loaded.pop(artifact.name, None)
        else:
            if has_changed:  # equal bytes are not written again, and make no later task stale
                publish(stage(path, data), path)
            self._session.loaded[artifact.name] = value
        if has_changed:
            self._files.update(target, data)

    def depend_on(self, paths: Iterable[str]) -> None:
        """Make inputs of paths that only the action can name. A folder's ends in a separator."""
        for path in paths:
            now = self._files.digest(path)
            if self.reads.setdefault(path, now) != now:
                raise InputChangedError(shown(path))

    def get(self, wanted: ComputedInput[T] | Service[T]) -> T:
        """Return the value of a computed input, or the object of a service."""
        if isinstance(wanted, ComputedInput):
            self._require(wanted is TOOL or wanted in self._declared.computed, wanted.name)
            return self._session.computed(wanted)
        self._require(wanted in self._declared.services, wanted.name)
        if wanted not in self._services:
            self._services[wanted] = wanted.make(self, self._session)
        return cast(T, self._services[wanted])

    def _path(self, artifact: Artifact[Any]) -> str:
        return artifact.path(self._session.settings)

    def _read(self, artifact: Artifact[Any]) -> bytes:
        """Read an artifact. The run starts over if it is not as its task has left it."""
        path = self._path(artifact)
        try:
            data = self._session.run.reports.location(Path(path)).read_bytes()
        except OSError:
            raise InputChangedError(artifact.name) from None
        if digest(data) != self._files.digest(path):
            raise InputChangedError(artifact.name)
        return data

    def _require(self, declared: bool, what: object) -> None:
        if not declared:
            raise UndeclaredError(f"{self._task.name} does not declare {what}")


def _encoded(value: object, path: Path, is_report: bool) -> bytes:
    """Return bytes as they are, and any other value as JSON."""
    if isinstance(value, bytes):
        return value
    try:
        return orjson.dumps(value, option=_REPORT_LAYOUT if is_report else None)
    except orjson.JSONEncodeError as failure:
        cause = f"an input holds a value that JSON cannot ({failure})"
        raise error("bad-value", cause, "look for it in the last edit", path) from None


def read_all(job: Job, paths: Iterable[str], megabytes: int) -> Iterator[tuple[str, bytes]]:
    """Yield each of these inputs that can be read, with its bytes."""
    for path in paths:
        with suppress(UnreadableError):
            yield path, job.read_file(path, megabytes)
