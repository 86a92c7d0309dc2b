"""What the registry says of each patch's code."""

import inspect
import json
from typing import Any

from .checkout import Json, as_json, from_root, inside_checkout, patches, text
from .shared import PROSE_ATTRIBUTES


def describe(_: None) -> Json:
    """Return a description of each patch, and all the prose that the patches show to players."""
    prose = set()
    for patch in patches().values():
        for name in PROSE_ATTRIBUTES:
            prose.add(text(getattr(patch, name, "")))
        for parameter in getattr(patch, "params", None) or ():
            prose.add(text(getattr(parameter, "help", "")))
    return {
        "patches": {name: _description(patch) for name, patch in patches().items()},
        # A single word is left out, since the code may also use it as a key.
        "texts": sorted(words for words in prose if " " in words),
    }


def _description(patch: Any) -> Json:
    """Return where a patch's classes are, what its own attributes hold, and its revisions."""
    classes = []
    for base in type(patch).__mro__:
        file = getattr(inspect.getmodule(base), "__file__", None)
        if file and inside_checkout(file):
            classes.append([from_root(file), base.__qualname__])
    values = getattr(patch, "__dict__", {}) if classes else {}
    return {
        "classes": classes,
        "values": {name: _as_json_text(value) for name, value in values.items()},
        "has_action": patch.category != "adapter",
        "revision": as_json(getattr(patch, "revision", 1)),
        "pins": as_json(dict(getattr(patch, "package_revisions", None) or {})),
    }


def _as_json_text(value: object) -> str | None:
    try:
        return json.dumps(value, sort_keys=True)
    except (TypeError, ValueError):
        return None
