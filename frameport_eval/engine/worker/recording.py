"""Notes everything outside the process that the checkout's code looks at, as it was when it looked.

It wraps the functions that do the looking. An audit hook would miss `stat`, and it is called for every `id()`,
which slows each deepcopy down.
"""

import builtins
import io
import os
import site
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import FileFinder
from typing import Any

from . import probes

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_PATH_TESTS = ("exists", "lexists", "isfile", "isdir")  # written in C on Windows, and so not seen through os.stat


class Recorder:
    def __init__(self, source: str, private: Sequence[str]) -> None:
        """`source` is the checkout's `src`. Nothing below the `private` folders is an input."""
        self.reads: probes.Reads = {kind: {} for kind in probes.KINDS}
        self._source = os.path.join(source, "")
        libraries = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
        self.reads["packages"] = {folder: probes.probe("packages", folder) for folder in libraries}
        standard = os.path.dirname(os.__file__)
        own = (standard, os.path.join(sys.base_prefix, "DLLs"), os.path.dirname(__file__), "/dev", "/proc", "/sys")
        self._ignored = tuple(os.path.join(folder, "") for folder in (*libraries, *own, *private))
        self._written: set[str] = set()
        self._paused = False
        self._shows: Callable[[Any, Any], bool] | None = None

    def is_input(self, path: str) -> bool:
        """False for the interpreter's own files and its libraries', which are recorded as a whole."""
        return path.startswith(self._source) or not (path + os.sep).startswith(self._ignored)

    def note(self, kind: str, path: object, seen: str | None = None) -> None:
        """Only the first look counts: a file that changes later makes the client start over."""
        if self._paused or not isinstance(path, str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(path))
        if path not in self.reads[kind] and path not in self._written and self.is_input(path):
            self.reads[kind][path] = seen or probes.probe(kind, path)

    def note_write(self, path: object) -> None:
        """A file that the code writes, such as a log, is no input from then on."""
        if isinstance(path, str | bytes | os.PathLike):
            self._written.add(path := os.path.abspath(os.fsdecode(path)))
            for seen in self.reads.values():
                seen.pop(path, None)

    @contextmanager
    def paused(self) -> Iterator[None]:
        was, self._paused = self._paused, True
        try:
            yield
        finally:
            self._paused = was

    @contextmanager
    def ignoring(self, *paths: str) -> Iterator[None]:
        """For files that the client keeps track of in another way."""
        usual, self._ignored = self._ignored, (*self._ignored, *(os.path.join(path, "") for path in paths))
        try:
            yield
        finally:
            self._ignored = usual

    @contextmanager
    def filtering(self, shows: Callable[[Any, Any], bool]) -> Iterator[None]:
        """Meanwhile, a folder's listing has only the names for which `shows(folder, name)` holds."""
        self._shows = shows
        try:
            yield
        finally:
            self._shows = None

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """As a finder on `sys.meta_path`, which finds nothing: a new file could change what an import does."""
        for folder in sys.path if path is None else path:
            self.note("modules", folder)

    def install(self) -> None:
        def opening(file: object = None, mode: str = "r", *_: object, **__: object) -> None:
            self.note("content", file) if "r" in mode else self.note_write(file)

        def opening_descriptor(path: object = None, flags: int = 0, *_: object, **more: object) -> None:
            if more.get("dir_fd") is None:
                self.note_write(path) if flags & _WRITING else self.note("content", path)

        def looking(kind: str) -> Callable[..., None]:
            return lambda path=".", *_, **more: self.note(kind, path) if more.get("dir_fd") is None else None

        listdir, scandir = _calling(looking("listing"), os.listdir), _calling(looking("listing"), os.scandir)

        def list_names(path: Any = ".") -> Any:
            return [name for name in listdir(path) if not self._shows or self._shows(path, name)]

        def list_entries(path: Any = ".") -> Any:
            if not (shows := self._shows):
                return scandir(path)
            with scandir(path) as entries:
                return _Entries([entry for entry in entries if shows(path, entry.name)])

        _replace(os, "listdir", list_names)
        _replace(os, "scandir", list_entries)
        _replace(os, "open", _calling(opening_descriptor, os.open))
        for owner in (builtins, io):
            _replace(owner, "open", _calling(opening, owner.open))
        for owner, names in ((os, ("stat", "lstat", "access")), (os.path, _PATH_TESTS)):
            for name in names:
                _replace(owner, name, _calling(looking("presence"), getattr(owner, name)))
        finding = _calling(lambda finder, *_: self.note("modules", finder.path), FileFinder.find_spec)
        _replace(FileFinder, "find_spec", finding)  # for code that searches a folder without importing
        self._watch_environment()
        sys.meta_path.insert(0, self)

    def _watch_environment(self) -> None:
        """Only the checkout's own reads count. Libraries ask for many variables that change no answer."""
        usual = type(os.environ).__getitem__

        def read(environment: Any, name: str) -> Any:
            frame: Any = sys._getframe(1)
            while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc"):
                frame = frame.f_back
            ours = name in probes.SEALED or name == "FRAMEPORT_HOME" or name in self.reads["variable"]
            file = frame.f_code.co_filename
            if isinstance(name, str) and not ours and os.path.isabs(file) and self.is_input(file):
                self.reads["variable"][name] = probes.probe("variable", name)
            return usual(environment, name)

        os.environ.__class__ = type("Environment", (type(os.environ),), {"__getitem__": read})


class _Entries:
    """Stands in for the iterator of `os.scandir`."""

    def __init__(self, entries: list[Any]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> "_Entries":
        return self

    def __next__(self) -> Any:
        return next(self._entries)

    def close(self, *_: object) -> None:
        self._entries = iter([])

    __enter__, __exit__ = __iter__, close


def _replace(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    usual = getattr(owner, name)
    setattr(owner, name, wrapper)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if usual in supported:
            supported.add(wrapper)
    # Since Python 3.13, glob's classes keep these functions from the time of their import.
    for kind in vars(sys.modules["glob"]).values() if "glob" in sys.modules else ():
        if isinstance(kind, type) and getattr(vars(kind).get(name), "__func__", None) is usual:
            setattr(kind, name, staticmethod(wrapper))


def _calling(before: Callable[..., None], usual: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        with suppress(TypeError, ValueError):  # the call itself says what is wrong with its arguments
            before(*args, **kwargs)
        return usual(*args, **kwargs)

    return wrapper
