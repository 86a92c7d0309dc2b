"""The code that a suggestion depends on: the checkout's source, its interpreter's packages, and this tool."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import error
from ..files import digest, file_digest, stamp, strerror
from ..settings import GAMES, PACKAGE, SOURCE

# All of src/ is on the engine's path, and FramePort keeps data for its rules in catalog/, beside the recipes.
ROOTS = ("src", "catalog")


class Source(NamedTuple):
    digests: dict[str, str]  # by path
    stamps: list[str]  # these also show an edit that has been undone since


def is_source(path: str) -> bool:
    """For a path as git spells it."""
    return not path.startswith(f"{GAMES}/") and not any(map(_is_litter, path.split("/")))


def _is_litter(name: str) -> bool:
    return name == "__pycache__" or name.startswith((".", "#")) or name.endswith("~")


def _walk(folder: Path, skip: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(
            name for name in folders if not _is_litter(name) and os.path.join(parent, name) != str(skip)
        )
        yield from (os.path.join(parent, name) for name in sorted(names) if not _is_litter(name))


def source_paths(checkout: Path) -> list[str]:
    return [path for root in ROOTS for path in _walk(checkout / root, skip=checkout / GAMES)]


def require_checkout(checkout: Path, python: str) -> None:
    if not os.path.isdir(checkout / SOURCE):
        cause = f"not a FramePort checkout, since it has no {SOURCE} for the interpreter {python} to run"
        raise error(
            cause, "name one with checkout=DIR (--checkout DIR), and another interpreter with python=PATH", checkout
        )


def read_source(checkout: Path) -> Source:
    source = Source({}, [])
    for path in source_paths(checkout):
        try:
            source.stamps.append(stamp(path))
            with open(path, "rb", buffering=0) as file:
                source.digests[path] = digest(file.read())
        except FileNotFoundError:
            continue  # a dangling link, or an editor's temporary file
        except OSError as failure:
            raise error(f"cannot read the source ({strerror(failure)})", "check its permissions", path) from None
    return source


def interpreter_digest(python: str) -> str:
    """Changes with the interpreter or a package installed for it. Starting it to ask would take too long."""
    facts = [python, os.environ.get("PYTHONPATH", "")]
    with suppress(OSError):
        facts.append(str(os.stat(python).st_mtime_ns))
    for prefix in dict.fromkeys(Path(python).parents[:2]):
        for pattern in ("lib/python*/site-packages", "Lib/site-packages", "lib/python*/dist-packages"):
            for folder in sorted(prefix.glob(pattern)):
                with suppress(OSError):
                    facts += sorted(name for name in os.listdir(folder) if not _is_litter(name))
    return digest(os.fsencode("\n".join(facts)))


def tool_digest() -> str:
    files = [file_digest(path) or "" for path in _walk(PACKAGE, skip=PACKAGE / "example" / "games")]
    return digest(" ".join([*files, sys.version, interpreter_digest(sys.executable)]).encode())
