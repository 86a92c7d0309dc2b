"""The one definition of worse, for `diff`, `check` and `accept`. Each function is a row of docs/verdicts.md."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from frameport_eval.builds.changes import BuildChange, Cause, build_changes, raises_status
from frameport_eval.builds.model import Build
from frameport_eval.core.records import Recipe
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.model import FindingKind, Release
from frameport_eval.gate.sides.model import listed
from frameport_eval.score.decisions import changes
from frameport_eval.score.truth import is_inherited
from frameport_eval.score.verdicts import verdict_label

from . import harms, release_rows
from .harms import Harm

IsDated = Callable[[Recipe, Recipe, str], bool]  # the earlier recipe, the later one, and the item that changed
_KEPT_WITHOUT_RECIPE = ("as_is", "overport", "status")


class Case(NamedTuple):
    """All that the rows judge."""

    comparison: Comparison
    is_dated: IsDated
    release: Release | None = None
    require_trailer: bool = False
    status_may_rise: bool = True  # with no new date; a baseline does not let it


def find_harms(case: Case) -> list[Harm]:
    found = [harm for row in _ROWS for harm in row(case)]
    # No date can excuse a change that the code has a part in, so that is one harm, and the code's.
    by_code = {(harm.package, harm.item) for harm in found if harm.type is harms.BUILD_BY_CODE}
    by_recipe = (harm for harm in recipe_takes_away(case) if harm.type is not harms.DATED)
    found += (harm for harm in by_recipe if (harm.package, harm.item) not in by_code)
    if case.release:
        found += release_rows.find_harms(case.release, case.comparison)
    return found


def passing_losses(case: Case, found: Iterable[Harm]) -> Iterator[Harm]:
    """Yield what players lose beside the `found` harms: by a dated edit, a first recipe, or with no row."""
    comparison = case.comparison
    listed = {(harm.package, harm.item) for harm in found if not harm.release}
    for harm in recipe_takes_away(case):
        if harm.kind != "unscored" and (harm.package, harm.item) not in listed:
            listed.add((harm.package, harm.item))
            yield harm
    plain = comparison.replay["without_recipe"]
    new = {package: build_changes(build, comparison.after[package], build) for package, build in plain.items()}
    for package, changed in (comparison.builds | new).items():
        is_first = not _both_recipes(package, comparison) or _was_skipped(package, comparison)
        for change in changed:
            if change.change not in ("lost", "changed") or (package, change.item) in listed:
                continue
            if not change.is_by("recipe"):
                yield _build_harm(harms.UNPROTECTED, package, change)
            elif is_first and package in comparison.new.recipes and change.item not in ("status", "use_alt"):
                yield _build_harm(harms.FIRST_RECIPE, package, change)


# Any cause.


def engine_raises(case: Case) -> Iterator[Harm]:
    """The engine raises for an analysed game, or because of a recipe."""
    comparison = case.comparison
    yield from crashes(comparison.before, comparison.later["builds"]["games"])
    edited = set(comparison.replay["edited"])
    for package in edited & comparison.after.keys() - comparison.new.games.keys():
        crash = comparison.after[package]["crash"]
        replayed = (comparison.replay["on_old_inputs"].get(package), comparison.replay["on_old_recipe"].get(package))
        if crash and crash not in (build["crash"] for build in replayed if build):
            yield harms.crash(harms.CRASH, package, comparison.after[package])


def crashes(before: Mapping[str, Build], after: Mapping[str, Build]) -> Iterator[Harm]:
    for package, build in after.items():
        if build["crash"] and package in before and harms.is_same_fault(before[package]["crash"], build["crash"]):
            yield Harm(harms.OLD_CRASH, package, "crash", build["crash"], "as before")
        elif build["crash"]:
            yield harms.crash(harms.CRASH, package, build)


def no_longer_comparable(case: Case) -> Iterator[Harm]:
    """Builds or recipes could be compared before, and now cannot. An edit must not switch the gate off."""
    comparison = case.comparison
    if missing := comparison.earlier["missing"] or comparison.later["missing"]:
        yield Harm(harms.NOT_COMPARABLE, "", "unknown", missing)
    elif comparison.later["builds"]["unknown"]:
        for package in comparison.before:
            yield Harm(harms.NOT_COMPARABLE, package, "unknown", comparison.builds_unknown)


def new_warning(case: Case) -> Iterator[Harm]:
    """A game gets a warning that it did not; with a new recipe, one that it does not get without that."""
    comparison = case.comparison
    titles = comparison.later["builds"]["titles"]
    for package, build in comparison.after.items():
        plain = comparison.replay["without_recipe"].get(package)
        for was, now in [(plain, build)] if plain else comparison.steps(package):
            for text in now["warnings"]:
                if not was["crash"] and text not in was["warnings"]:
                    yield Harm(harms.NEW_WARNING, package, "warning", text, patches=_patches_named_in(text, titles))


def _patches_named_in(warning: str, titles: Mapping[str, str]) -> tuple[str, ...]:
    def says(name: str) -> bool:
        return bool(name and name in warning and re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", warning))

    return tuple(patch for patch, title in titles.items() if says(patch) or says(title))


# The code. An analysis that differs along with the analyser counts as the code's doing.


def newly_raises_on_sketches(case: Case) -> Iterator[Harm]:
    comparison = case.comparison
    analysed = {build["crash"] for build in comparison.later["builds"]["games"].values()}
    for package in (comparison.after.keys() & comparison.before.keys()) - comparison.new.games.keys():
        build = comparison.after[package]
        if comparison.before[package]["crash"] or not build["crash"]:
            continue
        if not comparison.replay["on_old_inputs"].get(package, build)["crash"]:
            continue
        if build["crash"] in analysed:  # one fault, so one finding
            yield harms.crash(harms.CRASH, package, build)
        else:
            patches = (build["crashed_in"],) if build.get("crashed_in") else ()
            yield Harm(harms.SKETCH_CRASH, package, "crash", build["crash"], "only on sketches", "rules", patches)


def supported_build_changes(case: Case) -> Iterator[Harm]:
    for package, change in _changes_by_code(case.comparison):
        recipes = _both_recipes(package, case.comparison)
        if recipes and recipes[1]["status"] != "unsupported" and package in case.comparison.new.games:
            yield _build_harm(harms.BUILD_BY_CODE, package, change)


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
                yield Harm(harms.DECISION, package, "right", verdict_label(was), "", cause, (was["patch"],))
            elif now:
                label = verdict_label(now)
                yield Harm(harms.DECISION, package, "disagreement", label, now["outcome"], cause, (now["patch"],))


def suggestion_lost(case: Case) -> Iterator[Harm]:
    """Builds are unknown, and the rules drop or change a default patch or an inherited pick."""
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
                yield Harm(harms.SUGGESTION, package, "unsuggested", patch, cause="rules", patches=(patch,))


def sketch_departs_from_recipe(case: Case) -> Iterator[Harm]:
    """A sketch loses or changes what its recipe lists, sets or removes, a default patch, or a setting's default."""
    comparison = case.comparison
    assert comparison.later["catalog"]
    requires = comparison.later["builds"]["requires"]
    field_patches = comparison.earlier["builds"]["field_patches"] | comparison.later["builds"]["field_patches"]
    for package, change in _changes_by_code(comparison):
        recipes = _both_recipes(package, comparison)
        if not recipes or package in comparison.new.games:
            continue
        keys = comparison.later["catalog"]["keys"][package]
        stated = {*listed(recipes[1]), *keys, *(patch for key, patch in field_patches.items() if key in keys)}
        if change.change == "gained":
            departs = change.item in recipes[1]["remove"]
        elif change.implied:
            required = (other for patch in stated for other in requires.get(patch, ()))
            departs = not change.brought_by or not {*stated, *required}.isdisjoint(change.brought_by)
        else:
            departs = change.item in stated or _loses_default(change, comparison)
        if departs:
            yield _build_harm(harms.BUILD_BY_CODE, package, change)


