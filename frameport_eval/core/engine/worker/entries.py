"""What stands in for the results of `os.scandir`. The real ones answer in C, where the recorder cannot see it."""

import os
from collections.abc import Callable
from typing import Any


class Entries:
    """Stands in for the iterator of `os.scandir`."""

    def __init__(self, entries: list[Any]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> "Entries":
        return self

    def __next__(self) -> Any:
        return next(self._entries)

    def close(self, *_: object) -> None:
        self._entries = iter([])

    __enter__, __exit__ = __iter__, close


class WatchedEntry:
    """Stands in for an `os.DirEntry`, and notes any question beyond its name."""

    def __init__(self, entry: Any, folder: str, note: Callable[[str, str], None]) -> None:
        self.name = entry.name
        self.path = entry.path
        self._entry = entry
        self._folder = folder
        self._note = note

    def __fspath__(self) -> Any:
        return self.path

    def __getattr__(self, question: str) -> Any:
        self._note("presence", os.path.join(self._folder, os.fsdecode(self.name)))
        return getattr(self._entry, question)
