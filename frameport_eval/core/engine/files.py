"""A checkout's files, as a depfile names them."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import InputChangedError
from frameport_eval.core.settings.project import SOURCE_MEGABYTES
from frameport_eval.core.system.files import digest, read_optional, shown


class CheckoutFiles(NamedTuple):
    """The work tree or a commit's checkout. A path in it counts from `root`, and any other is whole."""

    root: Path
    is_work_tree: bool
    whole_path_digest: Callable[[str], str]
    depend_on: Callable[[Iterable[str]], None]  # makes these paths inputs of the task

    def digest(self, path: str) -> str:
        return self.whole_path_digest(whole_path(self.root, path))

    def read(self, path: str) -> bytes:
        """Return a file's bytes, or none if it cannot be read."""
        data = read_optional(whole_path(self.root, path), SOURCE_MEGABYTES)
        if data is not None:
            self.require_unchanged({path: digest(data)})
        return data or b""

    def first_difference(self, depfile: Mapping[str, str]) -> str | None:
        """Return a path that a worker has read with another content than it has here."""
        return next((path for path, seen in depfile.items() if self.digest(path) != seen), None)

    def require_unchanged(self, depfile: Mapping[str, str]) -> None:
        """Start the run over if a file has changed under this checkout's own worker."""
        if path := self.first_difference(depfile):
            raise InputChangedError(shown(whole_path(self.root, path)))


def whole_path(root: Path, path: str) -> str:
    return path if os.path.isabs(path) else os.path.join(root, *path.split("/"))
