"""Work that is remembered item by item, so that a task which runs again repeats only what is new."""

import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .files import digest, keep_newest, read_sealed, write_sealed


class ItemStore:
    """A folder of results. Several threads may share it.

    A result is kept under a key, for what was asked, and with a condition, for what the work turned out to depend on.
    One key can have several results, under different conditions. A damaged file counts as absent.
    """

    def __init__(self, folder: Path, context: str) -> None:
        """`context` is part of every key."""
        self._folder = folder
        self._context = context
        self._lock = threading.Lock()
        self._conditions: dict[str, Any] = {}  # by file name, once read
        self._names: dict[str, list[str]] = {}  # by the key's digest
        with suppress(OSError):
            for name in sorted(os.listdir(folder)):
                self._names.setdefault(name.partition("-")[0], []).append(name)

    def recall(self, key: str, holds: Callable[[Any], bool]) -> tuple[Any, bytes] | None:
        """Return a stored condition that `holds`, with its result."""
        for name in list(self._names.get(self._stem(key), ())):
            condition = self._condition(name)
            if condition is None or not holds(condition):
                continue
            if stored := read_sealed(self._folder / name, name):
                with suppress(OSError):
                    os.utime(self._folder / name)  # so that `prune` keeps it
                return condition, stored.partition(b"\n")[2]
        return None

    def keep(self, key: str, condition: object, result: bytes) -> None:
        """Store a result. `condition` is any value that JSON can hold."""
        stem = self._stem(key)
        header = json.dumps(condition).encode()
        name = f"{stem}-{digest(header)}"
        with self._lock:
            write_sealed(self._folder / name, name, header + b"\n" + result)
            self._conditions[name] = json.loads(header)
            self._names.setdefault(stem, []).insert(0, name)

    def prune(self, limit: int) -> None:
        """Forget the results that were used longest ago, once there are more than `limit`."""
        keep_newest(self._folder, limit)

    def _stem(self, key: str) -> str:
        return digest(ascii((self._context, key)).encode())

    def _condition(self, name: str) -> Any:
        """Read a file's condition without its result, which may be large. None if the file is damaged."""
        if name not in self._conditions:
            self._conditions[name] = None
            with suppress(OSError, ValueError), open(self._folder / name, "rb") as file:
                file.readline()  # the seal
                header = file.readline().rstrip(b"\n")
                if name.endswith(digest(header)):
                    self._conditions[name] = json.loads(header)
        return self._conditions[name]
