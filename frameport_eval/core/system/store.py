"""The store, which remembers results under the contents of their inputs."""

import marshal
import pickle
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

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
# Keep the records that were used last, up to a total size. Each counts 200 bytes beside its value.
_PRUNE = """
DELETE FROM results WHERE rowid IN (
    SELECT id FROM (
        SELECT rowid AS id, SUM(LENGTH(value) + 200) OVER (ORDER BY used DESC, rowid DESC) AS total
        FROM results
    ) WHERE total > ?
)
"""
_KEYS_AT_ONCE = 500
_MAX_DEPFILES = 12  # for one set of declared inputs


def key_of(*parts: Any) -> str:
    """Return a digest of some plain values."""
    # Later versions of marshal's format than 2 write equal values in different ways.
    return digest(marshal.dumps(parts, 2))


class _Record(NamedTuple):
    """One entry of the table."""

    key: str
    used: int  # the minute in which it was last read or written
    seal: int | None  # a checksum of the key and the value
    value: bytes  # pickled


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
        if not wanted:
            return {}
        records = self._transaction(lambda database: self._read(database, wanted))
        return {
            record.key: pickle.loads(record.value)
            for record in records
            if record.seal == _seal(record.key, record.value)
        }

    def put(self, values: Mapping[str, Any]) -> None:
        """Store these values by their keys."""
        records = []
        for key, value in values.items():
            pickled = pickle.dumps(value)
            records.append(_Record(key, self._minute, _seal(key, pickled), pickled))
        if records:
            statement = "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)"
            self._transaction(lambda database: database.executemany(statement, records))

    def remember(self, key_parts: Sequence[Any], compute: Callable[[], T]) -> T:
        """Return the value stored for these plain values, or else compute it and store it."""
        key = key_of(*key_parts)
        found: dict[str, T] = self.get([key])
        if key in found:
            return found[key]
        value = compute()
        self.put({key: value})
        return value

    def close(self) -> None:
        """Drop the values that were used longest ago if there are too many, and close the file."""
        if self._connection:
            self._transaction(_prune)
            self._disconnect()

    def _read(self, database: "Connection", keys: list[str]) -> list[_Record]:
        """Return the records of these keys, and mark them as used."""
        records: list[_Record] = []
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            batch = keys[start : start + _KEYS_AT_ONCE]
            marks = ",".join("?" * len(batch))
            selected = database.execute(f"SELECT * FROM results WHERE key IN ({marks})", batch)
            records += map(_Record._make, selected)
        updates = [(self._minute, record.key) for record in records if record.used != self._minute]
        database.executemany("UPDATE results SET used = ? WHERE key = ?", updates)
        return records

    def _transaction(self, work: Callable[["Connection"], T]) -> T:
        """Run `work` in a transaction. If the file is damaged, delete it and try once more."""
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
    """Return the checksum of a record. In a damaged file, its parts can have any type."""
    if not isinstance(value, bytes):
        return None
    return zlib.crc32(value, zlib.crc32(str(key).encode()))


def _prune(database: "Connection") -> None:
    """If the store is past its limit, keep only the half that was used last."""

    def pragma(name: str) -> int:
        return int(database.execute(f"PRAGMA {name}").fetchone()[0])

    used_pages = pragma("page_count") - pragma("freelist_count")
    limit = MEGABYTES * 2**20
    if used_pages * pragma("page_size") > limit:
        database.execute(_PRUNE, [limit // 2])


class Memo:
    """Results that depend on some declared inputs, and on the files that the work then reads.

    The store keeps the lists of files (depfiles) that have been read under these declared inputs.
    A result's key holds the digests of one such list, so it is found only while all those files
    are the same.
    """

    def __init__(
        self,
        store: Store,
        declared: str,
        path_digest: Callable[[str], str],
        depend_on: Callable[[Iterable[str]], None],
    ) -> None:
        """`declared` is a digest of the declared inputs.

        `depend_on` is told the paths behind each result that is found or stored.
        """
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
            stored = self._store.get(missing.values())
            if stored:
                self._depend_on(paths)
                found |= {name: stored[key] for name, key in missing.items() if key in stored}
        return found

    def put(self, files_read: Iterable[str], results: Mapping[str, Any]) -> None:
        """Store results by their keys. They hold while the `files_read` stay the same."""
        paths = tuple(sorted(files_read))
        self._depend_on(paths)
        if not results:
            return
        older_depfiles = [other for other in self._depfiles() if other != paths]
        prefix = self._prefix(paths)
        values = {prefix + key: result for key, result in results.items()}
        values[self._declared] = [paths, *older_depfiles][:_MAX_DEPFILES]
        self._store.put(values)

    def _depfiles(self) -> list[tuple[str, ...]]:
        """Return the lists of files that have been read, newest first."""
        stored = self._store.get([self._declared])
        return list(stored.get(self._declared, ()))

    def _prefix(self, paths: tuple[str, ...]) -> str:
        """Return the start of a result's key: a digest of the declared inputs and these files."""
        if paths not in self._prefixes:
            digests = [self._path_digest(path) for path in paths]
            self._prefixes[paths] = key_of(self._declared, paths, digests)
        return self._prefixes[paths]
