"""What players get, which no score shows: a default or an inherited pick is no decision of any recipe."""

from collections.abc import Collection
from typing import NamedTuple

from ..records import Params
from ..results import Delivery
from .dated import is_inherited
from .evaluation import Inputs
from .signature import STATUS
from .truth import BRIDGE, mentions, wanted
from .verdicts import format_value

LISTED, NO_RECIPE, UNSUPPORTED = "listed", "no recipe", "unsupported"


class Pick(NamedTuple):
    kind: str  # how it reaches the game: listed, default, inherited, PC VR, or no recipe
    params: Params


def delivered(package: str, inputs: Inputs) -> dict[str, Pick]:
    registry, got = inputs.rules["registry"], inputs.rules["suggestions"][package]["got"]
    recipe = inputs.recipes.get(package)
    if not recipe:
        switches = {"use_alt": got["use_alt"], STATUS: got["unsupported"], "conversion": got["overport"]}
        flags = [name for name, on in switches.items() if on]
        rest: dict[str, Params] = {name: {} for name in (*(f"alt:{patch}" for patch in got["alt"]), *flags)}
        return {patch: Pick(NO_RECIPE, params) for patch, params in (got["patches"] | rest).items()}
    own = wanted(recipe, inputs.rules["suggestions"][package], registry)["patches"]
    picks = {p: Pick(LISTED, v) for p, v in own.items() if p in registry and (mentions(recipe, p) or p == BRIDGE)}
    for patch, params in got["patches"].items():
        if patch not in registry or mentions(recipe, patch):
            continue
        if registry[patch]["default_on"]:
            picks[patch] = Pick("default", params)
        elif is_inherited(patch, recipe, registry):
            picks[patch] = Pick("inherited", params)
        elif recipe["pc"] and registry[patch]["category"] == "pcvr":
            picks[patch] = Pick("PC VR", params)
    return picks


def changes(package: str, before: Inputs, after: Inputs) -> list[tuple[str, str, str]]:
    """Patch, change and kind. An edit of a recipe's own picks is left out: its author can see it in the recipe."""
    old, new = delivered(package, before), delivered(package, after)
    found = []
    for patch in sorted(old.keys() | new.keys()):
        if patch not in new:
            if old[patch].kind != LISTED or patch not in after.rules["registry"]:
                found.append((patch, "lost", old[patch].kind))
        elif patch not in old:
            if new[patch].kind != LISTED or patch not in before.rules["registry"]:
                found.append((patch, "gained", new[patch].kind))
        elif new[patch].kind != LISTED and old[patch].params != new[patch].params:
            was, now = (pick.params.get("value") for pick in (old[patch], new[patch]))
            values = f" from {format_value(was)} to {format_value(now)}" if None not in (was, now) else ""
            found.append((patch, f"changed{values}", new[patch].kind))
    if package in after.recipes and after.recipes[package]["status"] == "unsupported":
        return [(patch, change, UNSUPPORTED) for patch, change, _ in found]
    return found


def deliveries(by_game: dict[str, list[tuple[str, str, str]]], unnamed: Collection[str]) -> list[Delivery]:
    groups: dict[tuple[str, str, str], list[str]] = {}
    for package, changed in by_game.items():
        for change in changed:
            groups.setdefault(change, []).append(package)
    found: list[Delivery] = [
        {
            "patch": patch,
            "change": change,
            "kind": kind,
            "games": len(packages),
            "packages": [package for package in packages if package not in unnamed],
            "flagged": change != "gained" and kind not in (NO_RECIPE, UNSUPPORTED),
        }
        for (patch, change, kind), packages in groups.items()
    ]
    return sorted(found, key=lambda row: (not row["flagged"], -row["games"], row["patch"], row["change"], row["kind"]))
