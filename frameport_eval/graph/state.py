"""The one state file: what each step last consumed and wrote. It is opened only under the cache's lock."""

import json
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

from filelock import FileLock, Timeout

from .. import console
from ..files import read_sealed, remove_tree, shown, write_sealed, writing


class Record(TypedDict):
    tool: str
    inputs: dict[str, str]
    opened: dict[str, str | None]
    outputs: dict[str, str | None]
    problems: list[list[Any]]
    lasting: bool


class State:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = FileLock(folder / "lock")
        self._changed = False

    @cached_property
    def records(self) -> dict[str, Record]:
        """The first use takes the lock. A damaged file is as good as none."""
        with writing(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire(timeout=0)
            except Timeout:
                console.say(f"waiting for another run that is using {shown(self._folder.parent)}")
                self._lock.acquire()
        self._sweep()
        records: dict[str, Record] = json.loads(read_sealed(self._folder / "state", "") or "{}")
        return records

    def lock(self) -> None:
        _ = self.records

    def put(self, step: str, record: Record) -> None:
        self.records[step], self._changed = record, True

    def forget(self, step: str) -> None:
        self._changed |= self.records.pop(step, None) is not None

    def save(self) -> None:
        if self._changed:
            self._changed = False
            write_sealed(self._folder / "state", "", json.dumps(self.records).encode())

    def unlock(self) -> None:
        if self._lock.is_locked:
            self._sweep()
            self._lock.release()

    def _sweep(self) -> None:
        """Remove temporary files, this run's or a killed one's."""
        remove_tree(self._folder / "scratch")
        for name in os.listdir(self._folder):
            if name.endswith(".tmp"):
                with suppress(OSError):
                    os.unlink(self._folder / name)
