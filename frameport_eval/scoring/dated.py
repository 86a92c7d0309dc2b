"""Which decisions a recipe could not, or need not, have made."""

from ..schema.records import Calendar, Recipe, Registry
from ..schema.results import SetAside
from .signature import Decision
from .truth import mentions


def introduced(patch: str, calendar: Calendar) -> str:
    if patch in calendar["uncommitted"]:
        return "uncommitted"
    return calendar["dates"].get(patch) or "unknown"


def is_newer(patch: str, day: str, calendar: Calendar) -> bool:
    """The same day is not later, and neither is an unknown date on either side."""
    return bool(day) and (patch in calendar["uncommitted"] or (calendar["dates"].get(patch) or "") > day)


def is_inherited(patch: str, recipe: Recipe, registry: Registry) -> bool:
    """Whether FramePort gives the rules' pick to a catalog game without the recipe listing it."""
    toggled = patch in registry and registry[patch]["toggled"]
    return patch.startswith(("adapter.", "device.")) and not toggled and not mentions(recipe, patch)


def why_set_aside(decision: Decision, recipe: Recipe, registry: Registry, calendar: Calendar) -> SetAside | None:
    """Why the dated score leaves the decision out, if it does."""
    if decision.patch not in registry:
        return None
    if decision.kind == "add" and is_inherited(decision.patch, recipe, registry):
        return "inherited"
    return "newer" if is_newer(decision.patch, recipe["verified"], calendar) else None
