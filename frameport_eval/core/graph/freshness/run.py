"""One run's view of the files. Each file has one digest for the whole run."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from doit.dependency import FileChangedChecker

from frameport_eval.core.errors import EvalError, InputChangedError
from frameport_eval.core.system import interrupts
from frameport_eval.core.system.files import (
    UnreadableError,
    digest,
    read_limited,
    shown,
    stage,
    stamp,
    writing,
)
from frameport_eval.core.worker.shared import path_digest

_LARGE_BYTES = 2**20  # `watch` knows a larger file by its size and times, not by its content


class DeferringChecker(FileChangedChecker):  # type: ignore[misc]
    """doit's checker for `file_dep`, which leaves all comparing to `Unchanged`.

    `Unchanged` can say what has changed. doit's own checker would trust a modification time, and
    refuse an optional input that is missing.
    """

    def exists(self, file_path: str) -> bool:
        return True

    def info(self, file_path: str) -> None:
        return None

    def check_modified(self, file_path: str, file_stat: None, state: int) -> bool:
        return False

    def get_state(self, dep: str, current_state: int | None) -> int:
        return 1


class FileView:
    """The digest of each file that this run has looked at."""

    def __init__(self) -> None:
        self.digests: dict[str, str] = {}
        self.watched: dict[str, str] = {}  # the digests or stamps of what only `watch` looks at

    def digest(self, path: str) -> str:
        """Return the digest that the file had when this run first looked."""
        if path not in self.digests:
            self.digests[path] = path_digest(path)
        return self.digests[path]

    def read(self, path: str, megabytes: int, again: bool = False) -> bytes:
        """Read a file. Raise `InputChangedError` if it has changed since this run first looked.

        With `again`, the earlier look is forgotten.
        """
        if again:  # only for a file that no task has used yet
            self.digests.pop(path, None)
        try:
            data = read_limited(path, megabytes)
        except UnreadableError:
            self._require_digest(path, path_digest(path))
            raise
        self._require_digest(path, digest(data))
        return data

    def _require_digest(self, path: str, now: str) -> None:
        if self.digests.setdefault(path, now) != now:
            raise InputChangedError(shown(path))

    def watch(self, path: str) -> None:
        """Note the state of a file or folder whose change must start another run of `watch`."""
        if path not in self.watched:
            is_large = os.path.isfile(path) and os.path.getsize(path) > _LARGE_BYTES
            self.watched[path] = stamp(path) if is_large else path_digest(path)

    def forget_below(self, folder: Path) -> None:
        """Forget the files of a folder that this run has itself written anew."""
        for path in list(self.digests):
            if Path(path).is_relative_to(folder):
                del self.digests[path]

    def update(self, path: str, data: bytes) -> None:
        """Note that this run has itself given the file these bytes."""
        self.digests[path] = digest(data)


class HeldReports:
    """Holds reports back until the whole run has succeeded, and then replaces all the old ones."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder  # for the temporary files
        self._held: dict[Path, Path] = {}

    def hold(self, path: Path, data: bytes) -> None:
        """Write a report to a temporary file."""
        self._held[path] = stage(path, data, self._folder)

    def paths(self) -> list[Path]:
        return list(self._held)

    def location(self, path: Path) -> Path:
        """Return where this run's version of a file is."""
        return self._held.get(path, path)

    def publish(self) -> None:
        """Put all the reports in place, or none.

        One can fail alone: Windows cannot replace a file that another program holds open.
        """
        held = self._held
        self._held = {}
        moves: list[tuple[Path, Path]] = []

        def move(source: Path, target: Path) -> None:
            os.replace(source, target)
            moves.append((source, target))

        with interrupts.postponed():
            try:
                for path, temporary in held.items():
                    with writing(path):
                        if path.is_dir():
                            raise IsADirectoryError("it is a folder")
                        if os.path.lexists(path):
                            move(path, temporary.with_suffix(".old.tmp"))
                        move(temporary, path)
            except EvalError:
                _undo(moves)
                raise


def _undo(moves: list[tuple[Path, Path]]) -> None:
    for source, target in reversed(moves):
        with suppress(OSError):
            os.replace(target, source)


class Run:
    """What one run knows of its files and its tasks."""

    def __init__(self, folder: Path) -> None:
        self.files = FileView()
        self.reports = HeldReports(folder)
        self.done: dict[str, dict[str, Any]] = {}  # each up-to-date task -> its saved values
        self.reasons: dict[str, str] = {}  # the tasks that were found stale -> why
