"""What a recipe says, in the names of a build's parts."""

from frameport_eval.builds.changes import ALT
from frameport_eval.core.records import Patches, Recipe, Value

REMOVED = "removed"


def listed(recipe: Recipe) -> Patches:
    """Return what a recipe adds or sets, with the parameters that it gives."""
    added: Patches = {item: {} for item in (*recipe["add"], *(ALT + patch for patch in recipe["alt"]))}
    return added | recipe["settings"]


def stance(recipe: Recipe) -> dict[str, Value]:
    """Map every part of a build that a recipe has a say in to what it says."""
    flags = {"as_is": recipe["as_is"], "use_alt": recipe["use_alt"], "status": recipe["status"]}
    return {**listed(recipe), **dict.fromkeys(recipe["remove"], REMOVED), **flags}


def recipe_date(recipe: Recipe) -> str:
    """Return a recipe's date as FramePort reckons it, or nothing if it has none."""
    return max(recipe["updated"], recipe["verified"])
