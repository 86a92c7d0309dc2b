"""How the checkout's loader and merge take one recipe."""

import types
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from datetime import date
from functools import cache
from itertools import combinations
from typing import Any

from . import checkout
from .builds import build
from .catalog import entry_of, state
from .checkout import (
    Json,
    analysis_of,
    as_json,
    frameport,
    patches,
    raise_if_accident,
    text,
    warnings_for,
)
from .releases import is_downloadable
from .sketches import ruled_out

_TYPE_NAMES = {str: "text", list: "a list", dict: "a mapping", bool: "true or false"}
_TYPE_NAMES |= dict.fromkeys((float, int), "a number")


def declarations(_: None) -> Json:
    """Return what the patches declare of themselves, and which recipe keys switch one on."""
    params = {name: getattr(patch, "params", ()) for name, patch in patches().items()}
    return {
        "field_patches": dict(getattr(frameport("recommend.catalog"), "FIELD_PATCHES", {})),
        "choices": {
            name: [pair[0] for pair in getattr(patch, "CHOICES", ())]
            for name, patch in patches().items()
        },
        "params": {
            name: {
                p.key: [p.kind, getattr(p, "minimum", None), getattr(p, "maximum", None)]
                for p in declared
            }
            for name, declared in params.items()
            if declared
        },
        **_controls(),
    }


def _controls() -> Json:
    """Return what the app's own dialog offers for each adapter setting."""
    sliders = {}
    offered = {}
    also = {
        name: [getattr(one, "default", None) for one in getattr(p, "params", ())]
        for name, p in patches().items()
    }
    for setting, entry in getattr(checkout.optional_module("patches.settings"), "UI", {}).items():
        match entry.get("control"):
            case ["slider", low, high, *_]:
                sliders[f"adapter.{setting}"] = [low, high]
            case ["choice", choices, *_]:
                offered[f"adapter.{setting}"] = [choice[0] for choice in choices]
            case ["switch", *_]:
                offered[f"adapter.{setting}"] = [0, 1]
                also.setdefault(f"adapter.{setting}", []).append(
                    2
                )  # a few switches have a third state
    return {"sliders": as_json(sliders), "offered": as_json(offered), "also_sound": as_json(also)}


def trial(item: Json) -> Json:
    """Return what becomes of the recipe in the file `name`, on its `sketch`. It has `listed` some patches."""
    catalog = frameport("recommend.catalog")
    sketch = item["sketch"]
    entry = entry_of(sketch["package"])
    found: Json = {
        "skipped": entry is None,
        "crash": "",
        "mistyped": {},
        "filled": [],
        "patches": {},
        "conflicts": [],
    }
    found |= {"required_by": {}, "ruled_out": {}, "lacks_alternate": False, "in_install": False}
    found["downloadable"] = is_downloadable(item["name"])
    if entry is None:
        return found
    attributes = {key: getattr(entry, key, None) for key in _types()}
    values = {key: held for key, held in attributes.items() if held is not None}
    with _rules_asked_once(repr({**sketch, "package": sketch["package"].startswith("rift.")})):
        whole = build(sketch)
        found["in_install"] = whole.get("crashed_while") == "installing"
        built = build(sketch, merge_only=True) if found["in_install"] else whole
    adapter = values.get("adapter")
    own = {patch for key, patch in getattr(catalog, "FIELD_PATCHES", {}).items() if values.get(key)}
    settings = (
        {f"adapter.{key}": {"value": held} for key, held in adapter.items()}
        if isinstance(adapter, dict)
        else {}
    )
    expected = {key: _expected_if_mistyped(key, held) for key, held in values.items()}
    listed = [name for name in item["listed"] if name in patches()]
    pairs = ((other, name) for name in listed for other in getattr(patches()[name], "requires", ()))
    required_by = {other: name for other, name in pairs if other not in listed}
    return found | {
        "conflicts": _conflicts([*required_by, *listed], sketch),
        "required_by": required_by,
        "ruled_out": ruled_out(item),
        "lacks_alternate": built["use_alt"] and not built["alt"] and not values.get("alt_overport"),
        "crash": whole["crash"],
        "mistyped": {
            key: [text(repr(values[key]))[:40], wanted]
            for key, wanted in expected.items()
            if wanted
        },
        "filled": [key for key, held in values.items() if held],
        "patches": as_json(settings)
        | {name: params for name, params in built["patches"].items() if name in own},
    }


