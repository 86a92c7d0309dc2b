"""The checks of what a change to the analyses or the recipes does."""

from collections.abc import Iterator

from frameport_eval.builds.changes import BuildChange
from frameport_eval.core.records import Recipe
from frameport_eval.gate.comparison import Comparison
from frameport_eval.score.truth import is_inherited

from .findings import Finding, FindingType, build_finding


def analysis_lost(comparison: Comparison) -> Iterator[Finding]:
    """Find the games with a recipe that lose their analysis."""
    for package in comparison.earlier.suggestions.keys() - comparison.new.games.keys():
        if comparison.kept_recipe(package):
            item = "its analysis is gone"
            yield Finding(FindingType.ANALYSIS_LOST, package, "unscored", item, cause="analyses")


def recipe_deleted(comparison: Comparison) -> Iterator[Finding]:
    """Find the deleted recipes. A game that was scored is reported as no longer scored."""
    for package in comparison.old.recipes.keys() - comparison.new.recipes.keys():
        was_supported = comparison.old.recipes[package]["status"] != "unsupported"
        if was_supported and package in comparison.earlier.suggestions:
            item = "its recipe is gone"
            yield Finding(FindingType.RECIPE_DELETED, package, "unscored", item, cause="recipe")
        else:
            yield Finding(FindingType.RECIPE_DELETED, package, "deleted", "", cause="recipe")


def recipe_takes_away(comparison: Comparison) -> Iterator[Finding]:
    """Find where an edit drops something, changes a value or a remove list, or ends support."""
    for package, changed in comparison.builds.items():
        recipe = comparison.new.recipes.get(package)
        if not recipe or is_first_recipe(package, comparison):
            continue
        for change in changed:
            if change.is_by("recipe") and _takes_away(change, recipe):
                finding = build_finding(FindingType.RECIPE_EDIT, package, change)
                yield finding._replace(certain=not _rules_may_replace(change, recipe, comparison))


def is_first_recipe(package: str, comparison: Comparison) -> bool:
    """Whether a game's recipe is the first that its players get.

    Either it had none before, or FramePort's loader skipped the earlier one and takes this one.
    """
    if not comparison.old_recipe(package):
        return True
    before = comparison.old_build(package)
    assert before
    was_skipped = not before["has_recipe"] and not before["crash"]
    return was_skipped and comparison.after[package]["has_recipe"]


def _takes_away(change: BuildChange, recipe: Recipe) -> bool:
    """Whether a change by a recipe's edit is a finding: in general, anything but a gain."""
    if change.removal:  # its remove list has changed, in either direction
        return True
    if change.change == "gained":
        return False
    if change.item == "status":
        return recipe["status"] == "unsupported"
    if change.implied:  # it comes and goes with another patch, which is judged itself
        return change.item in recipe["settings"]
    return True


def _rules_may_replace(change: BuildChange, recipe: Recipe, comparison: Comparison) -> bool:
    """Whether a sketch has lost something that the rules could still give the real game."""
    registry = comparison.later.registry
    if recipe["package"] in comparison.new.games or change.item not in registry:
        return False
    if change.change != "lost" or change.removal:
        return False
    patch = registry[change.item]
    if patch["default_on"] or patch["category"] == "pcvr":
        return True
    return is_inherited(change.item, recipe, registry)


def doubt_brought_in(comparison: Comparison) -> Iterator[Finding]:
    """Find each of `lint`'s doubts that an edit brings in."""
    for package, doubts in comparison.replay.doubts.items():
        for doubt in doubts:
            is_about_patch = doubt["item"] in comparison.later.registry
            yield Finding(
                FindingType.DOUBT,
                package,
                "doubt",
                item=doubt["cause"],
                detail=doubt["hint"],
                cause="recipe",
                patches=(doubt["item"],) if is_about_patch else (),
            )
