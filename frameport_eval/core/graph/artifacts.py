"""The files that pass between tasks. Each feature declares its own, beside the task that makes it."""

import os
from typing import Generic, TypeVar

from .session import Session

T = TypeVar("T")


class Artifact(Generic[T]):
    """A file in the cache. `T` is what it holds: bytes to `read`, else JSON to `load`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_report = name.startswith("reports/")
        self._relative = os.path.normpath(name if self.is_report else f"_steps/{name}")

    @property
    def path(self) -> str:
        return os.path.join(Session.current.settings.cache, self._relative)
