"""Notes everything outside the process that the checkout's code looks at, as it was when it looked.

Python's audit events tell of every file that is opened and every folder that is listed, by whatever function. There is
no event for `stat` or for the environment, so those are wrapped.
"""

import os
import site
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import FileFinder
from pathlib import PurePath
from typing import Any

from . import probes
from .entries import Entries, WatchedEntry

_SPAWNING = ("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn")
_CHANGING = ("os.mkdir", "os.rmdir", "os.remove", "os.chmod", "os.utime", "os.truncate")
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
        private = [*private, *filter(None, [sys.pycache_prefix])]
        self._standard = os.path.join(standard, "")
        self._libraries = tuple(os.path.join(folder, "") for folder in libraries)
        self._ignored = tuple(os.path.join(folder, "") for folder in (*libraries, *own, *private))
        self._certain = {("presence", str(parent)) for folder in private for parent in PurePath(folder).parents}
        self._written: set[str] = set()
        self._thread = threading.local()
        self._folders: dict[int, str] = {}  # by descriptor
        self.before_look: Callable[[str, str], None] | None = None  # is given the kind of look, and the path
        self._shows: Callable[[Any, Any], bool] | None = None
        self._apart: tuple[str, probes.Reads] | None = None

    def is_input(self, path: str) -> bool:
        """Return False for the interpreter's own files and its libraries', which are recorded as a whole."""
        return path.startswith(self._source) or not (path + os.sep).startswith(self._ignored)

    def note(self, kind: str, path: object, seen: str | None = None) -> None:
        """Record a look at a path. Only the first counts: a file that changes later makes the client start over."""
        if getattr(self._thread, "paused", False) or not isinstance(path, str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(path))
        reads = self._apart[1] if self._apart and (path + os.sep).startswith(self._apart[0]) else self.reads
        if path in reads[kind] or path in self._written or (kind, path) in self._certain or not self.is_input(path):
            return
        with self.paused():
            self.prepare(kind, path)
            reads[kind][path] = seen or probes.probe(kind, path)

    def note_write(self, path: object) -> None:
        """Record that the code writes a file, such as a log, which is no input from then on."""
        if isinstance(path, str | bytes | os.PathLike):
            path = os.path.abspath(os.fsdecode(path))
            self.prepare("write", path)
            self._written.add(path)
            for seen in self.reads.values():
                seen.pop(path, None)

    def prepare(self, kind: str, path: str) -> None:
        """For a past commit, have the client put a path in place."""
        if self.before_look:
            self.before_look(kind, path)

    @contextmanager
    def paused(self) -> Iterator[None]:
        was = getattr(self._thread, "paused", False)
        self._thread.paused = True
        try:
            yield
        finally:
            self._thread.paused = was

    @contextmanager
    def ignoring(self, *paths: str) -> Iterator[None]:
        """Record nothing below these paths meanwhile, since the client keeps track of them in another way."""
        usual = self._ignored
        self._ignored = (*usual, *(os.path.join(path, "") for path in paths))
        try:
            yield
        finally:
            self._ignored = usual

    @contextmanager
    def apart(self, folder: str) -> Iterator[probes.Reads]:
        """Yield a record of its own for all that is read in this folder meanwhile."""
        self._apart = os.path.join(folder, ""), {kind: {} for kind in probes.KINDS}
        try:
            yield self._apart[1]
        finally:
            self._apart = None

    @contextmanager
    def filtering(self, shows: Callable[[Any, Any], bool]) -> Iterator[None]:
        """Let listings show only the names for which `shows(folder, name)` holds, meanwhile."""
        self._shows = shows
        try:
            yield
        finally:
            self._shows = None

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Record the folders that an import searches. This is a finder on `sys.meta_path` that finds nothing."""
        folders = sys.path if path is None else path
        for folder in folders:
            self.note("modules", folder)

    def install(self) -> None:
        self._watch_events()
        self._watch_functions()
        self._watch_environment()
        sys.meta_path.insert(0, self)

    def _watch_events(self) -> None:
        handlers: dict[str, Callable[..., None]] = {
            "open": self._opening,
            "os.listdir": self._listing,
            "os.scandir": self._listing,
            "sqlite3.connect": self._connecting,
            "ctypes.dlopen": lambda library: self.note("content", library),
            "os.rename": self._renaming,
            "os.chdir": lambda folder: self.note("presence", folder),
            **dict.fromkeys(_CHANGING, self._changing),
            **dict.fromkeys(_SPAWNING, self._spawning),
        }

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:  # kept this short, since every call of id() is an event
                with suppress(TypeError, ValueError):  # the call itself says what is wrong with its arguments
                    handlers[event](*arguments)

        sys.addaudithook(hook)

    def _opening(self, path: object, _mode: str | None, flags: int) -> None:
        if flags & (os.O_WRONLY | os.O_CREAT):
            self.note_write(path)
        else:
            self.note("content", path)

    def _listing(self, folder: object) -> None:
        self.note("listing", self._folders.get(folder) if isinstance(folder, int) else folder or ".")

    def _connecting(self, database: Any) -> None:
        name = os.fsdecode(database)
        if name.startswith("file:"):
            from urllib.parse import urlsplit
            from urllib.request import url2pathname

            name = url2pathname(urlsplit(name).path)
        self.note("content", name)

    def _renaming(self, source: object, target: object, *_: object) -> None:
        self.note_write(source)
        self.note_write(target)

    def _changing(self, path: Any, *_: object) -> None:
        self.prepare("write", os.path.abspath(os.fsdecode(path)))

    def _spawning(self, *arguments: object) -> None:
        """Put the paths on a child's command line in place. Its own reads cannot be seen."""
        self.prepare("child", self._source)
        if self._is_called_by_checkout(through_libraries=True):
            self.reads["child"]["any"] = ""
        for argument in arguments[:3]:
            words = argument if isinstance(argument, list | tuple) else [argument]
            for word in words:
                if isinstance(word, str | os.PathLike) and os.path.isabs(word):
                    self.prepare("content", os.path.abspath(word))

    def _watch_functions(self) -> None:
        usual_open = os.open
        listdir = os.listdir
        scandir = os.scandir
        usual_search = FileFinder.find_spec

        def from_descriptor(path: Any, dir_fd: int | None) -> Any:
            return path if dir_fd is None else os.path.join(self._folders.get(dir_fd, ""), os.fsdecode(path))

        def open_descriptor(path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
            whole = from_descriptor(path, dir_fd)
            if dir_fd is not None:  # the audit event leaves the folder out
                self._opening(whole, None, flags)
            descriptor = usual_open(path, flags, mode, dir_fd=dir_fd)
            self._folders[descriptor] = os.path.abspath(os.fsdecode(whole))
            return descriptor

        def testing(path: Any = ".", *_: object, dir_fd: int | None = None, **__: object) -> None:
            self.note("presence", from_descriptor(path, dir_fd))

        def search(finder: FileFinder, name: str, *more: Any) -> Any:
            self.note("modules", finder.path)
            package = os.path.join(finder.path, name.rpartition(".")[2])
            if self.is_input(package) and probes.probe("presence", package) == "folder":
                self.note("presence", os.path.join(package, "__init__.py"))  # the import system tests that in C
            with self.paused():  # it lists the whole folder, but asks for one name
                return usual_search(finder, name, *more)

        def list_names(path: Any = ".") -> Any:
            return [name for name in listdir(path) if self._is_shown(path, name)]

        def list_entries(path: Any = ".") -> Any:
            with scandir(path) as entries:
                shown = [entry for entry in entries if self._is_shown(path, entry.name)]
            folder = self._folder_at(path)
            if self.is_input(folder):
                return Entries([WatchedEntry(entry, folder, self.note) for entry in shown])
            return Entries(shown)

        _replace(os, "open", open_descriptor)
        _replace(os, "listdir", list_names)
        _replace(os, "scandir", list_entries)
        for owner, names in ((os, ("stat", "lstat", "access", "readlink")), (os.path, _PATH_TESTS)):
            for name in names:
                _replace(owner, name, _calling(testing, getattr(owner, name)))
        _replace(FileFinder, "find_spec", search)

    def _folder_at(self, place: Any) -> str:
        """Return the path of a folder that is given by a path or by a descriptor."""
        return self._folders.get(place, "") if isinstance(place, int) else os.path.abspath(os.fsdecode(place or "."))

    def _is_shown(self, folder: Any, name: Any) -> bool:
        if probes.hidden and os.path.join(self._folder_at(folder), os.fsdecode(name)) in probes.hidden:
            return False
        return not self._shows or self._shows(folder, name)

    def _watch_environment(self) -> None:
        """Record the variables that the code reads. The client fills in the values, as a later run compares its own."""
        usual = type(os.environ)

        def read(environment: Any, name: Any) -> Any:
            if isinstance(name, str | bytes) and self._is_called_by_checkout():
                self.reads["variable"][os.fsdecode(name)] = ""
            return usual.__getitem__(environment, name)

        def walk(environment: Any) -> Any:
            if self._is_called_by_checkout():
                self.reads["environment"]["all"] = ""
            return usual.__iter__(environment)

        watched = type("Environment", (usual,), {"__getitem__": read, "__iter__": walk})
        os.environ.__class__ = watched
        if os.supports_bytes_environ:
            vars(os)["environb"].__class__ = watched

    def _is_called_by_checkout(self, through_libraries: bool = False) -> bool:
        """Return whether the checkout made this call, directly or through the standard library, but by no import."""
        frame: Any = sys._getframe(1)
        while frame:
            file = frame.f_code.co_filename
            if file.startswith("<frozen importlib") or (file.startswith(self._libraries) and not through_libraries):
                return False
            if not file.startswith(("<", self._standard, __file__, *self._libraries)):
                return self.is_input(file)
            frame = frame.f_back
        return False


def _replace(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    usual = getattr(owner, name)
    setattr(owner, name, wrapper)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if usual in supported:
            supported.add(wrapper)
    # Since Python 3.13, glob's classes keep these functions from the time of their import.
    for kind in getattr(sys.modules.get("glob"), "__dict__", {}).values():
        if isinstance(kind, type) and getattr(vars(kind).get(name), "__func__", None) is usual:
            setattr(kind, name, staticmethod(wrapper))


def _calling(before: Callable[..., None], usual: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        with suppress(TypeError, ValueError):  # the call itself says what is wrong with its arguments
            before(*args, **kwargs)
        return usual(*args, **kwargs)

    return wrapper
