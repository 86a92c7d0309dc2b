"""What an action is given. It can reach only the artifacts that its step declares, so none is a hidden dependency."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import Problem
from ..files import file_digest, shown
from .outside import MovedError, Outside
from .step import Artifact, Step, T, View
from .store import Store

if TYPE_CHECKING:
    from ..engine.client import Worker


class Job:
    def __init__(self, task: Step | View, outside: Outside, store: Store, tool: str) -> None:
        self._task, self._store = task, store
        self.outside, self.settings, self.tool = outside, outside.settings, tool
        self.intact: set[Artifact[Any]] = set()  # the step's own artifacts that are as it last wrote them
        self.problems: list[Problem] = []  # shown on every run, until the step runs again; for a view, the whole run's
        self.opened: dict[str, str | None] = {}  # inputs that no watch could foresee -> their digests
        self.lasting = True  # False if the same inputs could give a better result next time

    @contextmanager
    def engine(self) -> Iterator["Worker"]:
        """The working tree's rules. Any file of the checkout that they turn out to read becomes an input too."""
        from ..engine import rules

        with self.outside.engine() as worker:
            yield worker
            for path, modified in rules.used(worker).items():
                if path not in self.outside.source.digests and not Path(path).is_relative_to(self.settings.steps):
                    self.opened[path] = file_digest(path)
                    if modified != (os.stat(path).st_mtime_ns if os.path.exists(path) else None):
                        raise MovedError(shown(path))

    def load(self, artifact: Artifact[T]) -> T:
        assert artifact in self._task.reads, f"{self._task.name} does not declare {artifact.path}"
        return self._store.load(artifact)

    def read(self, artifact: Artifact[Any]) -> bytes:
        assert artifact in self._task.reads, f"{self._task.name} does not declare {artifact.path}"
        return self._store.read(artifact)

    def previous(self, artifact: Artifact[T]) -> T | None:
        return self._store.load(artifact) if artifact in self.intact else None

    def save(self, artifact: Artifact[T], value: T) -> None:
        assert isinstance(self._task, Step) and artifact in self._task.writes
        self._store.save(artifact, value)
