"""Whether a date marks a recipe edit as meant."""

from collections.abc import Sequence
from datetime import date

from frameport_eval.core.records import Recipe
from frameport_eval.gate.sides.model import DatedEdit


def recipe_date(recipe: Recipe) -> str:
    """Return a recipe's date as FramePort reckons it, or nothing if it has none."""
    return max(recipe["updated"], recipe["verified"])


def is_share(old: Recipe, new: Recipe) -> bool:
    """Whether a player's share has replaced the file. The app then stamps `verified.date` by itself."""
    return old["issue"] != new["issue"]


def is_dated(old: Recipe, new: Recipe, item: str, edits: Sequence[DatedEdit]) -> bool:
    """Whether the date moved forward, or is within a day of the edit that changed this part of the build."""
    day = new["updated"] if is_share(old, new) else recipe_date(new)
    if not day:
        return False
    if day > recipe_date(old):
        return True
    edit = _responsible_edit(item, edits)
    return edit is not None and abs((date.fromisoformat(day) - date.fromisoformat(edit["day"])).days) <= 1


def _responsible_edit(item: str, edits: Sequence[DatedEdit]) -> DatedEdit | None:
    """Return the last edit of the item's own lines, or else the last that could change a build."""
    own = [edit for edit in edits if item in edit["items"]]
    substantial = [edit for edit in edits if not edit["prose_only"]]
    candidates = own or substantial or edits
    return candidates[-1] if candidates else None
