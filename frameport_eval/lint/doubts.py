"""Doubts: what FramePort accepts in a recipe, though it is probably a mistake.

Each rests on what the checkout itself declares.
"""

from collections.abc import Iterator

from frameport_eval.core.records import RecipeFile, Value
from frameport_eval.core.wording import format_value

from .model import Declarations, Doubt, Trial


def doubts(name: str, file: RecipeFile, trial: Trial, declared: Declarations) -> Iterator[Doubt]:
    """Yield the doubts about the recipe in the file of this name."""
    for patch, params in trial["patches"].items():
        if "value" not in params:
            continue
        if hint := _range_hint(patch, params["value"], declared):
            cause = f"{patch} is {format_value(params['value'])[:40]}, which the app does not offer"
            yield Doubt(item=patch, cause=cause, hint=hint, line=file["ids"].get(patch, 1))
    if trial["lacks_alternate"]:
        cause = "use_alt is on, but there is no alternate build"
        hint = "list its patches under alt_overport, or delete use_alt"
        yield Doubt(item="use_alt", cause=cause, hint=hint, line=file["keys"].get("use_alt", 1))
    if not trial["downloadable"]:
        cause = f"no app downloads a file named {name}"
        hint = "use a name of letters, digits and underscores, with dots between its parts"
        yield Doubt(item="package", cause=cause, hint=hint, line=file["keys"]["package"])
    for patch, facts in trial["ruled_out"].items():
        declares = [f"{key} is {facts[key]}" for key in ("engine", "xr") if key in facts]
        if declares:
            cause = f"{patch} does not apply to a game whose {' and '.join(declares)}"
            hint = "delete it, or correct the recipe's engine or xr"
            yield Doubt(item=patch, cause=cause, hint=hint, line=file["ids"].get(patch, 1))


def _range_hint(patch: str, value: Value, declared: Declarations) -> str:
    """Say which values the app offers for a setting. Return "" if `value` raises no doubt."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = None
    if number is not None and number in declared["also_sound"].get(patch, ()):
        return ""
    if patch in declared["sliders"] and number is not None:
        low, high = declared["sliders"][patch]
        return "" if low <= number <= high else f"use {low:g} to {high:g}"
    offered = declared["offered"].get(patch)
    if not offered or any(form in offered for form in (value, number, str(value))):
        return ""
    return f"use one of {', '.join(map(format_value, offered))}"
