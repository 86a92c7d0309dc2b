"""How the checkout's loader and merge take one recipe."""

import types
import typing
from contextlib import suppress
from datetime import date
from functools import cache
from itertools import combinations
from typing import Any

from .builds import build
from .catalog import entry_of
from .checkout import (
    Json,
    analysis_of,
    as_json,
    field_patches,
    frameport,
    optional_module,
    patches,
    raise_if_accident,
    text,
    warnings_for,
)
from .releases import is_downloadable
from .shared import sent_bytes
from .sketches import ruled_out, rules_cached

_TYPE_NAMES = {
    str: "text",
    list: "a list",
    dict: "a mapping",
    bool: "true or false",
    float: "a number",
    int: "a number",
}


def declarations(_: None) -> Json:
    """Return what the patches declare of themselves, and which recipe keys switch one on."""
    choices = {}
    params = {}
    for name, patch in patches().items():
        choices[name] = [choice[0] for choice in getattr(patch, "CHOICES", ())]
        if declared := getattr(patch, "params", ()):
            params[name] = {parameter.key: _kind_and_range(parameter) for parameter in declared}
    return {"field_patches": field_patches(), "choices": choices, "params": params, **_controls()}


def _kind_and_range(parameter: Any) -> list[Any]:
    minimum = getattr(parameter, "minimum", None)
    maximum = getattr(parameter, "maximum", None)
    return [parameter.kind, minimum, maximum]


def _controls() -> Json:
    """Return what the app's own dialog offers for each adapter setting.

    `also_sound` has the values that are fine even if it does not offer them, such as the default.
    """
    sliders = {}
    offered = {}
    also_sound = {name: _default_values(patch) for name, patch in patches().items()}
    dialog = getattr(optional_module("patches.settings"), "UI", {})
    for setting, entry in dialog.items():
        name = f"adapter.{setting}"
        match entry.get("control"):
            case ["slider", low, high, *_]:
                sliders[name] = [low, high]
            case ["choice", choices, *_]:
                offered[name] = [choice[0] for choice in choices]
            case ["switch", *_]:
                offered[name] = [0, 1]
                also_sound.setdefault(name, []).append(2)  # a few switches have a third state
    return {
        "sliders": as_json(sliders),
        "offered": as_json(offered),
        "also_sound": as_json(also_sound),
    }


def _default_values(patch: Any) -> list[Any]:
    return [getattr(parameter, "default", None) for parameter in getattr(patch, "params", ())]


def trial(item: Json) -> Json:
    """Load and build one recipe, and return what becomes of it, for the client's `Trial`.

    The item has the `name` of the recipe's file, its `sketch`, and the patches that it has
    `listed`.
    """
    sketch = item["sketch"]
    entry = entry_of(sketch["package"])
    result: Json = {
        "skipped": entry is None,
        "crash": "",
        "mistyped": {},
        "filled": [],
        "patches": {},
        "conflicts": [],
        "required_by": {},
        "ruled_out": {},
        "lacks_alternate": False,
        "in_install": False,
        "downloadable": is_downloadable(item["name"]),
    }
    if entry is None:
        return result

    values = _values_of(entry)
    with rules_cached(sketch):
        built = build(sketch)
        result["crash"] = built["crash"]
        if built.get("crashed_while") == "installing":  # the merge still has its answers
            result["in_install"] = True
            built = build(sketch, merge_only=True)

    listed = [name for name in item["listed"] if name in patches()]
    required_by = _unlisted_requirements(listed)
    has_alternate = built["alt"] or values.get("alt_overport")
    return result | {
        "mistyped": _mistyped(values),
        "filled": [key for key, value in values.items() if value],
        "patches": _patches_with_parameters(values, built),
        "conflicts": _conflicts([*required_by, *listed], sketch),
        "required_by": required_by,
        "ruled_out": ruled_out(item),
        "lacks_alternate": built["use_alt"] and not has_alternate,
    }


