"""Work that is remembered item by item, so that a task which runs again repeats only what is new."""

import json
import marshal
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from .files import digest, keep_newest, read_sealed, write_sealed

T = TypeVar("T")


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
        """Return a stored condition that `holds`, with its result. The one that was used last is tried first."""
        for name in self._newest_first(self._stem(key)):
            condition = self._condition(name)
            if condition is None or not holds(condition):
                continue
            if stored := read_sealed(self._folder / name, name):
                with suppress(OSError):
                    os.utime(self._folder / name)  # so that `prune` keeps it
                return condition, stored.partition(b"\n")[2]
        return None

    def keep(self, key: str, condition: object, result: bytes, most: int | None = None) -> None:
        """Store a result, beside at `most` so many for this key. `condition` is any value that JSON can hold."""
        stem = self._stem(key)
        header = json.dumps(condition).encode()
        name = f"{stem}-{digest(header)}"
        with self._lock:
            write_sealed(self._folder / name, name, header + b"\n" + result)
            self._conditions.pop(name, None)
            self._names[stem] = [name, *(other for other in self._newest_first(stem) if other != name)]
            for old in self._names[stem][most:] if most else ():
                self._delete(old)

    def forget(self, key: str, condition: object) -> None:
        self._delete(f"{self._stem(key)}-{digest(json.dumps(condition).encode())}")

    def prune(self, limit: int) -> None:
        """Forget the results that were used longest ago, once there are more than `limit`."""
        keep_newest(self._folder, limit)

    def _stem(self, key: str) -> str:
        return digest(ascii((self._context, key)).encode())

    def _newest_first(self, stem: str) -> list[str]:
        times = {}
        for name in list(self._names.get(stem, ())):
            with suppress(OSError):
                times[name] = os.stat(os.path.join(self._folder, name)).st_mtime_ns
        return sorted(times, key=times.__getitem__, reverse=True)

    def _delete(self, name: str) -> None:
        with suppress(OSError):
            (self._folder / name).unlink()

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


def newest(entries: dict[str, T], limit: int) -> dict[str, T]:
    """Return the entries that were put in last, at most `limit` of them."""
    return entries if len(entries) <= limit else dict(list(entries.items())[-limit:])


@contextmanager
def cached_by_content(file: Path, context: str, parse: Callable[[bytes], T]) -> Iterator[Callable[[bytes], T]]:
    """Yield `parse` in a form that remembers its last 10,000 results in a file. They must be plain data."""
    stored = read_sealed(file, context)
    results: dict[str, bytes] = marshal.loads(stored) if stored else {}
    known = len(results)

    def parse_once(data: bytes) -> T:
        key = digest(data)
        results[key] = results.pop(key, b"") or marshal.dumps(cast(Any, parse(data)))
        result: T = marshal.loads(results[key])
        return result

    yield parse_once
    if len(results) > known:
        write_sealed(file, context, marshal.dumps(newest(results, 10_000)))
