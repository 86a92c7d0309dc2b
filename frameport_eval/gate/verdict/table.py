"""The one definition of worse. Each public function is a line of the table in docs/verdicts.md."""

import re
from collections.abc import Iterable, Iterator, Mapping

from frameport_eval.builds.changes import BuildChange, Cause, build_changes
from frameport_eval.core.records import Recipe
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.model import FindingKind
from frameport_eval.gate.releases.model import Release
from frameport_eval.gate.sides.model import listed
from frameport_eval.score.decisions import changes
from frameport_eval.score.outcomes import decision_label
from frameport_eval.score.truth import is_inherited

from . import released
from .findings import Finding, FindingType, crash_finding, is_same_crash

_KEPT_WITHOUT_RECIPE = ("as_is", "overport", "status")


def find_all(comparison: Comparison, release: Release) -> list[Finding]:
    """Return every finding. A loss that meets several lines of the table counts for the first."""
    of_builds = [
        *supported_build_changes(comparison),
        *sketch_departs_from_recipe(comparison),
        *game_without_recipe_loses(comparison),
    ]
    by_code = {(finding.package, finding.item) for finding in of_builds}
    for finding in recipe_takes_away(comparison):
        if (finding.package, finding.item) not in by_code:
            of_builds.append(finding)
    in_builds = {(finding.package, finding.patches[-1]) for finding in of_builds}
    of_decisions = [
        finding
        for finding in decision_worsens(comparison)
        if (finding.package, finding.patches[0]) not in in_builds
    ]
    return [
        *engine_raises(comparison),
        *no_longer_comparable(comparison),
        *new_warning(comparison),
        *newly_raises_on_sketches(comparison),
        *of_builds,
        *of_decisions,
        *analysis_lost(comparison),
        *recipe_deleted(comparison),
        *doubt_brought_in(comparison),
        *released.patch_deleted(comparison, release),
        *released.recipe_on_release(comparison, release),
    ]


# Any cause.


def engine_raises(comparison: Comparison) -> Iterator[Finding]:
    """The engine raises for an analysed game, or because of a recipe."""
    for package, build in comparison.later.builds.games.items():
        if not build["crash"]:
            continue
        if package in comparison.before and is_same_crash(comparison.before[package], build):
            yield Finding(FindingType.OLD_CRASH, package, "crash", build["crash"], "as before")
        else:
            yield crash_finding(FindingType.CRASH, package, build)

    replay = comparison.replay
    for package, build in comparison.later.builds.sketches.items():
        unedited = (replay.on_old_inputs.get(package), replay.on_old_recipe.get(package))
        raises_anyway = any(one and one["crash"] == build["crash"] for one in unedited)
        if build["crash"] and package in replay.edited and not raises_anyway:
            yield crash_finding(FindingType.CRASH, package, build)


def no_longer_comparable(comparison: Comparison) -> Iterator[Finding]:
    """Builds could be compared before, and now cannot. An edit must not switch the gate off."""
    if missing := comparison.earlier.missing or comparison.later.missing:
        yield Finding(FindingType.NOT_COMPARABLE, "", "unknown", missing)
    elif unknown := comparison.later.builds.unknown:
        for package in comparison.before:
            yield Finding(FindingType.NOT_COMPARABLE, package, "unknown", unknown)


def new_warning(comparison: Comparison) -> Iterator[Finding]:
    """A game gets a warning that it did not get before, or would not get without its new recipe."""
    titles = comparison.later.builds.titles
    for package, build in comparison.after.items():
        replay = comparison.replay
        plain = replay.before_rename.get(package) or replay.without_recipe.get(package)
        for before, after in [(plain, build)] if plain else comparison.steps(package):
            new = [text for text in after["warnings"] if text not in before["warnings"]]
            if not new or before["crash"]:
                continue
            has_more = len(after["warnings"]) > len(before["warnings"])
            if not has_more and not build_changes(before, after):
                continue  # they are only reworded
            for text in new:
                patches = _patches_named_in(text, titles)
                yield Finding(FindingType.NEW_WARNING, package, "warning", text, patches=patches)


