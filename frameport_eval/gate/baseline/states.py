"""How a baseline of version 2 spells the patches, and a game's suggestion and build.

Most games have the same two dozen defaults, so each list gives only what differs: `defaults` from the platform's
default patches, and `suggestion` and `build` from `defaults`. A decoder raises if the shape is wrong.
"""

from collections.abc import Mapping
from typing import Any, cast

import orjson

from frameport_eval.builds.changes import ALT, FLAGS, Items, items
from frameport_eval.builds.model import Build
from frameport_eval.core.records import Patch, Patches, Registry, Suggestion

from .model import BaselineGame

KEYS = ("facts", "defaults", "suggestion", "build", "warnings", "crash", "recipe")
ABSENT = "absent"
_TRAITS = ("default_on", "experimental", "strict", "needs_vr", "works_on_a32", "takes_text", "toggled")
_FACTS = ("only_32bit", "flat", "has_info_category")
_SKIPPED = "recipe_skipped"  # a fact too: FramePort's loader passed over the recipe


def encode_patches(registry: Registry) -> dict[str, str]:
    patches = cast(Mapping[str, Mapping[str, Any]], registry)
    return {name: " ".join([p["category"], *filter(p.get, _TRAITS)]) for name, p in sorted(patches.items())}


def decode_patches(stored: Mapping[str, str]) -> Registry:
    patches = {str(name): text.split(" ") for name, text in stored.items()}
    return {
        name: cast(Patch, {"category": category, **{trait: trait in traits for trait in _TRAITS}})
        for name, (category, *traits) in patches.items()
    }


def encode_game(package: str, game: BaselineGame, registry: Registry) -> dict[str, Any]:
    suggestion = game["suggestion"]
    build = game.get("build")
    got = suggestion["got"]
    start = suggestion["defaults"] | FLAGS
    flags: Items = {"use_alt": got["use_alt"], "overport": got["overport"]}
    if got["unsupported"]:
        flags["status"] = "unsupported"
    facts = [fact for fact in _FACTS if suggestion.get(fact)]
    if build and "recipe" in game and not build["has_recipe"]:
        facts.append(_SKIPPED)
    encoded: dict[str, Any] = {
        "facts": facts,
        "defaults": _difference(_platform_defaults(package, registry), suggestion["defaults"]),
        "suggestion": _difference(start, got["patches"] | {ALT + patch: {} for patch in got["alt"]} | FLAGS | flags),
    }
    if build:
        encoded |= {"build": _difference(start, items(build)), "warnings": build["warnings"], "crash": build["crash"]}
    encoded["recipe"] = game.get("recipe")
    return encoded


def decode_game(package: str, stored: Mapping[str, Any], registry: Registry, game: BaselineGame) -> None:
    """Add the stored suggestion, recipe and build to `game`."""
    orjson.dumps(stored)  # refuses a set, or a key that is not text
    facts = stored.get("facts", [])
    defaults = _with_difference(_platform_defaults(package, registry), stored.get("defaults", {}))
    patches, alt, flags = _split_items(_with_difference(defaults | FLAGS, stored.get("suggestion", {})))
    if not _split_items(defaults | FLAGS)[0].keys() <= registry.keys():
        raise ValueError("a default that is no patch")
    got = {"patches": patches, "alt": alt, "use_alt": flags["use_alt"], "overport": flags["overport"]}
    got["unsupported"] = flags["status"] == "unsupported"
    game["suggestion"] = cast(Suggestion, {"got": got, "defaults": defaults, **{f: f in facts for f in _FACTS}})
    if "recipe" in stored:
        game["recipe"] = str(stored["recipe"])
    if "build" in stored:
        patches, alt, flags = _split_items(_with_difference(defaults | FLAGS, stored["build"]))
        said = {"warnings": list(map(str, stored.get("warnings", []))), "crash": str(stored.get("crash", ""))}
        has_recipe = "recipe" in stored and _SKIPPED not in facts
        build = {"patches": patches, "alt": alt, **flags, **said, "fingerprint": "", "has_recipe": has_recipe}
        game["build"] = cast(Build, build)


def _platform_defaults(package: str, registry: Registry) -> Patches:
    pc = package.startswith("rift.")
    return {name: {} for name, patch in registry.items() if patch["default_on"] and (patch["category"] == "pcvr") == pc}


def _difference(start: Items, end: Items) -> Items:
    return {item: end.get(item, ABSENT) for item in sorted(start | end) if start.get(item) != end.get(item)}


def _with_difference(start: Items, difference: Items) -> Items:
    return {item: held for item, held in (start | difference).items() if held != ABSENT}


def _split_items(held: Items) -> tuple[Patches, list[str], Items]:
    """Return the patches, the alternate build's patches, and the flags."""
    patches = {item: dict(held[item].items()) for item in held if item not in FLAGS and not item.startswith(ALT)}
    alt = sorted(item.removeprefix(ALT) for item in held if item.startswith(ALT))
    if any(isinstance(held[flag], list | dict) for flag in FLAGS):
        raise TypeError("a flag that is not a single value")
    return patches, alt, {flag: held[flag] for flag in FLAGS}
