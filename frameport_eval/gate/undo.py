"""How to undo a harm. A verdict says that first, and only then how to say that the harm is meant."""

from collections.abc import Iterator, Sequence

from frameport_eval.builds.changes import items, value_text
from frameport_eval.core.wording import count
from frameport_eval.gate.rules import harms
from frameport_eval.gate.rules.dating import is_share
from frameport_eval.gate.rules.harms import Harm

from .comparison import Comparison

ON_THE_RELEASE = {
    harms.RELEASE_MISSES: "A released app takes a recipe only if its date is not older: set updated to today.",
    harms.RELEASE_LOSES: "Released apps keep their older code: leave the fix in the recipe until the next release.",
    harms.RELEASE_CRASH: "Correct the recipe, or set its min_app to the next release.",
}
_MOST_RECIPES = 3
_RESTORABLE = (harms.UNDATED, harms.NO_TRAILER, harms.RECIPE_DELETED)


def how_to_undo(comparison: Comparison, failing: Sequence[Harm]) -> list[str]:
    """Return a sentence for each thing to restore or correct."""
    edited = set(comparison.replay["edited"])
    today = [harm for harm in failing if harm.package and not harm.release]
    by_recipe: dict[str, list[Harm]] = {}
    for harm in today:
        if harm.package in edited and harm.cause in (None, "recipe"):
            by_recipe.setdefault(harm.package, []).append(harm)
    found = [_for_recipe(comparison, package, by_recipe[package]) for package in sorted(by_recipe)[:_MOST_RECIPES]]
    if len(by_recipe) > _MOST_RECIPES:
        found.append(f"Do the same for {count(len(by_recipe) - _MOST_RECIPES, 'more recipe')}.")
    if any(harm.type is harms.ANALYSIS_LOST for harm in today):
        found.append("Put the lost analyses back.")
    others = {harm.package for harm in today if harm not in by_recipe.get(harm.package, ()) and harm.kind != "unscored"}
    if others:
        commit = comparison.earlier["last_builds"].get(min(others)) or comparison.earlier["commit"]
        found.append("Correct the code" + (f": git diff {commit['commit'][:8]} shows the change." if commit else "."))
    return found + [text for kind, text in ON_THE_RELEASE.items() if any(harm.type is kind for harm in failing)]


def _for_recipe(comparison: Comparison, package: str, found: Sequence[Harm]) -> str:
    earlier = comparison.earlier
    then, now = (side["catalog"] for side in (earlier, comparison.later))
    assert then and now
    name = now["names"].get(package) or then["names"].get(package) or f"{package}.yaml"
    lost = ", ".join(_what_to_restore(comparison, package, found))
    old = comparison.old.recipes.get(package)
    new = comparison.new.recipes.get(package)
    if not new:
        text = f"Restore {name}"
    elif lost and old and is_share(old, new):
        text = f"A share has replaced {name}, so restore what it dropped: {lost}"
    else:
        text = f"In {name}, restore {lost}" if lost else f"Correct {name}"
    source = earlier["last_builds"].get(package) or earlier["commit"]
    if not (old and source and then["folder"]):
        return f"{text}."
    path = f":/{then['folder']}/{then['names'][package]}"
    return f"{text}. To get the whole earlier file back: git restore --source={source['commit'][:8]} {path}"


def _what_to_restore(comparison: Comparison, package: str, found: Sequence[Harm]) -> Iterator[str]:
    had = items(comparison.before[package]) if package in comparison.before else {}
    for harm in found:
        if harm.type in _RESTORABLE and harm.kind == "unremoved":
            yield f"the removal of {harm.item}"
        elif harm.type in _RESTORABLE and harm.kind in ("lost", "changed", "removed"):
            value = value_text(had.get(harm.item, {}))
            yield f"{harm.item} = {value}" if value else harm.item
