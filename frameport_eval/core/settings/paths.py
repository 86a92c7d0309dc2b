"""One spelling for each file and folder, so that comparing paths compares what they lead to."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path


def real_path(path: str | Path) -> Path:
    """Return the absolute path with no links, and with each name as its folder lists it.

    macOS opens `frameport` by the name `FramePort` too, and `os.path.realpath` keeps either.
    """
    typed = Path(os.path.realpath(path))
    real = Path(typed.anchor)
    for name in typed.parts[1:]:
        real /= _listed_name(real, name)
    return real


def _listed_name(folder: Path, name: str) -> str:
    """Return the name of the entry that `name` opens, or `name` itself if that is not known."""
    with suppress(OSError):
        opened = os.lstat(folder / name)
        entries = os.listdir(folder)
        if name in entries:
            return name
        for entry in entries:
            # The names are compared too, since `samestat` alone would match a hard link.
            is_alike = _folded(entry) == _folded(name)
            if is_alike and os.path.samestat(opened, os.lstat(folder / entry)):
                return entry
    return name


def _folded(name: str) -> str:
    """Return the name without the differences that macOS ignores: case and Unicode form."""
    return unicodedata.normalize("NFD", name).casefold()
