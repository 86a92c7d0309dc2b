"""A recipe, laid over what the rules pick."""

from typing import Any

from ..core.models import Analysis, Recipe
from ..patches.base import Patch, for_game, get
from .catalog import FIELD_PATCHES, TOGGLED_DEVICE, CatalogEntry


def is_inherited(patch: Patch) -> bool:
    """Whether a game gets the rules' pick though its recipe does not list it."""
    return patch.category in ("adapter", "device", "pcvr") and patch.id not in TOGGLED_DEVICE


def merge(recipe: Recipe, entry: CatalogEntry, a: Analysis) -> None:
    """`recipe` holds the rules' picks, and is left as the build."""
    pc = a.package.startswith("rift.")
    listed = entry.pcvr if pc else entry.overport_extra + entry.frame + entry.device
    removed = entry.pcvr_remove if pc else entry.overport_remove + entry.frame_remove
    picks, recipe.patches = recipe.patches, {}
    for patch in map(get, picks):
        if patch.default_on or patch.survives_bridge or is_inherited(patch):
            recipe.patches[patch.id] = picks[patch.id]
    for patch in map(get, listed):
        if for_game(patch, a) and (patch.applies(a) or not patch.strict):
            recipe.patches[patch.id] = picks.get(patch.id, {})
            recipe.reasons[patch.id] = "The recipe lists it."
    for name in removed:
        recipe.patches.pop(name, None)
    for name, params in _settings(entry).items():
        if for_game(get(name), a):
            recipe.patches[name], recipe.reasons[name] = params, "The recipe sets it."
    recipe.status, recipe.as_is = entry.status, entry.as_is
    recipe.alt_patches, recipe.use_alt = ([], False) if pc else (list(entry.alt_overport), entry.use_alt)
    recipe.reasons |= dict.fromkeys(recipe.alt_patches, "The recipe lists it.")


def _settings(entry: CatalogEntry) -> dict[str, dict[str, Any]]:
    foveation = {"mode": entry.foveation, "radius": entry.foveation_radius, "test": entry.foveation_test}
    by_key: dict[str, dict[str, Any]] = {
        "device_files": {"files": dict(entry.device_files)},
        "lepton_env": {"env": {name: str(value) for name, value in entry.lepton_env.items()}},
        "proton_env": {"env": {name: str(value) for name, value in entry.proton_env.items()}},
        "config_sync": {"files": {name: dict(keys) for name, keys in entry.config_sync.items()}},
        "shared_folder": dict(entry.shared_folder),
        "foveation": {name: value for name, value in foveation.items() if value},
    }
    found = {f"adapter.{setting}": {"value": value} for setting, value in entry.adapter.items()}
    return found | {FIELD_PATCHES[key]: params for key, params in by_key.items() if getattr(entry, key)}
