"""Importing the checkout's code, and turning what it returns or raises into JSON.

The process has two arguments: a folder for its caches, and the user's own checkout.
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
from traceback import walk_tb
from typing import Any

from .depfile import Depfile
from .shared import CHECKOUT_PLACEHOLDER, is_accident

Json = dict[str, Any]
CACHE_FOLDER, WORK_TREE = sys.argv[1:]
HOME = os.environ["FRAMEPORT_HOME"]
LONGEST_TEXT = 2000
_NUMBER_LIMIT = 2**63  # the client saves answers with orjson, whose integers have 64 bits


@dataclass
class _Places:
    """Where the checkout that this process runs is. Both are empty until it has been told."""

    root: str = ""
    source: str = ""  # its `src`


places = _Places()
depfile = Depfile(CACHE_FOLDER, HOME)


class RefusedError(Exception):
    """The checkout cannot be evaluated, for a reason that needs no traceback."""


def enter_checkout(root: str) -> None:
    """Make `root` the checkout that this process runs, and that FramePort is imported from."""
    places.root = root
    places.source = depfile.source = os.path.join(root, "src")
    _redirect_work_tree_imports(root)
    sys.path.insert(0, places.source)


def _redirect_work_tree_imports(root: str) -> None:
    """Replace each of the work tree's folders on `sys.path` with the same folder below `root`.

    An editable install puts such folders there, and a commit must import nothing from them.
    """
    for index, folder in enumerate(sys.path):
        is_in_work_tree = os.path.join(folder, "").startswith(os.path.join(WORK_TREE, ""))
        holds_libraries = not depfile.would_list(folder)  # as in the work tree's `.venv`
        if is_in_work_tree and not holds_libraries:
            relative = os.path.relpath(folder, WORK_TREE)
            sys.path[index] = os.path.normpath(os.path.join(root, relative))


def load(_: None) -> None:
    """Import the engine and the patches, so that the time is not charged to the first game."""
    frameport("recommend.engine")
    patches()


def inside_checkout(file: str) -> bool:
    """Whether a file is in the checkout's `src`."""
    return file.startswith(places.source + os.sep)


def from_root(file: str) -> str:
    """Return a file's path relative to the checkout's root, or unchanged if it lies outside."""
    prefix = os.path.join(places.root, "")
    if not file.startswith(prefix):
        return file
    return file.removeprefix(prefix).replace(os.sep, "/")


def without_paths(json_text: str) -> str:
    """Put placeholders for the paths that differ from side to side, in an answer's JSON."""
    for path, placeholder in _placeholders():
        if path in json_text:
            # Not where it is only a part of a longer name.
            json_text = re.sub(rf"(?<![\w.-]){re.escape(path)}(?![\w-])", placeholder, json_text)
    return json_text


@cache
def _placeholders() -> list[tuple[str, str]]:
    """List the scratch home and the checkouts as JSON spells them, each with its placeholder."""
    paths = {HOME: "<home>", places.root: CHECKOUT_PLACEHOLDER, WORK_TREE: CHECKOUT_PLACEHOLDER}
    pairs = []
    for path, placeholder in paths.items():
        pairs.append((json.dumps(path)[1:-1], placeholder))
        if os.sep != "/":
            pairs.append((json.dumps(path.replace(os.sep, "/"))[1:-1], placeholder))
    return pairs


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
        is_itself_or_a_parent = f"frameport.{name}.".startswith(f"{missing.name}.")
        if not is_itself_or_a_parent:  # the module is there, and lacks something that it imports
            raise
        return None


def replace_everywhere(function: object, replacement: object) -> None:
    """Replace one of FramePort's functions in every module that has imported it."""
    for module_name, module in list(sys.modules.items()):
        if not module_name.startswith("frameport."):
            continue
        for name, value in list(vars(module).items()):
            if value is function:
                setattr(module, name, replacement)


@cache
def patches() -> Json:
    """Return all of FramePort's patch objects, by id."""
    return {patch.id: patch for patch in frameport("patches.base").all_patches()}


