"""The store, which remembers results under the contents of their inputs."""

import marshal
import pickle
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .files import digest, writing

if TYPE_CHECKING:
    from sqlite3 import Connection

T = TypeVar("T")

MEGABYTES = 128  # past this, the store keeps the half that was used last

_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA journal_mode = PERSIST;
CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, used INTEGER, seal INTEGER, value BLOB);
"""
_PRUNE = """
DELETE FROM results WHERE rowid IN (
    SELECT id FROM (
        SELECT rowid AS id, SUM(LENGTH(value) + 200) OVER (ORDER BY used DESC, rowid DESC) AS total
        FROM results
    ) WHERE total > ?
)
"""
_KEYS_AT_ONCE = 500
_DEPFILES = 12  # that are kept for one set of declared inputs


def key_of(*parts: Any) -> str:
    """Return a digest of some plain values."""
    return digest(marshal.dumps(parts, 2))  # later versions write equal values in different ways


class Store:
    """Values by key, in one SQLite file. What is damaged counts as absent. Threads may share it."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._minute = int(time.time() // 60)  # reading a value again within it writes nothing

    def get(self, keys: Iterable[str]) -> dict[str, Any]:
        """Return the values of those keys that have one."""
        wanted = list(keys)

        def read(database: "Connection") -> list[tuple[Any, ...]]:
            rows: list[tuple[Any, ...]] = []
            for start in range(0, len(wanted), _KEYS_AT_ONCE):
                some = wanted[start : start + _KEYS_AT_ONCE]
                marks = ",".join("?" * len(some))
                rows += database.execute(f"SELECT * FROM results WHERE key IN ({marks})", some)
            old = [(self._minute, key) for key, used, _, _ in rows if used != self._minute]
            database.executemany("UPDATE results SET used = ? WHERE key = ?", old)
            return rows

        rows = self._transaction(read) if wanted else []
        return {
            key: pickle.loads(value) for key, _, seal, value in rows if seal == _seal(key, value)
        }

    def put(self, values: Mapping[str, Any]) -> None:
        pickled = {key: pickle.dumps(value) for key, value in values.items()}
        rows = [(key, self._minute, _seal(key, data), data) for key, data in pickled.items()]
        statement = "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)"
        if rows:
            self._transaction(lambda database: database.executemany(statement, rows))

    def remember(self, parts: Sequence[Any], compute: Callable[[], T]) -> T:
        """Return what `compute` gave before for these plain values, or call it."""
        key = key_of(*parts)
        found: dict[str, T] = self.get([key])
        if not found:
            found = {key: compute()}
            self.put(found)
        return found[key]

    def close(self) -> None:
        if self._connection:
            self._transaction(_prune)
            self._disconnect()

    def _transaction(self, work: Callable[["Connection"], T]) -> T:
        """Run `work` in a transaction. If the file turns out to be damaged, it is begun anew."""
        import sqlite3

        with self._lock, writing(self._file):
            try:
                with self._connect() as database:
                    return work(database)
            except sqlite3.Error:
                self._disconnect()
                for suffix in ("", "-journal"):
                    Path(f"{self._file}{suffix}").unlink(missing_ok=True)
            try:
                with self._connect() as database:
                    return work(database)
            except sqlite3.Error as failure:
                raise OSError(str(failure)) from None

    def _connect(self) -> "Connection":
        import sqlite3

        if not self._connection:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._file, check_same_thread=False)
            self._connection.executescript(_SCHEMA)
        return self._connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


def _seal(key: object, value: object) -> int | None:
    return zlib.crc32(value, zlib.crc32(str(key).encode())) if isinstance(value, bytes) else None


def _prune(database: "Connection") -> None:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    if (pages - free) * size > MEGABYTES * 2**20:
        database.execute(_PRUNE, [MEGABYTES * 2**20 // 2])


class Memo:
    """Results that depend on some declared inputs, and on the files that the work then reads.

    The store keeps the lists of files that have been read under these declared inputs. A result's
    key holds the digests of one such list, so it is found only while all those files are the same.
    """

    def __init__(
        self,
        store: Store,
        declared: str,
        path_digest: Callable[[str], str],
        depend_on: Callable[[Iterable[str]], None],
    ) -> None:
        """`depend_on` is told the paths behind each result that is found or stored."""
        self._store = store
        self._declared = declared
        self._path_digest = path_digest
        self._depend_on = depend_on
        self._prefixes: dict[tuple[str, ...], str] = {}

    def get(self, keys: Mapping[str, str]) -> dict[str, Any]:
        """Return the results that still hold, by name, given a key for each name."""
        found: dict[str, Any] = {}
        for paths in self._depfiles():
            prefix = self._prefix(paths)
            missing = {name: prefix + key for name, key in keys.items() if name not in found}
            if stored := self._store.get(missing.values()):
                self._depend_on(paths)
                found |= {name: stored[key] for name, key in missing.items() if key in stored}
        return found

    def put(self, files_read: Iterable[str], results: Mapping[str, Any]) -> None:
        """Store results by their keys."""
        paths = tuple(sorted(files_read))
        self._depend_on(paths)
        if results:
            others = [other for other in self._depfiles() if other != paths]
            rows = {self._prefix(paths) + key: result for key, result in results.items()}
            self._store.put({**rows, self._declared: [paths, *others][:_DEPFILES]})

    def _depfiles(self) -> list[tuple[str, ...]]:
        return list(self._store.get([self._declared]).get(self._declared, ()))

    def _prefix(self, paths: tuple[str, ...]) -> str:
        if paths not in self._prefixes:
            digests = [self._path_digest(path) for path in paths]
            self._prefixes[paths] = key_of(self._declared, paths, digests)
        return self._prefixes[paths]
