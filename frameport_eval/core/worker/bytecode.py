"""Caching bytecode and parsed YAML by content. Python trusts a .pyc whose source has the same size and second."""

import hashlib
import marshal
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from types import CodeType
from typing import Any

from .checkout import MEMORY, depfile
from .shared import digest


def _remembered(kind: str, key: bytes, compute: Callable[[], bytes]) -> bytes:
    """Return what `compute` gave before for this key, or call it if that file is gone or damaged."""
    file = os.path.join(MEMORY, kind, digest(key))
    with suppress(OSError), open(file, "rb") as stored:
        seal = stored.read(32)
        data = stored.read()
        if seal == hashlib.sha256(key + data).digest():
            return data
    data = compute()
    with suppress(OSError):
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(file, "wb") as new:
            new.write(hashlib.sha256(key + data).digest() + data)
    return data


def _relocated(code: CodeType, file: str) -> CodeType:
    """Give compiled code another file name, so that the work tree and every commit can share it."""
    constants = tuple(
        _relocated(one, file) if isinstance(one, CodeType) else one for one in code.co_consts
    )
    return code.replace(co_filename=file, co_consts=constants)


def compile_by_content() -> None:
    """Keep the bytecode of every module that is no library, and record the source that was compiled."""
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        path = os.path.abspath(loader.path)
        if not depfile.counts(path):
            return usual(loader, name)
        source = loader.get_data(loader.path)
        depfile.add_module(path, digest(source))
        key = MAGIC_NUMBER + bytes([sys.flags.optimize]) + source
        compiled = _remembered(
            "bytecode", key, lambda: marshal.dumps(loader.source_to_code(source, loader.path))
        )
        code: CodeType = marshal.loads(compiled)
        return code if code.co_filename == loader.path else _relocated(code, loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]


@cache
def remember_yaml() -> None:
    """Make `yaml.safe_load` remember each text, since FramePort parses with pure Python, at 2 ms a recipe."""
    with suppress(ImportError):
        import yaml

        usual = yaml.safe_load

        def safe_load(stream: Any) -> Any:
            if not isinstance(stream, str):
                return usual(stream)
            key = f"{sys.version} {yaml.__version__} {stream}".encode("utf-8", "surrogatepass")
            return pickle.loads(_remembered("yaml", key, lambda: pickle.dumps(usual(stream))))

        yaml.safe_load = safe_load
