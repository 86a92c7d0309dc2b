"""A checkout's files, as a depfile names them.

A depfile maps each path that a worker has read to the digest that it had then.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import InputChangedError
from frameport_eval.core.settings.project import SOURCE_MEGABYTES
from frameport_eval.core.system.files import digest, read_optional, shown


class CheckoutFiles(NamedTuple):
    """The files of the work tree, or of a commit's checkout.

    A path in the checkout is relative to `root`, with forward slashes. Any other is absolute.
    """

    root: Path
    is_work_tree: bool
    absolute_path_digest: Callable[[str], str]
    depend_on: Callable[[Iterable[str]], None]  # makes these paths inputs of the task

    def digest(self, path: str) -> str:
        """Return the digest that a file has for this run."""
        return self.absolute_path_digest(absolute_path(self.root, path))

    def read(self, path: str) -> bytes:
        """Return a file's bytes, which are empty if it cannot be read."""
        data = read_optional(absolute_path(self.root, path), SOURCE_MEGABYTES)
        if data is None:
            return b""
        self.require_unchanged({path: digest(data)})
        return data

    def first_difference(self, depfile: Mapping[str, str]) -> str | None:
        """Return a path that a worker has read with another content than it has here."""
        for path, digest_read in depfile.items():
            if self.digest(path) != digest_read:
                return path
        return None

    def require_unchanged(self, depfile: Mapping[str, str]) -> None:
        """Raise `InputChangedError`, which starts the run over, if a file's digest differs now."""
        if path := self.first_difference(depfile):
            raise InputChangedError(shown(absolute_path(self.root, path)))


def absolute_path(root: Path, path: str) -> str:
    """Return where a depfile's path is, for the checkout at `root`."""
    return path if os.path.isabs(path) else os.path.join(root, *path.split("/"))
