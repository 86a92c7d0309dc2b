"""The conversation with the client.

Each line on standard input is a request: {"do": "module.function", "items": [...], "root": ...}.
Each item gets one line back, so the client knows which game a hang or a crash belongs to. That
line is {"error": ...}, or {"ok": answer, "other_recipes": bool}. The flag says whether the code has
ever read a recipe of another game than the one it was asked about.
"""

import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, BinaryIO

from . import catalog
from .bytecode import compile_by_content
from .checkout import depfile, enter_checkout, failure, places, without_paths
from .shared import package_of

# An analysis may hold NaN, but nothing in a report may.
_JOBS_THAT_MAY_GIVE_NAN = ("dumps.analyse", "rules.trace")
# These are prefixes. Other jobs' answers must not say where the checkout is.
_JOBS_THAT_GIVE_REAL_PATHS = ("dumps.", "serve.")
_PRELOADED_MODULES = ("rules", "builds", "lint", "dumps", "releases", "sketches", "code")


def reads(_: None) -> dict[str, str]:
    """Return the files that the checkout's code has read so far."""
    return depfile.entries(places.root)


def libraries(_: None) -> list[str]:
    """List the loaded modules that are not the checkout's, in the order of their import."""
    found = []
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and not depfile.would_list(file):
            found.append(name)
    return found


def preload(names: list[str]) -> None:
    """Import libraries ahead of time, before there is a checkout."""
    for name in names:
        if name.partition(".")[0] != "frameport":
            with suppress(Exception):
                import_module(name)
    for name in _PRELOADED_MODULES:
        _own_module(name)


def _own_module(name: str) -> ModuleType:
    """Import a module of this package, and keep its bytecode: not every installer compiles it."""
    sys.dont_write_bytecode = False
    try:
        return import_module(f".{name}", __package__)
    finally:
        sys.dont_write_bytecode = True


def _reply(job_name: str, job: Callable[[Any], Any], item: Any) -> str:
    """Do a job on one item, and return the line of JSON that holds its answer or its failure."""
    catalog.state.own_package = package_of(item)  # any other recipe counts as another game's
    try:
        answer = json.dumps(job(item), allow_nan=job_name in _JOBS_THAT_MAY_GIVE_NAN)
    except BaseException as raised:  # a rule that calls sys.exit() is a rule that raised
        return json.dumps({"error": failure(raised)})
    if not job_name.startswith(_JOBS_THAT_GIVE_REAL_PATHS):
        answer = without_paths(answer)
    other_recipes = json.dumps(catalog.state.reads_other_recipes)
    return f'{{"ok": {answer}, "other_recipes": {other_recipes}}}'


def _private_streams() -> tuple[BinaryIO, BinaryIO]:
    """Return the streams of requests and of replies, moved out of the rules' way.

    Rules may print or read. From now on they print to standard error, and read nothing.
    """
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def main() -> None:
    """Answer requests until the client closes standard input."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the client decides what Ctrl-C means
    requests, replies = _private_streams()
    depfile.start()
    compile_by_content()

    for request in map(json.loads, requests):
        if request["root"] and not places.root:
            enter_checkout(request["root"])
        module, _, function = request["do"].partition(".")
        job = getattr(_own_module(module), function)
        for item in request["items"]:
            line = _reply(request["do"], job, item)
            try:
                sys.stderr.flush()
                replies.write(line.encode() + b"\n")
                replies.flush()
            except OSError:  # the client is gone
                os._exit(0)
    os._exit(0)
