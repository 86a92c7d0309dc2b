"""What the registry says of each patch's code."""

import inspect
import json
from typing import Any

from .checkout import Json, as_json, from_root, inside_checkout, patches, text

_TEXTS = ("title", "description", "summary", "not_applicable_reason")


def describe(_: None) -> Json:
    texts: set[object] = set()
    for patch in patches().values():
        texts.update(text(getattr(patch, name, "")) for name in _TEXTS)
        texts.update(text(getattr(one, "help", "")) for one in getattr(patch, "params", None) or ())
    return {
        "patches": {name: _description(patch) for name, patch in patches().items()},
        "texts": sorted(
            one for one in map(str, texts) if " " in one
        ),  # a single word may be a key too
    }


def _description(patch: Any) -> Json:
    classes = []
    for one in type(patch).__mro__:
        file = getattr(inspect.getmodule(one), "__file__", None) or ""
        if inside_checkout(file):
            classes.append([from_root(file), one.__qualname__])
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