def game_without_recipe_loses(case: Case) -> Iterator[Harm]:
    """A game with no recipe loses a default patch, or its `as_is`, `overport` or status changes."""
    comparison = case.comparison
    for package, change in _changes_by_code(comparison):
        is_loaded = comparison.before[package]["has_recipe"] or comparison.after[package]["has_recipe"]
        if is_loaded or package in comparison.old.recipes or package in comparison.new.recipes:
            continue
        if _loses_default(change, comparison) or change.item in _KEPT_WITHOUT_RECIPE:
            yield _build_harm(harms.BUILD_BY_CODE, package, change)


def _loses_default(change: BuildChange, comparison: Comparison) -> bool:
    patch = comparison.old.rules["registry"].get(change.item)
    return change.change == "lost" and not change.implied and patch is not None and patch["default_on"]


# The analyses.


def analysis_lost(case: Case) -> Iterator[Harm]:
    comparison = case.comparison
    for package in comparison.old.rules["suggestions"].keys() - comparison.new.games.keys():
        if _both_recipes(package, comparison):
            yield Harm(harms.ANALYSIS_LOST, package, "unscored", "its analysis is gone", cause="analyses")


# The recipes.


def recipe_deleted(case: Case) -> Iterator[Harm]:
    for package in case.comparison.old.recipes.keys() - case.comparison.new.recipes.keys():
        if _was_scored(package, case.comparison):
            yield Harm(harms.RECIPE_DELETED, package, "unscored", "its recipe is gone", cause="recipe")
        else:
            yield Harm(harms.RECIPE_DELETED, package, "deleted", "", cause="recipe")


