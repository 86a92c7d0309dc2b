"""The parts of `diff`'s report that are about single recipes and analyses."""

from collections.abc import Iterator, Mapping

from frameport_eval.builds.changes import FLAGS
from frameport_eval.builds.values import value_text
from frameport_eval.core.records import Patches, Recipe
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.releases.model import Release
from frameport_eval.gate.sides.model import listed_items
from frameport_eval.gate.verdict.undo import is_share

from .model import ChangedAnalysis, Contradiction, EditedRecipe


def edited_recipes(comparison: Comparison, release: Release) -> list[EditedRecipe]:
    """Describe each recipe that is added, changed or deleted, and what releases do with it."""
    old = comparison.earlier.catalog
    new = comparison.later.catalog
    recipes = []
    for package in comparison.replay.edited:
        download = release.downloads.get(package)
        edited = EditedRecipe(
            package=package,
            change="changed",
            analysed=package in comparison.new.games,
            releases=release.acceptance.get(package),
            newest=download.fate if download else None,
            lists=[],
            share=False,
            vanished=[],
        )
        if package not in new.recipes:
            edited["change"] = "deleted"
        elif package not in old.recipes:
            edited["change"] = "added"
            edited["lists"] = list(_contents(new.recipes[package], comparison))
        else:
            edited["share"] = is_share(old.recipes[package], new.recipes[package])
            edited["vanished"] = [key for key in old.keys[package] if key not in new.keys[package]]
        recipes.append(edited)
    return recipes


def _contents(recipe: Recipe, comparison: Comparison) -> Iterator[str]:
    """Yield a few words for each thing that a recipe lists, sets or removes."""
    yield f"status {recipe['status']}"
    patches = _patches_of_keys(recipe["package"], comparison) | listed_items(recipe)
    for item, params in patches.items():
        yield f"{item} = {value_text(params)}" if params else item
    fields: Mapping[str, object] = recipe
    for flag in FLAGS:
        if fields.get(flag) is True:
            yield flag
    for patch in recipe["remove"]:
        yield f"removes {patch}"


def _patches_of_keys(package: str, comparison: Comparison) -> Patches:
    """Return the patches that a recipe's own keys switch on, with their values in its build.

    A parsed recipe has only the keys that are scored, so the values are read from the build.
    """
    if package not in comparison.after:
        return {}
    built = comparison.after[package]["patches"]
    keys = comparison.later.catalog.keys[package]
    patches = {}
    for key, patch in comparison.later.builds.field_patches.items():
        if key in keys and patch in built:
            patches[patch] = built[patch]
    return patches


def changed_analyses(comparison: Comparison) -> list[ChangedAnalysis]:
    """List the analyses that differ: first those that are gone, then those that changed a build."""
    analyses = []
    for package, how in comparison.replay.analyses.items():
        effects = list(_effects_of_analysis(package, comparison))
        analyses.append(
            ChangedAnalysis(
                package=package, change=how["change"], facts=how["facts"], build=effects
            )
        )
    return sorted(analyses, key=_gone_then_effective)


def _gone_then_effective(analysis: ChangedAnalysis) -> tuple[bool, bool, str]:
    return analysis["change"] != "gone", not analysis["build"], analysis["package"]


def _effects_of_analysis(package: str, comparison: Comparison) -> Iterator[str]:
    """Yield what a changed analysis did to today's code's build of the earlier recipe."""
    for change in comparison.builds.get(package, ()):
        if change.is_by("analyses"):
            yield f"{change.item} {change.change}"
    replay = comparison.replay
    if replay.analyses[package]["change"] != "different" or package not in replay.on_old_recipe:
        return
    before = replay.on_old_inputs[package]
    after = replay.on_old_recipe[package]
    if before["crash"] and after["crash"]:
        yield "the engine still raises"
    elif after["crash"]:
        yield "the engine now raises"
    elif before["crash"]:
        yield "the engine no longer raises"
    elif before["warnings"] != after["warnings"]:
        yield "its warnings change"


def contradictions(comparison: Comparison) -> list[Contradiction]:
    """List the recipes with no analysis that a changed rule now contradicts."""
    groups: dict[tuple[str, str], list[str]] = {}
    for package, by_patch in comparison.later.builds.contradictions.items():
        for patch, how in by_patch.items():
            if _rule_is_the_cause(package, patch, how, comparison):
                groups.setdefault((patch, how), []).append(package)
    found = []
    for (patch, how), packages in sorted(groups.items()):
        found.append(Contradiction(patch=patch, how=how, packages=packages))
    return found


def _rule_is_the_cause(package: str, patch: str, how: str, comparison: Comparison) -> bool:
    """Whether a contradiction is new, though the sketch and the recipe's line are as they were."""
    earlier = comparison.earlier.builds
    if package not in earlier.sketches or package in comparison.replay.on_old_recipe:
        return False
    if earlier.contradictions.get(package, {}).get(patch) == how:
        return False
    old_recipe = comparison.old.recipes[package]
    if how == "fires":
        return patch in old_recipe["remove"]
    return patch in listed_items(old_recipe)
