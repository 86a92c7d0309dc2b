"""One run's view of the files, and doit's checker for it. Each file has one digest for the whole run."""

from pathlib import Path
from typing import Any, ClassVar

from doit.dependency import FileChangedChecker

from frameport_eval.core.system.files import UnreadableError, digest, file_digest, read_limited, shown

from .reports import HeldReports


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

    def read(self, path: str, megabytes: int) -> bytes:
        """Read the bytes that have that digest. Raises `InputChangedError` if the file has changed since."""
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

    def forget(self, path: str) -> None:
        """Look again next time. Only for a file that no task has used yet."""
        self.digests.pop(path, None)


class Run:
    current: ClassVar["Run"]  # doit creates its checker with no arguments

    def __init__(self, folder: Path) -> None:
        self.files = FileView()
        self.reports = HeldReports(folder)
        self.done: dict[str, dict[str, Any]] = {}  # the tasks that are known to be current -> their values
        self.reasons: dict[str, str] = {}  # the tasks that were found stale -> why
        Run.current = self
