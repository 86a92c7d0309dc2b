"""The ways in which code can look at the world, each reduced to a short text. The worker and its client share them."""

import errno
import hashlib
import os
import stat
from collections.abc import Callable, Iterable
from os import listdir  # these are bound before the recorder replaces the originals
from os import stat as facts_of

Reads = dict[str, dict[str, str]]  # kind of probe -> path or name -> what was seen
ABSENT = "absent"
ENVIRONMENT = ("variable", "environment", "child")  # the kinds whose subject is no path
WHOLE_CATALOG = "*"  # stands among the packages that an answer looked up, if it took them all
HIDDEN_FILE = "hidden.json"  # at the root of an export: the paths in `hidden`
hidden: set[str] = set()  # the ignored files of exports that no listing shows, though they are found by name

# What a worker's environment always holds. None is unset.
SEALED = {
    "FRAMEPORT_NO_CATALOG_UPDATE": "1",
    "FRAMEPORT_WINDOWS_DATA": "",
    "FRAMEPORT_CATALOG_URL": None,  # it fetches recipes even when updates are off
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",  # a rule that walks a set answers the same on every run
    "PYTHONIOENCODING": "utf-8",
    "PYTHONSAFEPATH": "1",
}


_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOSPC, errno.EAGAIN, errno.EIO, errno.EINTR)


def is_accident(raised: BaseException) -> bool:
    """Return whether an exception, or the one behind it, is the machine's doing: no memory, no file handles."""
    causes = (raised, raised.__cause__, raised.__context__)
    return any(isinstance(one, MemoryError) or (isinstance(one, OSError) and one.errno in _SHORTAGES) for one in causes)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def content(path: str) -> str:
    """Return a regular file's digest."""
    if not stat.S_ISREG(facts_of(path).st_mode):
        return ABSENT
    found = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(2**16):  # hashlib.file_digest clears a larger buffer for each small file
            found.update(chunk)
    return found.hexdigest()[:32]


def presence(path: str) -> str:
    """Return what a test such as `exists()` can learn. A modification time is not part of it."""
    facts = facts_of(path)
    return "folder" if stat.S_ISDIR(facts.st_mode) else f"{facts.st_size} bytes"


def listing(path: str) -> str:
    return _digest_all(name for name in _names(path) if not hidden or os.path.join(path, name) not in hidden)


def visible(path: str) -> str:
    """Return a digest of the names in a folder, without what editors and git leave there for a moment."""
    names = (name for name in _names(path) if not name.startswith((".", "#")))
    return _digest_all(name for name in names if not name.endswith(("~", ".lock")))


def stamp(path: str) -> str:
    """Return the size, times and inode of a file that is too large to read at each look."""
    facts = facts_of(path)
    return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns} {facts.st_ino}"


def modules(path: str) -> str:
    """Return a digest of the names in a folder that an import could find."""
    names = (name for name in _names(path) if not name.startswith("."))
    suffixes = (".py", ".pyc", ".so", ".pyd")
    return _digest_all(name for name in names if "." not in name or name.endswith(suffixes))


def packages(path: str) -> str:
    """Return a digest of what is installed in a folder. Even a reinstall writes a new `.dist-info`."""
    names = _names(path)
    dated = (".dist-info", ".egg-info", ".egg-link", ".pth", ".py")
    return _digest_all(f"{n} {facts_of(os.path.join(path, n)).st_mtime_ns}" if n.endswith(dated) else n for n in names)


def variable(name: str) -> str:
    """Return an environment variable's digest, since its value may be a secret."""
    return digest(os.fsencode(os.environ[name])) if name in os.environ else ABSENT


def environment(_: str) -> str:
    """Return a digest of all the variables, but for those that a shell changes from one command to the next."""
    return _digest_all(f"{name}={value}" for name, value in os.environ.items() if name not in ("_", "OLDPWD"))


def child(_: str) -> str:
    """Return nothing. This kind only marks that the code has started a process, whose reads cannot be seen."""
    return ""


def _names(path: str) -> list[str]:
    return [name for name in listdir(path) if name != "__pycache__"]


def _digest_all(names: Iterable[str]) -> str:
    return digest(os.fsencode("\0".join(sorted(names))))


_PROBES = (content, presence, listing, visible, stamp, modules, packages, variable, environment, child)
KINDS: dict[str, Callable[[str], str]] = {kind.__name__: kind for kind in _PROBES}


def probe(kind: str, subject: str) -> str:
    """Look at a path or a variable in one of the `KINDS` of way. What cannot be seen is `ABSENT`."""
    try:
        return KINDS[kind](subject)
    except (OSError, ValueError):
        return ABSENT
