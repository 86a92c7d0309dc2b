"""The code that an answer depends on: the checkout's source, its interpreter, and this tool."""

import os
import site
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from frameport_eval.core.errors import error
from frameport_eval.core.settings.project import PACKAGE, SOURCE
from frameport_eval.core.system.files import digest, file_digest
from frameport_eval.core.worker.shared import is_litter

# These choose which interpreter starts, or where it finds modules.
_VARIABLES = (
    "PYTHONPATH",
    "PYTHONHOME",
    "PYTHONUSERBASE",
    "PYTHONNOUSERSITE",
    "PYTHONOPTIMIZE",
    "PYENV_VERSION",
)


def walk(folder: Path, hidden_files: bool = False) -> Iterator[tuple[str, list[str]]]:
    """Yield each folder from `folder` down, with its files' paths.

    Links are followed, but no folder is entered twice.
    """
    entered = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        identity = _folder_identity(parent)
        if identity is None or identity in entered:
            folders.clear()
            continue
        entered.add(identity)
        folders[:] = sorted(name for name in folders if not is_litter(name))
        if not hidden_files:
            names = [name for name in names if not is_litter(name)]
        yield parent, [os.path.join(parent, name) for name in sorted(names)]


def _folder_identity(folder: str) -> tuple[int, int | str] | None:
    """Return a value that is the same for every path to a folder, or None if it cannot be seen."""
    try:
        status = os.stat(folder)
    except OSError:
        return None
    return status.st_dev, status.st_ino or folder  # some file systems have no file ids


def require_checkout(checkout: Path, python: str) -> None:
    """Raise unless the folder has FramePort's source."""
    if os.path.isdir(checkout / SOURCE):
        return
    cause = (
        f"not a FramePort checkout, since it has no {SOURCE} for the interpreter {python} to run"
    )
    hint = "name one with checkout=DIR (--checkout DIR), and another interpreter with python=PATH"
    raise error("no-checkout", cause, hint, checkout)


def interpreter_digest(python: str, checkout: Path) -> str:
    """Return a digest of the interpreter itself.

    Its packages are not in it: they are among the files that a worker reports reading.
    """
    parts: list[str | None] = [python.removeprefix(str(checkout)), os.path.expanduser("~")]
    parts += [os.environ.get(name) for name in _VARIABLES]
    with suppress(OSError):
        parts.append(str(os.stat(python).st_mtime_ns))
    parts.append(file_digest(Path(python).parent.parent / "pyvenv.cfg"))
    return digest(ascii(parts).encode())


@cache
def tool_digest() -> str:
    """Return a digest of this tool's code and its libraries' versions, taken once in a process."""
    parts: list[str | None] = [sys.version]
    for _, paths in walk(PACKAGE):
        parts += [file_digest(path) for path in paths]
    parts += _installed_distributions()
    return digest(ascii(parts).encode())


def _installed_distributions() -> list[str]:
    """Return the names of the installed libraries' metadata folders, which hold their versions."""
    folders = list(site.getsitepackages())
    if site.ENABLE_USER_SITE:
        folders.append(site.getusersitepackages())
    found = []
    for folder in folders:
        with suppress(OSError):
            names = os.listdir(folder)
            found += sorted(name for name in names if name.endswith((".dist-info", ".egg-info")))
    return found
