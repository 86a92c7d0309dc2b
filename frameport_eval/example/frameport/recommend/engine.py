"""From an analysis to a recipe: ask every rule, merge, narrow for 32-bit games and flat apps, add what is required."""

from ..core.models import Analysis, Recipe
from ..patches.base import all_patches, for_game, get, works_on_a32
from . import catalog
from .merge import merge

BRIDGE, LAUNCHER = "frame.a32_bridge", "frame.launcher"


def suggest(a: Analysis, use_catalog: bool = True) -> Recipe:
    """What players get, or without the catalog, what the rules alone pick."""
    recipe = Recipe(a.package)
    for patch in all_patches():
        found = patch.detect(a) if for_game(patch, a) and patch.applies(a) else None
        if found and found.recommended:
            recipe.reasons[patch.id] = found.reason
            if patch.alternate:
                recipe.alt_patches.append(patch.id)
            else:
                recipe.patches[patch.id] = found.params

    if not a.package.startswith("rift.") and not any(abi.startswith("arm") for abi in a.abis):
        recipe.status = "unsupported"
    if use_catalog and (entry := catalog.lookup(a.package)):
        merge(recipe, entry, a)

    if BRIDGE in recipe.patches:
        recipe.patches = {name: params for name, params in recipe.patches.items() if works_on_a32(get(name))}
        recipe.alt_patches, recipe.overport = [], False
    elif a.vr_kind == "none":
        kept = [
            name for name in recipe.patches if (a.has_info_category if name == LAUNCHER else not get(name).needs_vr)
        ]
        recipe.patches = {name: recipe.patches[name] for name in kept}
        recipe.alt_patches = []

    for name in list(recipe.patches):
        for needed in get(name).requires:
            recipe.patches.setdefault(needed, {})
            recipe.reasons.setdefault(needed, f"Required by {name}.")
    return recipe


def warnings(recipe: Recipe, a: Analysis) -> list[str]:
    found = []
    for patch in map(get, recipe.patches):
        found += [f"{patch.id} needs {other}." for other in patch.requires if other not in recipe.patches]
        found += [f"{patch.id} conflicts with {other}." for other in patch.conflicts if other in recipe.patches]
    if a.only_32bit and BRIDGE not in recipe.patches:
        found.append("A 32-bit game cannot start without the bridge.")
    return found
