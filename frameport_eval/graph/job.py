"""What an action is given. It can reach only the artifacts that its step declares, so none is a hidden dependency."""

from typing import Any

from ..errors import Problem
from .outside import Outside
from .step import Artifact, Step, T, View
from .store import Store


class Job:
    def __init__(self, task: Step | View, outside: Outside, store: Store, tool: str) -> None:
        self._task, self._store = task, store
        self.outside, self.settings, self.tool = outside, outside.settings, tool
        self.intact: set[Artifact[Any]] = set()  # the step's own artifacts that are as it last wrote them
        self.problems: list[Problem] = []  # shown on every run, until the step runs again; for a view, the whole run's
        self.lasting = True  # False if the same inputs could give a better result next time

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
