"""The steps of an install that decide what the headset is sent."""

from types import SimpleNamespace
from typing import Any

from ..core import library
from ..core.models import Recipe
from ..game_update import configuration
from ..patches.base import get


def install_context(recipe: Recipe) -> SimpleNamespace:
    context = SimpleNamespace(files={}, env={}, flatscreen=False)
    for name, params in recipe.patches.items():
        get(name).install(context, params)
    return context


def configuration_args(entry: dict[str, Any], recipe: Recipe) -> dict[str, Any]:
    """All that is sent. `entry` is the game's record in the library."""
    context = install_context(recipe)
    known = library.game(recipe.package)
    is_flat = known is not None and library.analysis_from_dict(known["analysis"]).vr_kind == "none"
    return {
        "settings": configuration(entry["recipe"], recipe.package)["settings"],
        "files": context.files,
        "env": context.env,
        "flatscreen": context.flatscreen or is_flat,
    }
