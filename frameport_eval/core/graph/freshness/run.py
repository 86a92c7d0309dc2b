"""One run's view of the files, and doit's checker for it. Each file has one digest for the whole run."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from doit.dependency import FileChangedChecker

from frameport_eval.core.errors import EvalError
from frameport_eval.core.system import interrupts
from frameport_eval.core.system.files import UnreadableError, digest, file_digest, read_limited, shown, stage, writing


class ContentChecker(FileChangedChecker):  # type: ignore[misc]
    """Compares files by digest, as the task saw them and not as they are afterwards. It trusts no modification time.

    A missing file is a state like any other: some inputs are optional, and the task explains the rest.
    """

    def exists(self, file_path: str) -> bool:
        return Run.current.files.digest(file_path) != ABSENT

    def info(self, file_path: str) -> str:
        return Run.current.files.digest(file_path)

    def check_modified(self, file_path: str, file_stat: str, state: str) -> bool:
        return file_stat != state

    def get_state(self, dep: str, current_state: str | None) -> str:
        return self.info(dep)


ABSENT = "absent"  # the digest of a file that is missing or cannot be read


class InputChangedError(Exception):
    """An input changed while the run was using it, so the run starts over."""


class FileView:
    def __init__(self) -> None:
        self.digests: dict[str, str] = {}

    def digest(self, path: str) -> str:
        """Return the digest that the file had when this run first looked."""
        if path not in self.digests:
            self.digests[path] = file_digest(path) or ABSENT
        return self.digests[path]

    def read(self, path: str, megabytes: int, again: bool = False) -> bytes:
        """Read the bytes that have that digest. Raises `InputChangedError` if the file has changed since."""
        if again:  # only for a file that no task has used yet
            self.digests.pop(path, None)
        try:
            data = read_limited(path, megabytes)
        except UnreadableError:
            self._require_digest(path, file_digest(path) or ABSENT)
            raise
        self._require_digest(path, digest(data))
        return data

    def _require_digest(self, path: str, now: str) -> None:
        if self.digests.setdefault(path, now) != now:
            raise InputChangedError(shown(path))

    def update(self, path: str, data: bytes) -> None:
        """Note that this run has itself given the file these bytes."""
        self.digests[path] = digest(data)


class HeldReports:
    """Holds reports back until the whole run has succeeded. They then replace the old ones together."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder  # for the temporary files
        self._held: dict[Path, Path] = {}

    def hold(self, path: Path, data: bytes) -> None:
        self._held[path] = stage(path, data, self._folder)

    def paths(self) -> list[Path]:
        return list(self._held)

    def location(self, path: Path) -> Path:
        """Return where this run's version of a file is."""
        return self._held.get(path, path)

    def publish(self) -> None:
        """Put all the reports in place, or none: Windows cannot replace one that another program holds open."""
        held = self._held
        self._held = {}
        moves: list[tuple[Path, Path]] = []
        with interrupts.postponed():
            try:
                for path, temporary in held.items():
                    with writing(path):
                        if path.is_dir():
                            raise IsADirectoryError("it is a folder")
                        if os.path.lexists(path):
                            backup = temporary.with_suffix(".old.tmp")
                            os.replace(path, backup)
                            moves.append((path, backup))
                        os.replace(temporary, path)
                        moves.append((temporary, path))
            except EvalError:
                for source, target in reversed(moves):
                    with suppress(OSError):
                        os.replace(target, source)
                raise


class Run:
    current: ClassVar["Run"]  # doit creates its checker with no arguments

    def __init__(self, folder: Path) -> None:
        self.files = FileView()
        self.reports = HeldReports(folder)
        self.done: dict[str, dict[str, Any]] = {}  # the tasks that are known to be current -> their values
        self.reasons: dict[str, str] = {}  # the tasks that were found stale -> why
        Run.current = self
