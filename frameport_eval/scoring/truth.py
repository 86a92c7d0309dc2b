"""What a recipe wants for its game. It never looks at the suggestion."""

from ..schema.records import Choices, Recipe, Registry, Suggestion

BRIDGE = "frame.a32_bridge"
LAUNCHER = "frame.launcher"


def wanted(recipe: Recipe, suggestion: Suggestion, registry: Registry) -> Choices:
    patches = {
        patch: params
        for patch, params in suggestion["defaults"].items()
        if (registry[patch]["category"] == "pcvr") == recipe["pc"]
    }
    for patch in recipe["add"]:
        patches.setdefault(patch, {})
    for patch in recipe["remove"]:
        patches.pop(patch, None)
    patches.update(recipe["settings"])
    patches.update(
        {p: {"value": v} for p, v in recipe["as_text"].items() if p in registry and registry[p]["takes_text"]}
    )

    # An id that the registry lacks passes both filters, so that a typo counts as a miss.
    alt = recipe["alt"]
    overport = True
    if suggestion["only_32bit"] and not recipe["no_bridge"] and BRIDGE in registry:
        patches.setdefault(BRIDGE, {})
        patches = {p: v for p, v in patches.items() if p not in registry or registry[p]["works_on_a32"]}
        alt = []
        overport = False
    elif suggestion["flat"]:
        patches = {p: v for p, v in patches.items() if p not in registry or _suits_flat_app(p, suggestion, registry)}
        alt = []
    return {
        "patches": patches,
        "alt": alt,
        "use_alt": recipe["use_alt"],
        "unsupported": recipe["status"] == "unsupported",
        "overport": overport,
    }


def _suits_flat_app(patch: str, suggestion: Suggestion, registry: Registry) -> bool:
    return suggestion["has_info_category"] if patch == LAUNCHER else not registry[patch]["needs_vr"]


def mentions(recipe: Recipe, patch: str) -> bool:
    """Whether the recipe sets or removes the patch."""
    return patch in recipe["add"] or patch in recipe["settings"] or patch in recipe["remove"]