def field_patches() -> dict[str, str]:
    """Map each recipe key that switches a patch on, without naming it, to that patch."""
    return dict(getattr(frameport("recommend.catalog"), "FIELD_PATCHES", {}))


def is_for_game(patch: Any, analysis: Any) -> bool:
    """Whether a patch is for this game's platform. In older revisions, every patch is."""
    base = frameport("patches.base")
    return not hasattr(base, "for_game") or bool(base.for_game(patch, analysis))


def analysis_of(stored: Json) -> Any:
    """Make FramePort's own `Analysis` object from a stored one."""
    return frameport("core.library").analysis_from_dict(stored)


@cache
def parameters(function: Callable[..., Any]) -> list[str]:
    """List the names that a function takes. Older revisions take fewer."""
    return list(inspect.signature(function).parameters)


def warnings_for(recipe: Any, analysis: Any) -> list[str]:
    """Return the engine's warnings for one of its own `Recipe` objects."""
    get_warnings = frameport("recommend.engine").warnings
    takes_analysis = len(parameters(get_warnings)) > 1
    warnings = get_warnings(recipe, analysis) if takes_analysis else get_warnings(recipe)
    return [text(warning) for warning in warnings]


def text(value: object) -> str:
    """Turn whatever the checkout's code gave into valid text of a bounded length."""
    whole = str(value or "")
    if len(whole) > LONGEST_TEXT:
        whole = whole[: LONGEST_TEXT - 3] + "..."
    return _valid_utf8(whole)


def as_json(value: Any) -> Any:
    """Return a copy of a value in which all that JSON cannot hold has become text.

    A recipe's values are as YAML read them, so some are dates, NaN or keys that are not text.
    """
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if value is None:
        return None
    if isinstance(value, str):
        return _valid_utf8(value)
    if isinstance(value, int | float) and abs(value) < _NUMBER_LIMIT:  # which is false of NaN
        return value
    return json.dumps(value, default=str)  # such as a date, a set, NaN or a huge number


def _valid_utf8(string: str) -> str:
    """Put "?" for each half of a surrogate pair, which UTF-8 cannot hold."""
    return string.encode("utf-8", "replace").decode()


def raise_if_accident(raised: BaseException) -> None:
    """Raise an exception again if the machine is at fault, so that it is never an answer."""
    if is_accident(raised):
        raise raised


def failure(raised: BaseException) -> Json:
    """Describe an exception as the client's `Failure`.

    An `accident` is the machine's fault, such as a lack of memory, and says nothing of the code.
    A `transient` failure may well be the code's fault. But a failed import or system call can
    also go better with the same inputs, so the next run tries again.
    """
    file, line = _place_of(raised)
    is_failed_system_call = getattr(raised, "errno", None) is not None
    return {
        "message": _message_of(raised),
        "file": from_root(file),
        "line": line,
        "dependency": _is_missing_library(raised),
        "transient": isinstance(raised, ImportError) or is_failed_system_call,
        "accident": is_accident(raised),
    }


def _place_of(raised: BaseException) -> tuple[str, int]:
    """Return the last file and line of the checkout that an exception passed through."""
    if isinstance(raised, SyntaxError) and raised.filename:
        return raised.filename, raised.lineno or 0
    place = ("", 0)
    for frame, line in walk_tb(raised.__traceback__):
        if inside_checkout(frame.f_code.co_filename):
            place = (frame.f_code.co_filename, line)
    return place


def _message_of(raised: BaseException) -> str:
    """Return an exception's type and text, without the paths of this machine."""
    message = str(raised)
    if not isinstance(raised, RefusedError):
        message = f"{type(raised).__name__}: {message}"
    message = message.replace(os.path.join(places.root, ""), "")
    return text(json.loads(without_paths(json.dumps(message))))


def _is_missing_library(raised: BaseException) -> bool:
    if not isinstance(raised, ModuleNotFoundError) or not raised.name:
        return False
    return raised.name.partition(".")[0] != "frameport"
