"""How the checkout's loader and merge take one recipe. `builds.use_catalog` has chosen the catalog."""

import types
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from datetime import date
from functools import cache
from typing import Any

from .builds import as_json, build
from .checkout import Json, failure, frameport, patches, text

_TYPE_NAMES = {
    str: "text",
    list: "a list",
    dict: "a mapping",
    bool: "true or false",
    float: "a number",
    int: "a number",
}


def declarations(_: None) -> Json:
    """What the patches declare of themselves, and which recipe keys switch one on."""
    params = {name: getattr(patch, "params", ()) for name, patch in patches().items()}
    return {
        "field_patches": dict(getattr(frameport("recommend.catalog"), "FIELD_PATCHES", {})),
        "conflicts": {name: list(getattr(patch, "conflicts", ())) for name, patch in patches().items()},
        "requires": {name: list(getattr(patch, "requires", ())) for name, patch in patches().items()},
        "choices": {name: [pair[0] for pair in getattr(patch, "CHOICES", ())] for name, patch in patches().items()},
        "params": {
            name: {p.key: [p.kind, getattr(p, "minimum", None), getattr(p, "maximum", None)] for p in declared}
            for name, declared in params.items()
            if declared
        },
    }


def loaded(_: None) -> list[str]:
    """The packages that the loader has found."""
    found = frameport("recommend.catalog").load()
    return [text(package) for package in found] if isinstance(found, dict) else []


def trial(blank: Json) -> Json:
    """What becomes of the recipe for this blank analysis."""
    catalog = frameport("recommend.catalog")
    entry = catalog.lookup(blank["package"])
    if entry is None:
        return {"skipped": True, "crash": "", "mistyped": {}, "filled": [], "patches": {}}
    attributes = {key: getattr(entry, key, None) for key in _types()}
    values = {key: held for key, held in attributes.items() if held is not None}
    with _rules_asked_once("extra" in blank):
        built = build(blank)
        adapter = values.get("adapter")
    own = {patch for key, patch in getattr(catalog, "FIELD_PATCHES", {}).items() if values.get(key)}
    settings = {f"adapter.{key}": {"value": held} for key, held in adapter.items()} if isinstance(adapter, dict) else {}
    expected = {key: _expected_if_mistyped(key, held) for key, held in values.items()}
    return {
        "skipped": False,
        "crash": built["crash"],
        "mistyped": {key: [text(repr(values[key]))[:40], wanted] for key, wanted in expected.items() if wanted},
        "filled": [key for key, held in values.items() if held],
        "patches": as_json(settings) | {name: params for name, params in built["patches"].items() if name in own},
    }


@contextmanager
def _rules_asked_once(pc: bool) -> Iterator[None]:
    """Blank analyses differ only in their names, and it is the recipe that is on trial, not 200 rules."""
    for attributes, rules in _remembering_rules(pc):
        attributes.update(rules)
    try:
        yield
    finally:
        for attributes, rules in _remembering_rules(pc):
            for name in rules:
                del attributes[name]


@cache
def _remembering_rules(pc: bool) -> list[tuple[Json, Json]]:
    """Each patch's own attributes, and the stand-ins for its rule's methods on one platform."""

    def remembering(method: Callable[[Any], Any]) -> Callable[[Any], Any]:
        answers: list[Any] = []

        def ask(analysis: Any) -> Any:
            if not answers:
                answers.append(method(analysis))
            return deepcopy(answers[0]) if getattr(answers[0], "params", None) else answers[0]

        return ask

    return [
        (
            patch.__dict__,
            {name: remembering(getattr(patch, name)) for name in ("detect", "applies") if name not in vars(patch)},
        )
        for patch in patches().values()
        if hasattr(patch, "__dict__")
    ]


def yaml_failure(data: str) -> Json | None:
    """Why the checkout's own PyYAML cannot read a file, if it cannot. The loader keeps that to itself."""
    import yaml

    try:
        yaml.safe_load(data.encode("latin-1").decode())
    except Exception as raised:
        mark = getattr(raised, "problem_mark", None)
        return {
            "cause": text(getattr(raised, "problem", "") or failure(raised)["message"]),
            "line": mark and mark.line + 1,
        }
    return None


@cache
def _types() -> dict[str, tuple[type, ...]]:
    """Each key of `CatalogEntry` with the types that it may hold. None are given where its annotation is no help."""
    entry_class = getattr(frameport("recommend.catalog"), "CatalogEntry", None)
    hints: dict[str, Any] = dict.fromkeys(getattr(entry_class, "__dataclass_fields__", ()))
    with suppress(NameError, TypeError):
        hints |= {key: hint for key, hint in typing.get_type_hints(entry_class).items() if key in hints}
    found = {}
    for key, hint in hints.items():
        options = typing.get_args(hint) if typing.get_origin(hint) in (typing.Union, types.UnionType) else (hint,)
        kinds = tuple(typing.get_origin(option) or option for option in options if option is not type(None))
        found[key] = kinds if all(kind in _TYPE_NAMES for kind in kinds) else ()
    return found


def _expected_if_mistyped(key: str, held: Any) -> str:
    """What the key should hold, if it does not. A number may be a switch or the reverse, and a date may be text."""
    kinds = _types()[key]
    is_number = isinstance(held, int | float) and bool({bool, int, float} & {*kinds})
    fits = not kinds or isinstance(held, kinds) or is_number or (str in kinds and isinstance(held, date))
    return "" if fits else _TYPE_NAMES[kinds[0]]
