"""The checks of what a change to the code does.

An analysis that differs along with the analyser counts as the code's doing.
"""

from collections.abc import Iterator

from frameport_eval.builds.changes import BuildChange, Cause
from frameport_eval.core.records import Recipe
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.sides.model import listed_items
from frameport_eval.score.decisions import Change, changes
from frameport_eval.score.outcomes import decision_label

from .findings import Finding, FindingType, build_finding, crash_finding

# The code may not change these flags even for a game with no recipe.
_PROTECTED_FLAGS = ("as_is", "overport", "status")


def changes_by_code(comparison: Comparison) -> Iterator[tuple[str, BuildChange]]:
    """Yield each change to a build that the code had a part in, with the game's package."""
    for package, changed in comparison.builds.items():
        for change in changed:
            if comparison.is_by_code(change):
                yield package, change


def newly_raises_on_sketches(comparison: Comparison) -> Iterator[Finding]:
    """Find where the code newly raises for a recipe with no analysis."""
    crashes_on_analyses = {build["crash"] for build in comparison.later.builds.games.values()}
    for package, build in comparison.later.builds.sketches.items():
        before = comparison.before.get(package)
        if not before or before["crash"] or not build["crash"]:
            continue
        unedited = comparison.replay.on_old_inputs.get(package, build)
        if not unedited["crash"]:
            continue  # the recipe's edit is the cause
        if build["crash"] in crashes_on_analyses:  # it is the same fault, so it has the same type
            yield crash_finding(FindingType.CRASH, package, build)
            continue
        patch = build.get("crashed_in")
        yield Finding(
            FindingType.SKETCH_CRASH,
            package,
            "crash",
            build["crash"],
            detail="only on sketches",
            cause="rules",
            patches=(patch,) if patch else (),
        )


def supported_build_changes(comparison: Comparison) -> Iterator[Finding]:
    """Find every change to the build of a supported game."""
    for package, change in changes_by_code(comparison):
        recipe = comparison.kept_recipe(package)
        if recipe and recipe["status"] != "unsupported" and package in comparison.new.games:
            yield build_finding(FindingType.BUILD_BY_CODE, package, change)


def decision_worsens(comparison: Comparison) -> Iterator[Finding]:
    """Find where a supported game loses a right decision, or gains a real disagreement."""
    for package, changed in comparison.decisions.items():
        with_old_rules = comparison.with_old_rules[package]
        by_rules = changes(with_old_rules, comparison.with_old_analyses[package])
        for change in changed:
            if change["effect"] == "broken":
                cause: Cause = "rules" if change in by_rules else "analyses"
                yield from _broken_decision(package, change, cause, comparison)


def _broken_decision(
    package: str, change: Change, cause: Cause, comparison: Comparison
) -> Iterator[Finding]:
    """Yield the finding for a decision that got worse, unless it only concerns a new patch."""
    before = change["before"]
    after = change["after"]
    patches = (change["patch"],)
    # A patch that the earlier side lacks is newer than every recipe, dated or not.
    is_new_patch = change["patch"] not in comparison.earlier.registry
    if before and before["outcome"] == "right":
        label = decision_label(before)
        yield Finding(FindingType.DECISION, package, "right", label, "", cause, patches)
    elif after and not is_new_patch:
        label = decision_label(after)
        outcome = after["outcome"]
        yield Finding(FindingType.DECISION, package, "disagreement", label, outcome, cause, patches)


def sketch_departs_from_recipe(comparison: Comparison) -> Iterator[Finding]:
    """Find where a sketch departs from its recipe, loses a default patch or has a new default."""
    for package, change in changes_by_code(comparison):
        recipe = comparison.kept_recipe(package)
        is_sketch = package not in comparison.new.games
        if recipe and is_sketch and _departs_from_recipe(change, recipe, comparison):
            yield build_finding(FindingType.BUILD_BY_CODE, package, change)


def _departs_from_recipe(change: BuildChange, recipe: Recipe, comparison: Comparison) -> bool:
    """Whether a change to a sketch's build goes against its recipe, or affects a default.

    The real game would get such a change too. Others may only be due to the sketch's missing facts.
    """
    if change.change == "gained":
        return change.item in recipe["remove"]
    stated = _stated_items(recipe, comparison)
    if not change.implied:
        return change.item in stated or _loses_default(change, comparison)
    if not change.brought_by:  # no patch brings it, so it is a default
        return True
    stated_or_required = set(stated)
    for patch in stated:
        stated_or_required.update(comparison.later.builds.requires.get(patch, ()))
    return not stated_or_required.isdisjoint(change.brought_by)


def _stated_items(recipe: Recipe, comparison: Comparison) -> set[str]:
    """Return what a recipe lists or sets, its keys, and the patches that those keys switch on."""
    keys = comparison.later.catalog.keys[recipe["package"]]
    field_patches = comparison.earlier.builds.field_patches | comparison.later.builds.field_patches
    switched_on = [field_patches[key] for key in keys if key in field_patches]
    return {*listed_items(recipe), *keys, *switched_on}


def game_without_recipe_loses(comparison: Comparison) -> Iterator[Finding]:
    """Find where a game with no recipe loses a default patch, or a protected flag changes."""
    for package, change in changes_by_code(comparison):
        if not comparison.has_no_recipe(package):
            continue
        if comparison.before[package]["has_recipe"] or comparison.after[package]["has_recipe"]:
            continue  # FramePort's loader finds a recipe for it all the same
        if _loses_default(change, comparison) or change.item in _PROTECTED_FLAGS:
            yield build_finding(FindingType.BUILD_BY_CODE, package, change)


def _loses_default(change: BuildChange, comparison: Comparison) -> bool:
    """Whether a build loses a patch that was on by default."""
    if change.change != "lost" or change.implied:
        return False
    registry = comparison.earlier.registry
    return change.item in registry and registry[change.item]["default_on"]
