"""The step of an install in which the device patches act."""

from types import SimpleNamespace

from ..core.models import Recipe
from ..patches.base import get


def install_context(recipe: Recipe) -> SimpleNamespace:
    context = SimpleNamespace(files={}, env={}, flatscreen=False)
    for name, params in recipe.patches.items():
        get(name).install(context, params)
    return context