def _conflicts(names: list[str], sketch: Json) -> list[list[str]]:
    """Return the pairs that the engine warns of together, though of neither alone, each with that warning."""
    package = "rift.pair" if sketch["extra"] else "quest.pair"
    found = []
    for one, other in combinations([name for name in names if name in patches()], 2):
        alone = {*_warnings(package, one), *_warnings(package, other)}
        together = [warning for warning in _warnings(package, one, other) if warning not in alone]
        if together:
            found.append([one, other, together[0]])
    return found


@cache
def _warnings(package: str, *names: str) -> list[str]:
    """Return the engine's warnings for a build of just these patches."""
    try:
        recipe = frameport("core.models").Recipe(package, patches={name: {} for name in names})
        return warnings_for(recipe, analysis_of({"package": package}))
    except Exception as raised:  # the trial itself reports an engine that raises
        raise_if_accident(raised)
        return []


@contextmanager
def _rules_asked_once(facts: str) -> Iterator[None]:
    """Meanwhile, ask each rule only once for all sketches with these `facts`: the recipe is on trial, not 200 rules."""
    for attributes, rules in _remembering_rules(facts):
        attributes.update(rules)
    try:
        yield
    finally:
        for attributes, rules in _remembering_rules(facts):
            for name in rules:
                del attributes[name]


@cache
def _remembering_rules(facts: str) -> list[tuple[Any, Json]]:
    """Return each patch's own attributes, and the stand-ins for its rule's methods on sketches with these facts."""

    def remembering(method: Callable[[Any], Any]) -> Callable[[Any], Any]:
        answers: list[Any] = []

        def ask(analysis: Any) -> Any:
            if not answers:
                noted = state.lookups
                answer = method(analysis)
                if state.lookups > noted:  # it rests on a recipe, and not on the facts alone
                    return answer
                answers.append(answer)
            return deepcopy(answers[0]) if getattr(answers[0], "params", None) else answers[0]

        return ask

    return [
        (
            vars(patch),
            {
                n: remembering(getattr(patch, n))
                for n in ("detect", "applies")
                if n not in vars(patch)
            },
        )
        for patch in patches().values()
        if hasattr(patch, "__dict__")
    ]


def yaml_failure(data: str) -> Json | None:
    """Return why the checkout's own PyYAML cannot read a file, if it cannot. The loader keeps that to itself."""
    import yaml

    try:
        yaml.safe_load(data.encode("latin-1").decode())
    except Exception as raised:
        raise_if_accident(raised)
        mark = getattr(raised, "problem_mark", None)
        cause = getattr(raised, "problem", "") or f"{type(raised).__name__}: {raised}"
        return {"cause": text(cause), "line": mark and mark.line + 1}
    return None


@cache
def _types() -> dict[str, tuple[type, ...]]:
    """Map each key of `CatalogEntry` to the types that it may hold, or to none where its annotation is no help."""
    entry_class = getattr(frameport("recommend.catalog"), "CatalogEntry", None)
    hints: dict[str, Any] = dict.fromkeys(getattr(entry_class, "__dataclass_fields__", ()))
    with suppress(NameError, TypeError):
        hints |= {
            key: hint for key, hint in typing.get_type_hints(entry_class).items() if key in hints
        }
    found = {}
    for key, hint in hints.items():
        options = (
            typing.get_args(hint)
            if typing.get_origin(hint) in (typing.Union, types.UnionType)
            else (hint,)
        )
        kinds = tuple(
            typing.get_origin(option) or option for option in options if option is not type(None)
        )
        found[key] = kinds if all(kind in _TYPE_NAMES for kind in kinds) else ()
    return found


def _expected_if_mistyped(key: str, held: Any) -> str:
    """Return what the key should hold, if it does not. A number and a switch are alike, and a date may be text."""
    kinds = _types()[key]
    is_number = isinstance(held, int | float) and bool({bool, int, float} & {*kinds})
    fits = (
        not kinds
        or isinstance(held, kinds)
        or is_number
        or (str in kinds and isinstance(held, date))
    )
    return "" if fits else _TYPE_NAMES[kinds[0]]
