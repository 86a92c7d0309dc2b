"""One run's view of the files. Each has one digest for the whole run, so what is recorded is what was used."""

from ..system.files import UnreadableError, digest, file_digest, read_limited, shown

ABSENT = "absent"  # the digest of a file that is missing or cannot be read


class InputChangedError(Exception):
    """An input changed while the run was using it, so the run starts over."""


class FileView:
    def __init__(self) -> None:
        self.digests: dict[str, str] = {}

    def digest(self, path: str) -> str:
        """The digest that the file had when this run first looked."""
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
