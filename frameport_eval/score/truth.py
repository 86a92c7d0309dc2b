"""What a recipe wants for its game, and which decisions it could not, or need not, have made."""

from frameport_eval.core.records import Choices, Patches, Recipe, Registry, Suggestion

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
    """Whether the patch was introduced after the day. It was not if either date is unknown."""
    if not day:
        return False
    if patch in calendar["uncommitted"]:
        return True
    intro_date = calendar["dates"].get(patch)
    return intro_date is not None and intro_date > day


def is_inherited(patch: str, recipe: Recipe, registry: Registry) -> bool:
    """Whether FramePort gives the rules' pick to a catalog game without the recipe listing it."""
    if not patch.startswith(("adapter.", "device.")):
        return False
    if patch in registry and registry[patch]["toggled"]:  # it is in FramePort's TOGGLED_DEVICE
        return False
    return not mentions(recipe, patch)


def why_set_aside(
    choice: Choice, recipe: Recipe, registry: Registry, calendar: Calendar
) -> SetAside | None:
    """Return why the dated score leaves the choice out, or None if it counts."""
    if choice.patch not in registry:
        return None
    if choice.kind == "add" and is_inherited(choice.patch, recipe, registry):
        return "inherited"
    if is_newer(choice.patch, recipe["verified"], calendar):
        return "newer"
    return None


def wanted(recipe: Recipe, suggestion: Suggestion, registry: Registry) -> Choices:
    """Return the ground truth: the game's defaults, as its recipe and its platform change them."""
    patches = _recipe_over_defaults(recipe, suggestion["defaults"], registry)
    alt = recipe["alt"]
    overport = True
    # An id that the registry lacks is never dropped, so that a typo counts as a miss.
    if suggestion["only_32bit"] and not recipe["no_bridge"] and BRIDGE in registry:
        patches.setdefault(BRIDGE, {})
        for patch in patches.keys() & registry.keys():
            if not registry[patch]["works_on_a32"]:
                del patches[patch]
        alt = []
        overport = False
    elif suggestion["flat"]:
        for patch in patches.keys() & registry.keys():
            if not _suits_flat_app(patch, suggestion, registry):
                del patches[patch]
        alt = []
    return Choices(
        patches=patches,
        alt=alt,
        use_alt=recipe["use_alt"],
        unsupported=recipe["status"] == "unsupported",
        overport=overport,
    )


def _recipe_over_defaults(recipe: Recipe, defaults: Patches, registry: Registry) -> Patches:
    """Return the defaults of the recipe's platform, with what it adds, removes and sets."""
    patches = {}
    for patch, params in defaults.items():
        is_pc_patch = registry[patch]["category"] == "pcvr"
        if is_pc_patch == recipe["pc"]:
            patches[patch] = params
    for patch in recipe["add"]:
        patches.setdefault(patch, {})
    for patch in recipe["remove"]:
        patches.pop(patch, None)
    patches.update(recipe["settings"])
    for patch, text in recipe["as_text"].items():
        if patch in registry and registry[patch]["takes_text"]:
            patches[patch] = {"value": text}
    return patches


def _suits_flat_app(patch: str, suggestion: Suggestion, registry: Registry) -> bool:
    if patch == LAUNCHER:
        return suggestion["has_info_category"]
    return not registry[patch]["needs_vr"]


def mentions(recipe: Recipe, patch: str) -> bool:
    """Whether the recipe sets or removes the patch."""
    return patch in recipe["add"] or patch in recipe["settings"] or patch in recipe["remove"]
