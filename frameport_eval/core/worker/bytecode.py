"""Caching bytecode and parsed YAML by content.

Python's own cache would not do: it trusts a .pyc whose source has the same size and second.
"""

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

from .checkout import CACHE_FOLDER, depfile
from .shared import digest

_SEAL_BYTES = 32  # a cached file starts with the SHA-256 of its key and its data


def _cached(kind: str, key: bytes, compute: Callable[[], bytes]) -> bytes:
    """Return the cached bytes for this key. Call `compute` if they are absent or damaged."""
    file = os.path.join(CACHE_FOLDER, kind, digest(key))
    with suppress(OSError), open(file, "rb") as stored:
        seal = stored.read(_SEAL_BYTES)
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
    """Give compiled code another file name, so that every checkout can share it."""
    constants = []
    for constant in code.co_consts:
        if isinstance(constant, CodeType):  # a function or a class
            constant = _relocated(constant, file)
        constants.append(constant)
    return code.replace(co_filename=file, co_consts=tuple(constants))


def compile_by_content() -> None:
    """From now on, cache the bytecode of every module but libraries, and add it to the depfile."""
    original_get_code = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        path = os.path.abspath(loader.path)
        if not depfile.would_list(path):
            return original_get_code(loader, name)
        source = loader.get_data(loader.path)
        depfile.add_module(path, digest(source))

        def compile_source() -> bytes:
            return marshal.dumps(loader.source_to_code(source, loader.path))

        key = MAGIC_NUMBER + bytes([sys.flags.optimize]) + source
        code: CodeType = marshal.loads(_cached("bytecode", key, compile_source))
        return code if code.co_filename == loader.path else _relocated(code, loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]


@cache
def cache_yaml() -> None:
    """From now on, cache what `yaml.safe_load` makes of each text.

    FramePort parses with pure Python, which takes 2 ms a recipe.
    """
    try:
        import yaml
    except ImportError:
        return
    original_load = yaml.safe_load

    def safe_load(stream: Any) -> Any:
        if not isinstance(stream, str):
            return original_load(stream)
        key = f"{sys.version} {yaml.__version__} {stream}".encode("utf-8", "surrogatepass")
        pickled = _cached("yaml", key, lambda: pickle.dumps(original_load(stream)))
        return pickle.loads(pickled)

    yaml.safe_load = safe_load
