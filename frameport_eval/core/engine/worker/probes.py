"""The ways in which code can look at the world, each reduced to a short text. The worker and its client share them."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable
from os import listdir  # these are bound before the recorder replaces the originals
from os import stat as facts_of

Reads = dict[str, dict[str, str]]  # kind of probe -> path or name -> what was seen
ABSENT = "absent"
ENVIRONMENT = ("variable", "environment")  # the kinds whose subject is no path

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


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def content(path: str) -> str:
    """Return a regular file's digest."""
    if not stat.S_ISREG(facts_of(path).st_mode):
        return ABSENT
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def presence(path: str) -> str:
    """Return what a test such as `exists()` can learn. A modification time is not part of it."""
    facts = facts_of(path)
    return "folder" if stat.S_ISDIR(facts.st_mode) else f"{facts.st_size} bytes"


def listing(path: str) -> str:
    return _digest_all(_names(path))


def visible(path: str) -> str:
    """Return a digest of the names in a folder, without what editors and git leave there for a moment."""
    return _digest_all(
        name for name in _names(path) if not name.startswith((".", "#")) and not name.endswith(("~", ".lock"))
    )


def stamp(path: str) -> str:
    """Return the size, times and inode of a file that is too large to read at each look."""
    facts = facts_of(path)
    return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns} {facts.st_ino}"


def modules(path: str) -> str:
    """Return a digest of the names in a folder that an import could find."""
    names = ((name, *name.partition(".")) for name in _names(path))
    return _digest_all(
        n for n, stem, dot, _ in names if stem and (not dot or n.endswith((".py", ".pyc", ".so", ".pyd")))
    )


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


def _names(path: str) -> list[str]:
    return [name for name in listdir(path) if name != "__pycache__"]


def _digest_all(names: Iterable[str]) -> str:
    return digest(os.fsencode("\0".join(sorted(names))))


KINDS: dict[str, Callable[[str], str]] = {
    kind.__name__: kind
    for kind in (content, presence, listing, visible, stamp, modules, packages, variable, environment)
}


def probe(kind: str, subject: str) -> str:
    """Look at a path or a variable in one of the `KINDS` of way. What cannot be seen is `ABSENT`."""
    try:
        return KINDS[kind](subject)
    except (OSError, ValueError):
        return ABSENT