def _patches_named_in(warning: str, titles: Mapping[str, str]) -> tuple[str, ...]:
    def is_named(name: str) -> bool:
        if not name or name not in warning:
            return False
        return bool(re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", warning))

    return tuple(patch for patch, title in titles.items() if is_named(patch) or is_named(title))


# The code. An analysis that differs along with the analyser counts as the code's doing.


def newly_raises_on_sketches(comparison: Comparison) -> Iterator[Finding]:
    """The code newly raises for a recipe with no analysis."""
    on_analyses = {build["crash"] for build in comparison.later.builds.games.values()}
    for package, build in comparison.later.builds.sketches.items():
        before = comparison.before.get(package)
        if not before or before["crash"] or not build["crash"]:
            continue
        if not comparison.replay.on_old_inputs.get(package, build)["crash"]:
            continue  # the recipe's edit is the cause
        if build["crash"] in on_analyses:  # it is the same fault, and so has the same type
            yield crash_finding(FindingType.CRASH, package, build)
            continue
        patches = (build["crashed_in"],) if build.get("crashed_in") else ()
        finding = crash_finding(FindingType.SKETCH_CRASH, package, build)
        yield finding._replace(detail="only on sketches", cause="rules", patches=patches)


def supported_build_changes(comparison: Comparison) -> Iterator[Finding]:
    """The build of a supported game changes in any way."""
    for package, change in changes_by_code(comparison):
        recipe = _kept_recipe(package, comparison)
        if recipe and recipe["status"] != "unsupported" and package in comparison.new.games:
            yield build_finding(FindingType.BUILD_BY_CODE, package, change)


def decision_worsens(comparison: Comparison) -> Iterator[Finding]:
    """A supported game loses a right decision, or gains a real disagreement."""
    for package, decisions in comparison.decisions.items():
        by_rules = changes(
            comparison.with_old_rules[package], comparison.with_old_analyses[package]
        )
        for change in decisions:
            if change["effect"] != "broken":
                continue
            before = change["before"]
            after = change["after"]
            cause: Cause = "rules" if change in by_rules else "analyses"
            finding = Finding(
                FindingType.DECISION, package, "right", "", "", cause, (change["patch"],)
            )
            if before and before["outcome"] == "right":
                yield finding._replace(item=decision_label(before))
            elif after and change["patch"] in comparison.earlier.registry:
                # A patch that the earlier side lacks is newer than every recipe, dated or not.
                label = decision_label(after)
                yield finding._replace(kind="disagreement", item=label, detail=after["outcome"])


def sketch_departs_from_recipe(comparison: Comparison) -> Iterator[Finding]:
    """A sketch loses or changes what its recipe says, a default patch, or a setting's default."""
    for package, change in changes_by_code(comparison):
        recipe = _kept_recipe(package, comparison)
        if recipe and package not in comparison.new.games and _departs(change, recipe, comparison):
            yield build_finding(FindingType.BUILD_BY_CODE, package, change)


def _departs(change: BuildChange, recipe: Recipe, comparison: Comparison) -> bool:
    if change.change == "gained":
        return change.item in recipe["remove"]
    builds = comparison.later.builds
    keys = comparison.later.catalog.keys[recipe["package"]]
    field_patches = comparison.earlier.builds.field_patches | builds.field_patches
    stated = {*listed(recipe), *keys, *(field_patches[key] for key in keys if key in field_patches)}
    if not change.implied:
        return change.item in stated or _loses_default(change, comparison)
    if not change.brought_by:  # it is a default
        return True
    required = {other for patch in stated for other in builds.requires.get(patch, ())}
    return not (stated | required).isdisjoint(change.brought_by)


def game_without_recipe_loses(comparison: Comparison) -> Iterator[Finding]:
    """A game with no recipe loses a default patch, or its `as_is`, `overport` or status changes."""
    for package, change in changes_by_code(comparison):
        if not comparison.has_no_recipe(package):
            continue
        if comparison.before[package]["has_recipe"] or comparison.after[package]["has_recipe"]:
            continue
        if _loses_default(change, comparison) or change.item in _KEPT_WITHOUT_RECIPE:
            yield build_finding(FindingType.BUILD_BY_CODE, package, change)


def _loses_default(change: BuildChange, comparison: Comparison) -> bool:
    patch = comparison.earlier.registry.get(change.item)
    return change.change == "lost" and not change.implied and bool(patch and patch["default_on"])


# The analyses.


def analysis_lost(comparison: Comparison) -> Iterator[Finding]:
    """A game with a recipe loses its analysis."""
    for package in comparison.earlier.suggestions.keys() - comparison.new.games.keys():
        if _kept_recipe(package, comparison):
            item = "its analysis is gone"
            yield Finding(FindingType.ANALYSIS_LOST, package, "unscored", item, cause="analyses")


# The recipes.


def recipe_deleted(comparison: Comparison) -> Iterator[Finding]:
    for package in comparison.old.recipes.keys() - comparison.new.recipes.keys():
        finding = Finding(FindingType.RECIPE_DELETED, package, "deleted", "", cause="recipe")
        is_supported = comparison.old.recipes[package]["status"] != "unsupported"
        if is_supported and package in comparison.earlier.suggestions:
            finding = finding._replace(kind="unscored", item="its recipe is gone")
        yield finding


def recipe_takes_away(comparison: Comparison) -> Iterator[Finding]:
    """An edit loses something, changes a value or a remove list, or gives up on the game."""
    for package, changed in comparison.builds.items():
        recipe = comparison.new.recipes.get(package)
        if not recipe or is_first_recipe(package, comparison):
            continue
        for change in changed:
            if change.is_by("recipe") and _takes_away(change, recipe):
                finding = build_finding(FindingType.RECIPE_EDIT, package, change)
                yield finding._replace(certain=not _rules_may_replace(change, recipe, comparison))


def _takes_away(change: BuildChange, recipe: Recipe) -> bool:
    if change.removal:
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
    """An edit brings in one of `lint`'s doubts."""
    for package, doubts in comparison.replay.doubts.items():
        for doubt in doubts:
            patches = (doubt["item"],) if doubt["item"] in comparison.later.registry else ()
            finding = Finding(FindingType.DOUBT, package, "doubt", doubt["cause"], doubt["hint"])
            yield finding._replace(cause="recipe", patches=patches)


# What these have in common.


def changes_by_code(comparison: Comparison) -> Iterable[tuple[str, BuildChange]]:
    for package, changed in comparison.builds.items():
        for change in changed:
            if comparison.is_by_code(change):
                yield package, change


def _kept_recipe(package: str, comparison: Comparison) -> Recipe | None:
    """Return a game's later recipe, if it had one before too."""
    return comparison.new.recipes.get(package) if package in comparison.old.recipes else None


def is_first_recipe(package: str, comparison: Comparison) -> bool:
    """Whether players had no recipe for a game, as there was none or FramePort passed over it."""
    if not comparison.old_recipe(package):
        return True
    before = comparison.replay.before_rename.get(package) or comparison.before[package]
    was_skipped = not before["has_recipe"] and not before["crash"]
    return was_skipped and comparison.after[package]["has_recipe"]


def build_finding(finding_type: FindingType, package: str, change: BuildChange) -> Finding:
    kind: FindingKind
    if change.removal == "dropped":
        kind = "unremoved"
    elif change.change == "unchanged":
        kind = "removed"
    else:
        kind = change.change
    patches = (*change.brought_by, change.patch)
    return Finding(finding_type, package, kind, change.item, change.detail, change.cause, patches)
