"""The one definition of worse, for `diff`, `check` and `accept`. Each function is a row of docs/verdicts.md."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from frameport_eval.builds.changes import BuildChange, Cause
from frameport_eval.builds.model import Build
from frameport_eval.core.records import Recipe
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.model import FindingKind
from frameport_eval.gate.releases.model import Release
from frameport_eval.gate.sides.recipe_items import listed
from frameport_eval.score.decisions import changes
from frameport_eval.score.truth import is_inherited
from frameport_eval.score.verdicts import verdict_label

from . import harms as types
from . import release_rows
from .harms import Harm

IsDated = Callable[[Recipe, Recipe, str], bool]  # the earlier recipe, the later one, and the item that changed
_KEPT_WITHOUT_RECIPE = ("as_is", "overport", "status")


class Case(NamedTuple):
    """All that the rows judge."""

    comparison: Comparison
    is_dated: IsDated
    release: Release | None = None


def harms(case: Case) -> list[Harm]:
    rows = _BASELINE_ROWS if case.comparison.is_against_baseline else _ROWS
    found = [harm for row in rows for harm in row(case)]
    # No date can excuse a change that the code has a part in, so that is one harm, and the code's.
    by_code = {(harm.package, harm.item) for harm in found if harm.type is types.BUILD_BY_CODE}
    found += (harm for harm in undated_edit(case) if (harm.package, harm.item) not in by_code)
    if case.release:
        found += release_rows.harms(case.release, case.comparison)
    return found


# Any cause.


def engine_raises(case: Case) -> Iterator[Harm]:
    """For an analysed game, or because of a recipe."""
    comparison = case.comparison
    yield from crashes(comparison.before, comparison.later["builds"]["games"])
    edited = set(comparison.replay["edited"])
    others = (build for package, build in comparison.after.items() if package not in edited)
    replayed = (*comparison.replay["on_old_inputs"].values(), *comparison.replay["on_old_recipe"].values())
    regardless = {build["crash"] for build in (*others, *replayed)}
    for package in edited & comparison.after.keys() - comparison.new.games.keys():
        crash = comparison.after[package]["crash"]
        if crash and crash not in regardless:
            yield Harm(types.CRASH, package, "crash", crash)


def crashes(before: Mapping[str, Build], after: Mapping[str, Build]) -> Iterator[Harm]:
    for package, build in after.items():
        if build["crash"] and package in before and before[package]["crash"]:
            yield Harm(types.OLD_CRASH, package, "crash", build["crash"], "as before")
        elif build["crash"]:
            yield Harm(types.CRASH, package, "crash", build["crash"])


def no_longer_comparable(case: Case) -> Iterator[Harm]:
    """An edit must not switch the gate off."""
    comparison = case.comparison
    if missing := comparison.earlier["missing"] or comparison.later["missing"]:
        yield Harm(types.NOT_COMPARABLE, "", "unknown", missing)
    elif comparison.later["builds"]["unknown"]:
        for package in comparison.before:
            yield Harm(types.NOT_COMPARABLE, package, "unknown", comparison.builds_unknown)


def new_warning(case: Case) -> Iterator[Harm]:
    titles = case.comparison.later["builds"]["titles"]
    for package in case.comparison.after:
        for was, now in case.comparison.steps(package):
            for warning in now["warnings"]:
                if not was["crash"] and warning not in was["warnings"]:
                    yield Harm(types.NEW_WARNING, package, "warning", warning, patches=_named_in(warning, titles))


def _named_in(warning: str, titles: Mapping[str, str]) -> tuple[str, ...]:
    def says(name: str) -> bool:
        return bool(name and name in warning and re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", warning))

    return tuple(patch for patch, title in titles.items() if says(patch) or says(title))


# The code. An analysis that differs along with the analyser counts as the code's doing.


def newly_raises_on_sketches(case: Case) -> Iterator[Harm]:
    comparison = case.comparison
    analysed = {build["crash"] for build in comparison.later["builds"]["games"].values()}
    for package, build in comparison.later["builds"]["sketches"].items():
        was = comparison.before.get(package)
        if not (build["crash"] and was and not was["crash"]):
            continue
        if not comparison.replay["on_old_inputs"].get(package, build)["crash"]:
            continue
        if build["crash"] in analysed:  # one fault, so one finding
            yield Harm(types.CRASH, package, "crash", build["crash"])
        else:
            patches = (build["crashed_in"],) if build.get("crashed_in") else ()
            yield Harm(types.SKETCH_CRASH, package, "crash", build["crash"], "only on sketches", "rules", patches)


def supported_build_changes(case: Case) -> Iterator[Harm]:
    for package, change in _changes_by_code(case.comparison):
        recipes = _both_recipes(package, case.comparison)
        if recipes and recipes[1]["status"] != "unsupported" and package in case.comparison.new.games:
            yield _build_harm(types.BUILD_BY_CODE, package, change)


def decision_worsens(case: Case) -> Iterator[Harm]:
    """A supported game loses a right decision, or gains a real disagreement."""
    comparison = case.comparison
    for package, decisions in comparison.decisions.items():
        by_rules = changes(comparison.with_old_rules[package], comparison.with_old_analyses[package])
        for change in decisions:
            was = change["before"]
            now = change["after"]
            cause: Cause = "rules" if change in by_rules else "analyses"
            if change["effect"] != "broken":
                continue
            if was and was["outcome"] == "right":
                yield Harm(types.DECISION, package, "right", verdict_label(was), "", cause, (was["patch"],))
            elif now:
                label = verdict_label(now)
                yield Harm(types.DECISION, package, "disagreement", label, now["outcome"], cause, (now["patch"],))


def suggestion_lost(case: Case) -> Iterator[Harm]:
    """Where builds are unknown, a pick that no decision covers can still be seen to vanish."""
    comparison = case.comparison
    if not comparison.builds_unknown:
        return
    registry = comparison.old.rules["registry"]
    for package, suggestion in comparison.old.rules["suggestions"].items():
        if package not in comparison.now or comparison.now[package]["status"] == "unsupported":
            continue
        recipe = comparison.new.recipes[package]
        today = comparison.new.rules["suggestions"][package]
        if not comparison.replay["analyser_differs"]:
            today = comparison.replay["suggestions"].get(package, today)
        for patch, params in suggestion["got"]["patches"].items():
            if patch not in registry or params == today["got"]["patches"].get(patch):
                continue
            is_default = registry[patch]["default_on"] and patch not in recipe["remove"]
            if is_default or is_inherited(patch, recipe, registry):
                yield Harm(types.SUGGESTION, package, "unsuggested", patch, cause="rules", patches=(patch,))


def sketch_departs_from_recipe(case: Case) -> Iterator[Harm]:
    """It loses or changes something that its recipe lists, sets or removes."""
    comparison = case.comparison
    assert comparison.later["catalog"]
    field_patches = comparison.earlier["builds"]["field_patches"] | comparison.later["builds"]["field_patches"]
    for package, change in _changes_by_code(comparison):
        recipes = _both_recipes(package, comparison)
        if not recipes or package in comparison.new.games:
            continue
        keys = comparison.later["catalog"]["keys"][package]
        stated = {*listed(recipes[1]), *keys, *(patch for key, patch in field_patches.items() if key in keys)}
        if change.item in (recipes[1]["remove"] if change.change == "gained" else stated):
            yield _build_harm(types.BUILD_BY_CODE, package, change)


def game_without_recipe_loses(case: Case) -> Iterator[Harm]:
    """It loses a default patch, or its `as_is`, `overport` or status changes."""
    comparison = case.comparison
    registry = comparison.old.rules["registry"]
    for package, change in _changes_by_code(comparison):
        if comparison.before[package]["has_recipe"] or comparison.after[package]["has_recipe"]:
            continue
        if package in comparison.old.recipes or package in comparison.new.recipes:
            continue
        loses_default = change.change == "lost" and change.item in registry and registry[change.item]["default_on"]
        if loses_default or change.item in _KEPT_WITHOUT_RECIPE:
            yield _build_harm(types.BUILD_BY_CODE, package, change)


# The analyses.


def analysis_lost(case: Case) -> Iterator[Harm]:
    comparison = case.comparison
    for package in comparison.old.rules["suggestions"].keys() - comparison.new.games.keys():
        recipes = _both_recipes(package, comparison)
        if recipes and not (comparison.is_against_baseline and recipes[0]["status"] == "unsupported"):
            yield Harm(types.ANALYSIS_LOST, package, "unscored", "its analysis is gone", cause="analyses")


# The recipes.


def recipe_deleted(case: Case) -> Iterator[Harm]:
    old = case.comparison.old
    for package in old.recipes.keys() - case.comparison.new.recipes.keys():
        if _was_scored(package, case.comparison):
            yield Harm(types.RECIPE_DELETED, package, "unscored", "its recipe is gone", cause="recipe")
        else:
            yield Harm(types.RECIPE_DELETED, package, "deleted", "", cause="recipe")


def undated_edit(case: Case) -> Iterator[Harm]:
    """The build loses something or changes a value, or a remove list gains or loses an entry."""
    comparison = case.comparison
    for package, changed in comparison.builds.items():
        recipes = _both_recipes(package, comparison)
        if not recipes or _was_skipped(package, comparison):
            continue
        for change in changed:
            # A setting that only follows from another patch comes and goes with that patch, which is judged itself.
            follows = change.implied and change.item not in recipes[1]["settings"]
            takes = change.removal or (change.change != "gained" and not follows)
            if change.is_by("recipe") and takes and not case.is_dated(*recipes, change.item):
                yield _build_harm(types.UNDATED, package, change)
    for package, game in comparison.now.items():
        recipes = _both_recipes(package, comparison)
        left_the_score = game["status"] == "unsupported" and _was_scored(package, comparison)
        if recipes and left_the_score and not case.is_dated(*recipes, "status"):
            yield Harm(types.UNDATED, package, "unscored", "it is now unsupported", cause="recipe")


def doubt_brought_in(case: Case) -> Iterator[Harm]:
    for package, doubts in case.comparison.replay["doubts"].items():
        for doubt in doubts:
            patches = (doubt["item"],) if doubt["item"] in case.comparison.new.rules["registry"] else ()
            yield Harm(types.DOUBT, package, "doubt", doubt["cause"], doubt["hint"], "recipe", patches)


def _changes_by_code(comparison: Comparison) -> Iterator[tuple[str, BuildChange]]:
    for package, changed in comparison.builds.items():
        yield from ((package, change) for change in changed if comparison.is_by_code(change))


def _both_recipes(package: str, comparison: Comparison) -> tuple[Recipe, Recipe] | None:
    old = comparison.old.recipes.get(package)
    new = comparison.new.recipes.get(package)
    return (old, new) if old and new else None


def _was_skipped(package: str, comparison: Comparison) -> bool:
    """FramePort's loader passed over the earlier recipe, so to players the mended one is new."""
    before = comparison.before[package]
    return not before["has_recipe"] and not before["crash"] and comparison.after[package]["has_recipe"]


def _was_scored(package: str, comparison: Comparison) -> bool:
    old = comparison.old
    return (
        package in old.rules["suggestions"]
        and package in old.recipes
        and old.recipes[package]["status"] != "unsupported"
    )


def kind_of(change: BuildChange) -> FindingKind:
    if change.removal == "dropped":
        return "unremoved"
    return "removed" if change.change == "unchanged" else change.change


def _build_harm(harm_type: types.HarmType, package: str, change: BuildChange) -> Harm:
    return Harm(harm_type, package, kind_of(change), change.item, change.detail, change.cause, (change.patch,))


_BASELINE_ROWS = (
    engine_raises,
    no_longer_comparable,
    new_warning,
    supported_build_changes,
    decision_worsens,
    suggestion_lost,
    analysis_lost,
    recipe_deleted,
)
_ROWS = (
    *_BASELINE_ROWS,
    newly_raises_on_sketches,
    sketch_departs_from_recipe,
    game_without_recipe_loses,
    doubt_brought_in,
)
