"""The files that the checkout's code has opened for reading, like a compiler's depfile."""

import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .shared import path_digest

_OPENING_EVENTS = {"open", "sqlite3.connect", "ctypes.dlopen"}  # the last two open a file from C


class Depfile:
    """Lists each file that this process reads, with its digest."""

    def __init__(self, *private: str) -> None:
        """Nothing below the `private` folders is listed."""
        libraries = site.getsitepackages()
        if site.ENABLE_USER_SITE:
            libraries.append(site.getusersitepackages())
        interpreter = (os.path.dirname(os.__file__), os.path.join(sys.base_prefix, "DLLs"))
        unlisted = [*libraries, *interpreter, *private, os.path.dirname(__file__)]
        unlisted += ["/dev", "/proc", "/sys"]
        if sys.pycache_prefix:
            unlisted.append(sys.pycache_prefix)
        self._unlisted_folders = tuple(os.path.join(folder, "") for folder in unlisted)
        self._written: set[str] = set()
        self._module_digests: dict[str, str] = {}
        self._libraries = [os.path.join(folder, "") for folder in libraries]
        # A folder of libraries is listed as a whole, in place of its files.
        self._digests = {folder: path_digest(folder) for folder in self._libraries}
        self.source = ""  # the checkout's `src`, whose files are always listed

    def would_list(self, path: str) -> bool:
        """Whether a file at this path would be listed if it were read.

        Those of the interpreter, of installed libraries and of the worker itself would not.
        """
        if self.source and path.startswith(self.source + os.sep):
            return True
        return not (path + os.sep).startswith(self._unlisted_folders)

    def start(self) -> None:
        """From now on, note every file that is opened."""

        # Python calls this for every `id()`, and a plain function four times as fast as a method.
        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _OPENING_EVENTS:
                is_write = event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_CREAT))
                self._opened(arguments[0], is_write)

        sys.addaudithook(audit)

    def add_module(self, path: str, digest: str) -> None:
        """List a module by the text that was compiled, whatever has been saved since."""
        self._module_digests[path] = digest

    def entries(self, root: str) -> dict[str, str]:
        """Return each file's digest as it was read. The checkout's are relative to its `root`."""
        prefix = os.path.join(root, "")
        found = {}
        for path, digest in (self._digests | self._module_digests).items():
            if path.startswith(prefix) and path not in self._libraries:
                found[path.removeprefix(prefix).replace(os.sep, "/")] = digest
            else:
                found[path] = digest
        return found

    @contextmanager
    def ignoring(self, folder: str) -> Iterator[None]:
        """Inside this block, list nothing below a folder that the client keeps track of."""
        previous = self._unlisted_folders
        self._unlisted_folders = (*previous, os.path.join(folder, ""))
        try:
            yield
        finally:
            self._unlisted_folders = previous

    def _opened(self, file: object, is_write: bool) -> None:
        """List a file at its first read, unless this process writes it too."""
        if not isinstance(file, str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(file))
        if is_write:  # a log, for example, is no input
            self._written.add(path)
            self._digests.pop(path, None)
        elif path not in self._digests and path not in self._written and self.would_list(path):
            self._digests[path] = ""  # or the open() that takes its digest would recurse
            self._digests[path] = path_digest(path)