def yaml_failure(data: str) -> Json | None:
    """Return why the checkout's own PyYAML cannot read a file, or None if it can.

    FramePort's loader skips such a file without saying why.
    """
    import yaml

    try:
        yaml.safe_load(sent_bytes(data).decode())
    except Exception as raised:
        raise_if_accident(raised)
        cause = getattr(raised, "problem", "")
        if not cause:
            cause = f"{type(raised).__name__}: {raised}"
        mark = getattr(raised, "problem_mark", None)
        return {"cause": text(cause), "line": mark.line + 1 if mark else None}
    return None


def _values_of(entry: Any) -> Json:
    """Return the fields of a loaded recipe, warnings_apart from those that are None."""
    values = {key: getattr(entry, key, None) for key in _field_types()}
    return {key: value for key, value in values.items() if value is not None}


def _patches_with_parameters(values: Json, built: Json) -> Json:
    """Map each patch that gets parameters from the recipe's own `values` to those parameters."""
    found: Json = {}
    adapter = values.get("adapter")
    if isinstance(adapter, dict):
        for setting, value in adapter.items():
            found[f"adapter.{setting}"] = {"value": as_json(value)}
    switched_on = {patch for key, patch in field_patches().items() if values.get(key)}
    for name, params in built["patches"].items():
        if name in switched_on:
            found[name] = params
    return found


def _unlisted_requirements(listed: list[str]) -> dict[str, str]:
    """Map each patch that is required but not listed to a listed one that requires it."""
    required_by = {}
    for name in listed:
        for required in getattr(patches()[name], "requires", ()):
            if required not in listed:
                required_by[required] = name
    return required_by


def _conflicts(names: list[str], sketch: Json) -> list[list[str]]:
    """Return each pair of patches that gets a warning only together, with that warning."""
    is_pc_game = bool(sketch["extra"])  # a sketch has only a PC game's `kind` there
    package = "rift.pair" if is_pc_game else "quest.pair"
    known = [name for name in names if name in patches()]
    conflicts = []
    for first, second in combinations(known, 2):
        warnings_apart = {*_warnings(package, first), *_warnings(package, second)}
        new = [
            warning
            for warning in _warnings(package, first, second)
            if warning not in warnings_apart
        ]
        if new:
            conflicts.append([first, second, new[0]])
    return conflicts


@cache
def _warnings(package: str, *names: str) -> list[str]:
    """Return the engine's warnings for a build of just these patches."""
    try:
        recipe = frameport("core.models").Recipe(package, patches={name: {} for name in names})
        return warnings_for(recipe, analysis_of({"package": package}))
    except Exception as raised:  # the trial itself reports an engine that raises
        raise_if_accident(raised)
        return []


def _mistyped(values: Json) -> dict[str, list[str]]:
    """Map each key whose value has the wrong type to that value, and to what it should be."""
    mistyped = {}
    for key, value in values.items():
        allowed = _field_types()[key]
        if allowed and not _has_type(value, allowed):
            mistyped[key] = [text(repr(value))[:40], _TYPE_NAMES[allowed[0]]]
    return mistyped


def _has_type(value: object, allowed: tuple[type, ...]) -> bool:
    """Whether a value has one of these types. Numbers and booleans mix; a date is text."""
    if isinstance(value, allowed):
        return True
    if isinstance(value, int | float):
        return any(number in allowed for number in (bool, int, float))
    return isinstance(value, date) and str in allowed


@cache
def _field_types() -> dict[str, tuple[type, ...]]:
    """Map each field of FramePort's `CatalogEntry` to the types that it may hold."""
    entry_class = getattr(frameport("recommend.catalog"), "CatalogEntry", None)
    hints = {}
    with suppress(NameError, TypeError):
        hints = typing.get_type_hints(entry_class)
    fields = getattr(entry_class, "__dataclass_fields__", ())
    return {key: _types_in(hints.get(key)) for key in fields}


def _types_in(hint: Any) -> tuple[type, ...]:
    """Return the types that an annotation allows beside None, or () if we cannot check them."""
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    options = typing.get_args(hint) if is_union else (hint,)
    allowed = []
    for option in options:
        if option is types.NoneType:
            continue
        plain_type = typing.get_origin(option) or option  # `list` for `list[str]`
        if plain_type not in _TYPE_NAMES:
            return ()
        allowed.append(plain_type)
    return tuple(allowed)