def recipe_takes_away(case: Case) -> Iterator[Harm]:
    """The build loses something or changes a value, or a remove list gains or loses an entry. A date may excuse it."""
    comparison = case.comparison

    def harm_type(recipes: tuple[Recipe, Recipe], item: str) -> harms.HarmType:
        if case.require_trailer:
            return harms.NO_TRAILER
        return harms.DATED if case.is_dated(*recipes, item) else harms.UNDATED

    for package, changed in comparison.builds.items():
        recipes = _both_recipes(package, comparison)
        if not recipes or _was_skipped(package, comparison):
            continue
        for change in changed:
            # A setting that only follows from another patch comes and goes with that patch, which is judged itself.
            follows = change.implied and change.item not in recipes[1]["settings"]
            rises = change.item == "status" and raises_status(*(recipe["status"] for recipe in recipes))
            takes = change.removal or not (change.change == "gained" or follows or (rises and case.status_may_rise))
            if change.is_by("recipe") and takes:
                yield _build_harm(harm_type(recipes, change.item), package, change)
    for package, game in comparison.now.items():
        recipes = _both_recipes(package, comparison)
        if recipes and game["status"] == "unsupported" and _was_scored(package, comparison):
            yield Harm(harm_type(recipes, "status"), package, "unscored", "it is now unsupported", cause="recipe")


def doubt_brought_in(case: Case) -> Iterator[Harm]:
    for package, doubts in case.comparison.replay["doubts"].items():
        for doubt in doubts:
            patches = (doubt["item"],) if doubt["item"] in case.comparison.new.rules["registry"] else ()
            yield Harm(harms.DOUBT, package, "doubt", doubt["cause"], doubt["hint"], "recipe", patches)


def _changes_by_code(comparison: Comparison) -> Iterator[tuple[str, BuildChange]]:
    for package, changed in comparison.builds.items():
        yield from ((package, change) for change in changed if comparison.is_by_code(change))


def _both_recipes(package: str, comparison: Comparison) -> tuple[Recipe, Recipe] | None:
    old = comparison.old.recipes.get(package)
    new = comparison.new.recipes.get(package)
    return (old, new) if old and new else None


def _was_skipped(package: str, comparison: Comparison) -> bool:
    """Whether FramePort's loader passed over the earlier recipe, so that to players the mended one is new."""
    before = comparison.before[package]
    return not before["has_recipe"] and not before["crash"] and comparison.after[package]["has_recipe"]


def _was_scored(package: str, comparison: Comparison) -> bool:
    recipe = comparison.old.recipes.get(package)
    return recipe is not None and recipe["status"] != "unsupported" and package in comparison.old.rules["suggestions"]


def _build_harm(harm_type: harms.HarmType, package: str, change: BuildChange) -> Harm:
    kind: FindingKind = "removed" if change.change == "unchanged" else change.change
    if change.removal == "dropped":
        kind = "unremoved"
    return Harm(harm_type, package, kind, change.item, change.detail, change.cause, (*change.brought_by, change.patch))


_ANY_CAUSE = (engine_raises, no_longer_comparable, new_warning)
_SCORED_GAMES = (supported_build_changes, decision_worsens, suggestion_lost, analysis_lost, recipe_deleted)
_OTHER_GAMES = (newly_raises_on_sketches, sketch_departs_from_recipe, game_without_recipe_loses)
_ROWS = (*_ANY_CAUSE, *_SCORED_GAMES, *_OTHER_GAMES, doubt_brought_in)
