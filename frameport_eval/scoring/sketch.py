"""A sketch: an analysis made only of what a recipe declares."""

from ..schema.records import Analysis, Recipe


def sketch(recipe: Recipe) -> Analysis:
    """Enough to run FramePort's merge, though not to show what the rules would add for the real game."""
    found: Analysis = {"package": recipe["package"], "extra": {"kind": "rift"} if recipe["pc"] else {}}
    if recipe["engine"]:
        found["engine"] = recipe["engine"]
    if recipe["xr"]:
        found["xr"] = recipe["xr"]
    return found
