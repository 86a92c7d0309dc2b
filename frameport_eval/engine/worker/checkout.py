"""How the checkout's files are loaded: never from stale bytecode, and never unnoticed."""

import builtins
import hashlib
import io
import marshal
import os
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from types import CodeType
from typing import Any

USED: dict[str, int | None] = {}


def inside_checkout(file: str) -> bool:
    return file.startswith(sys.argv[1] + os.sep)


def note_use(file: str) -> None:
    if file.startswith(os.path.dirname(sys.argv[1]) + os.sep) and file not in USED:
        USED[file] = os.stat(file).st_mtime_ns if os.path.exists(file) else None


def note_reads() -> None:
    """An audit hook would see more, but it is called for every id(), and so slows each deepcopy down."""
    usual = io.open

    def noting(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if isinstance(file, str | os.PathLike) and "r" in mode:
            note_use(os.path.abspath(os.fsdecode(file)))
        return usual(file, mode, *args, **kwargs)

    builtins.open = io.open = noting


def compile_by_content(folder: str) -> None:
    """Python trusts a .pyc whose source has the same size and second. For the checkout, trust only equal content."""
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if not inside_checkout(loader.path):
            return usual(loader, name)
        note_use(loader.path)
        source = loader.get_data(loader.path)
        if not folder:
            return loader.source_to_code(source, loader.path)
        key = MAGIC_NUMBER + bytes([sys.flags.optimize]) + os.fsencode(loader.path) + source
        file = Path(folder, name)
        with suppress(OSError):
            stored = file.read_bytes()
            if stored[:32] == hashlib.sha256(key + stored[32:]).digest():
                known: CodeType = marshal.loads(stored[32:])
                return known
        code = loader.source_to_code(source, loader.path)
        with suppress(OSError):
            compiled = marshal.dumps(code)
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(hashlib.sha256(key + compiled).digest() + compiled)
        return code

    SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]
