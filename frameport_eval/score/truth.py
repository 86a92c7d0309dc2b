"""What a recipe wants for its game, and which decisions it could not, or need not, have made."""

from frameport_eval.core.records import Choices, Recipe, Registry, Suggestion

from .model import Calendar, SetAside
from .signature import Choice

BRIDGE = "frame.a32_bridge"
LAUNCHER = "frame.launcher"


def introduced(patch: str, calendar: Calendar) -> str:
    """Return the patch's intro date, or "uncommitted" or "unknown"."""
    if patch in calendar["uncommitted"]:
        return "uncommitted"
    return calendar["dates"].get(patch) or "unknown"


def is_newer(patch: str, day: str, calendar: Calendar) -> bool:
    """Whether the patch came after the day. The same day is not later, nor is an unknown date on either side."""
    return bool(day) and (
        patch in calendar["uncommitted"] or (calendar["dates"].get(patch) or "") > day
    )


def is_inherited(patch: str, recipe: Recipe, registry: Registry) -> bool:
    """Whether FramePort gives the rules' pick to a catalog game without the recipe listing it."""
    toggled = patch in registry and registry[patch]["toggled"]
    return patch.startswith(("adapter.", "device.")) and not toggled and not mentions(recipe, patch)


def why_set_aside(
    decision: Choice, recipe: Recipe, registry: Registry, calendar: Calendar
) -> SetAside | None:
    """Return why the dated score leaves the decision out, or None if it counts."""
    if decision.patch not in registry:
        return None
    if decision.kind == "add" and is_inherited(decision.patch, recipe, registry):
        return "inherited"
    return "newer" if is_newer(decision.patch, recipe["verified"], calendar) else None


def wanted(recipe: Recipe, suggestion: Suggestion, registry: Registry) -> Choices:
    """Return the ground truth: the game's expected defaults, as its recipe and its platform change them."""
    defaults = suggestion["defaults"]
    patches = {
        patch: defaults[patch]
        for patch in defaults
        if (registry[patch]["category"] == "pcvr") == recipe["pc"]
    }
    for patch in recipe["add"]:
        patches.setdefault(patch, {})
    for patch in recipe["remove"]:
        patches.pop(patch, None)
    patches.update(recipe["settings"])
    patches |= {
        p: {"value": v}
        for p, v in recipe["as_text"].items()
        if p in registry and registry[p]["takes_text"]
    }

    # An id that the registry lacks passes both filters, so that a typo counts as a miss.
    alt = recipe["alt"]
    overport = True
    if suggestion["only_32bit"] and not recipe["no_bridge"] and BRIDGE in registry:
        patches.setdefault(BRIDGE, {})
        patches = {
            p: v for p, v in patches.items() if p not in registry or registry[p]["works_on_a32"]
        }
        alt = []
        overport = False
    elif suggestion["flat"]:
        patches = {
            p: v
            for p, v in patches.items()
            if p not in registry or _suits_flat_app(p, suggestion, registry)
        }
        alt = []
    unsupported = recipe["status"] == "unsupported"
    return Choices(
        patches=patches,
        alt=alt,
        use_alt=recipe["use_alt"],
        unsupported=unsupported,
        overport=overport,
    )


def _suits_flat_app(patch: str, suggestion: Suggestion, registry: Registry) -> bool:
    return suggestion["has_info_category"] if patch == LAUNCHER else not registry[patch]["needs_vr"]


def mentions(recipe: Recipe, patch: str) -> bool:
    """Whether the recipe sets or removes the patch."""
    return patch in recipe["add"] or patch in recipe["settings"] or patch in recipe["remove"]
