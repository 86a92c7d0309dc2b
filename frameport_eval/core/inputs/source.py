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
    """Yield each folder from `folder` down, with its files' paths. Links are followed, but to no folder twice."""
    entered = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        with suppress(OSError):
            facts = os.stat(parent)
            if (place := (facts.st_dev, facts.st_ino or parent)) not in entered:
                entered.add(place)
                folders[:] = sorted(name for name in folders if not is_litter(name))
                yield (
                    parent,
                    [
                        os.path.join(parent, name)
                        for name in sorted(names)
                        if hidden_files or not is_litter(name)
                    ],
                )
                continue
        folders.clear()


def require_checkout(checkout: Path, python: str) -> None:
    if not os.path.isdir(checkout / SOURCE):
        cause = f"not a FramePort checkout, since it has no {SOURCE} for the interpreter {python} to run"
        hint = (
            "name one with checkout=DIR (--checkout DIR), and another interpreter with python=PATH"
        )
        raise error("no-checkout", cause, hint, checkout)


def interpreter_digest(python: str, checkout: Path) -> str:
    """Return a digest of the interpreter itself. Its packages are among the files that a worker reports reading."""
    facts = [
        python.removeprefix(str(checkout)),
        os.path.expanduser("~"),
        *map(os.environ.get, _VARIABLES),
    ]
    with suppress(OSError):
        facts.append(str(os.stat(python).st_mtime_ns))
    facts.append(file_digest(Path(python).parent.parent / "pyvenv.cfg"))
    return digest(ascii(facts).encode())


@cache
def tool_digest() -> str:
    """Return a digest of this tool's code, and of the versions of its libraries, as they first were."""
    facts = [sys.version, *(file_digest(path) for _, paths in walk(PACKAGE) for path in paths)]
    for folder in (
        *site.getsitepackages(),
        *([site.getusersitepackages()] if site.ENABLE_USER_SITE else []),
    ):
        with suppress(OSError):
            facts += sorted(
                name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info"))
            )
    return digest(ascii(facts).encode())
