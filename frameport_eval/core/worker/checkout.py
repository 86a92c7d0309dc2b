"""Reaching the checkout's code.

The process's arguments are a folder for what it remembers, and the user's own checkout.
"""

import inspect
import json
import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from .depfile import Depfile
from .shared import CHECKOUT_PLACEHOLDER, is_accident

Json = dict[str, Any]
MEMORY, WORK_TREE = sys.argv[1:]
HOME = os.environ["FRAMEPORT_HOME"]
LONGEST_TEXT = 2000


@dataclass
class _Places:
    root: str = ""  # of the checkout that this process runs, once it has been told
    source: str = ""


places = _Places()
depfile = Depfile(MEMORY, HOME)


class RefusedError(Exception):
    """The checkout cannot be evaluated, for a reason that needs no traceback."""


def enter_checkout(root: str) -> None:
    """Put a checkout's source first on the path."""
    places.root = root
    places.source = depfile.source = os.path.join(root, "src")
    # An editable install puts the work tree on the path, where a commit must find nothing.
    for index, folder in enumerate(sys.path):
        if os.path.join(folder, "").startswith(os.path.join(WORK_TREE, "")) and depfile.counts(
            folder
        ):
            sys.path[index] = os.path.normpath(
                os.path.join(root, os.path.relpath(folder, WORK_TREE))
            )
    sys.path.insert(0, places.source)


def load(_: None) -> None:
    """Import the engine and the patches, so that the time is not charged to the first game."""
    frameport("recommend.engine")
    patches()


def inside_checkout(file: str) -> bool:
    return file.startswith(places.source + os.sep)


def from_root(file: str) -> str:
    """Return a path of the checkout from its root. Any other stays as it is."""
    prefix = os.path.join(places.root, "")
    return file.removeprefix(prefix).replace(os.sep, "/") if file.startswith(prefix) else file


def without_paths(as_json: str) -> str:
    """Replace the paths that differ from side to side, in an answer's JSON."""
    for path, placeholder in _paths_in_json():
        if path in as_json:
            as_json = re.sub(rf"(?<![\w.-]){re.escape(path)}(?![\w-])", placeholder, as_json)
    return as_json


@cache
def _paths_in_json() -> list[tuple[str, str]]:
    paths = {HOME: "<home>", places.root: CHECKOUT_PLACEHOLDER, WORK_TREE: CHECKOUT_PLACEHOLDER}
    return [
        (json.dumps(spelling)[1:-1], placeholder)
        for path, placeholder in paths.items()
        for spelling in dict.fromkeys((path, path.replace(os.sep, "/")))
    ]


@cache
def frameport(name: str) -> Any:
    """Import one of FramePort's modules."""
    module = import_module(f"frameport.{name}")
    if not inside_checkout(module.__file__ or ""):
        raise RefusedError(f"frameport.{name} came from an installed copy, not from the checkout")
    return module


def optional_module(name: str) -> Any:
    """Import one of FramePort's modules, or return None if this revision has no such module."""
    try:
        return frameport(name)
    except ModuleNotFoundError as missing:
        if not f"frameport.{name}.".startswith(f"{missing.name}."):
            raise
        return None


def replace_everywhere(function: object, replacement: object) -> None:
    """Replace one of FramePort's functions in every module that has imported it."""
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith("frameport."):
            for name in [name for name, value in vars(module).items() if value is function]:
                setattr(module, name, replacement)


@cache
def patches() -> Json:
    """Return the registry, by id."""
    return {patch.id: patch for patch in frameport("patches.base").all_patches()}


def analysis_of(stored: Json) -> Any:
    return frameport("core.library").analysis_from_dict(stored)


@cache
def parameters(function: Callable[..., Any]) -> list[str]:
    """List the names that a function takes. Older revisions take fewer."""
    return list(inspect.signature(function).parameters)


def warnings_for(recipe: Any, analysis: Any) -> list[str]:
    """Return the engine's warnings for one of its own `Recipe` objects."""
    ask = frameport("recommend.engine").warnings
    warnings = ask(recipe, analysis) if len(parameters(ask)) > 1 else ask(recipe)
    return [text(warning) for warning in warnings]


def text(value: object) -> str:
    """Turn whatever the checkout's code gave into valid text of a bounded length."""
    whole = str(value or "")
    if len(whole) > LONGEST_TEXT:
        whole = whole[: LONGEST_TEXT - 3] + "..."
    return whole.encode("utf-8", "replace").decode()


def as_json(value: Any) -> Any:
    """Make a value fit for JSON. A recipe's are as YAML read them: some are dates, NaN or keys that are not text."""
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if value is None or (isinstance(value, int | float) and abs(value) < 2**63):
        return value
    return (
        (value if isinstance(value, str) else json.dumps(value, default=str))
        .encode("utf-8", "replace")
        .decode()
    )


def raise_if_accident(raised: BaseException) -> None:
    """Raise an exception again if it says nothing about the code, so that it is never taken for an answer."""
    if is_accident(raised):
        raise raised


def failure(raised: BaseException) -> Json:
    """Describe an exception as data, with the last line of the checkout that it passed through."""
    file = ""
    line = 0
    step = raised.__traceback__
    while step:
        if inside_checkout(step.tb_frame.f_code.co_filename):
            file = step.tb_frame.f_code.co_filename
            line = step.tb_lineno
        step = step.tb_next
    if isinstance(raised, SyntaxError) and raised.filename:
        file = raised.filename
        line = raised.lineno or 0
    missing = (raised.name or "") if isinstance(raised, ModuleNotFoundError) else ""
    message = (
        str(raised) if isinstance(raised, RefusedError) else f"{type(raised).__name__}: {raised}"
    )
    message = message.replace(os.path.join(places.root, ""), "")
    return {
        "message": text(json.loads(without_paths(json.dumps(message)))),
        "file": from_root(file),
        "line": line,
        "dependency": bool(missing) and missing.partition(".")[0] != "frameport",
        "transient": isinstance(raised, ImportError) or getattr(raised, "errno", None) is not None,
        "accident": is_accident(raised),
    }
