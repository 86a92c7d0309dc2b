"""Which suggested patches would fit each recipe."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.builds.model import Builds
from frameport_eval.core.records import Choices, Patches, Reasons, Recipe, Registry, Rules, Suggestion
from frameport_eval.score.evaluation import Inputs
from frameport_eval.score.requirements import Requires, required_by
from frameport_eval.score.truth import is_inherited, is_newer, wanted

from .model import Candidate, FitGame, FitRecipe, FitReport, Proposal, RecipeEdit

_ADD_LISTS = {"overport": "overport_extra"}


class FitAnswers(NamedTuple):
    """What the engine has said. The first two are by package."""

    reasons: Mapping[str, Reasons]
    warnings: Mapping[str, Mapping[str, list[str]]]
    builds: Builds
    requires: Requires


class RecipeFiles(NamedTuple):
    names: Mapping[str, str]  # by package
    edits_to_add: Callable[[str, Mapping[str, Sequence[str]]], list[RecipeEdit]]  # given a package, and key -> patches


def candidates(recipe: Recipe, want: Choices, suggestion: Suggestion, reasons: Reasons) -> Patches:
    return {
        patch: suggestion["got"]["patches"][patch]
        for patch in sorted(reasons["fits"])
        if patch not in want["patches"] and patch not in recipe["alt"] and patch not in recipe["remove"]
    }


def proposals(recipes: Mapping[str, Recipe], rules: Rules, reasons: Mapping[str, Reasons]) -> dict[str, Proposal]:
    found: dict[str, Proposal] = {}
    registry = rules["registry"]
    for package in sorted(recipes.keys() & reasons.keys()):
        recipe = recipes[package]
        suggestion = rules["suggestions"][package]
        want = wanted(recipe, suggestion, registry)
        if additions := candidates(recipe, want, suggestion, reasons[package]):
            want["patches"] = {patch: params for patch, params in want["patches"].items() if patch in registry}
            want["alt"] = [patch for patch in want["alt"] if patch in registry]
            found[package] = {
                "want": want,
                "status": recipe["status"],
                "as_is": recipe["as_is"],
                "additions": additions,
            }
    return found


def list_key(category: str) -> str:
    """The recipe key under which a patch of this category is added."""
    return _ADD_LISTS.get(category, category)


def recipe_line(recipe: Recipe, patch: str, category: str) -> str:
    """The recipe's whole list with the patch in it, since a second `frame:` key would break the file."""
    listed = [other for other, named_in in recipe["add"].items() if named_in == category]
    return f"{list_key(category)}: [{', '.join([*listed, patch])}]"


def fit_report(
    inputs: Inputs, proposed: Mapping[str, Proposal], answers: FitAnswers, files: RecipeFiles, example: bool
) -> FitReport:
    recipes = inputs.recipes
    analysed: list[FitGame] = []
    for package in sorted(recipes.keys() & inputs.games.keys()):
        found = []
        if proposal := proposed.get(package):
            found = [_candidate(package, patch, proposal, inputs, answers, files) for patch in proposal["additions"]]
        analysed.append(
            {
                **_header(recipes[package]),
                "converted": inputs.games[package]["converted"],
                "file": files.names[package],
                "build_unknown": _why_build_unknown(package, answers.builds),
                "candidates": found,
            }
        )
    every = [candidate for game in analysed for candidate in game["candidates"]]
    actions = Counter(candidate["patch"] for candidate in every if candidate["needs_action"])
    return {
        "example": example,
        "candidate_count": len(every),
        "games_with_candidates": len(proposed),
        "totals_by_patch": dict(Counter(candidate["patch"] for candidate in every)),
        "action_count": actions.total(),
        "games_with_actions": sum(any(one["needs_action"] for one in game["candidates"]) for game in analysed),
        "actions_by_patch": dict(actions),
        "games": analysed,
        "metadata_only": [_header(recipes[package]) for package in sorted(recipes.keys() - inputs.games.keys())],
    }


def _candidate(
    package: str, patch: str, proposal: Proposal, inputs: Inputs, answers: FitAnswers, files: RecipeFiles
) -> Candidate:
    recipe = inputs.recipes[package]
    registry = inputs.rules["registry"]
    facts = registry[patch]
    inherited = is_inherited(patch, recipe, registry)
    if _why_build_unknown(package, answers.builds):
        in_build = None
        needs_action = not inherited
    else:
        in_build = patch in answers.builds["games"][package]["patches"]
        needs_action = not in_build
    required = [other for other in required_by(patch, answers.requires) if other not in proposal["want"]["patches"]]
    edits = []
    why_no_edits = ""
    if needs_action:
        why_no_edits = _why_not_listable(patch, required, recipe, proposal, registry)
    if needs_action and not why_no_edits:
        edits = files.edits_to_add(package, _by_list([patch, *required], registry))
        if not edits:
            why_no_edits = "no line fits the way that the file is written"
    return {
        "patch": patch,
        "category": facts["category"],
        "reason": answers.reasons[package]["fits"][patch],
        "experimental": facts["experimental"],
        "strict": facts["strict"],
        "intro_date": inputs.calendar["dates"].get(patch),
        "uncommitted": patch in inputs.calendar["uncommitted"],
        "newer_patch": is_newer(patch, _header(recipe)["entry_date"], inputs.calendar),
        "inherited": inherited,
        "recipe_line": "" if inherited else recipe_line(recipe, patch, facts["category"]),
        "warnings": answers.warnings[package][patch],
        "in_build": in_build,
        "needs_action": needs_action,
        "requires": required,
        "edits": edits,
        "why_no_edits": why_no_edits,
    }


def _why_build_unknown(package: str, builds: Builds) -> str:
    """Why nothing can be said of what the game's recipe gives its players, or nothing."""
    if builds["unknown"]:
        return builds["unknown"]
    build = builds["games"][package]
    if build["crash"]:
        return f"the engine raises {build['crash']}"
    return "" if build["has_recipe"] else "FramePort skips the recipe"


def _why_not_listable(
    patch: str, required: Sequence[str], recipe: Recipe, proposal: Proposal, registry: Registry
) -> str:
    """Why naming the patch in a list would not do, or nothing."""
    category = registry[patch]["category"]
    if category == "adapter" or (category == "device" and proposal["additions"][patch]):
        return "it takes a value, which a list cannot hold"
    for other in required:
        if other in recipe["remove"]:
            return f"it requires {other}, which the recipe removes"
        if other not in registry:
            return f"it requires {other}, which the checkout lacks"
    return ""


def _by_list(patches: Sequence[str], registry: Registry) -> dict[str, list[str]]:
    """Recipe key -> the patches that go there. A required adapter setting has no list, and is left to the engine."""
    lists: dict[str, list[str]] = {}
    for patch in patches:
        category = registry[patch]["category"]
        if category != "adapter":
            lists.setdefault(list_key(category), []).append(patch)
    return lists


def _header(recipe: Recipe) -> FitRecipe:
    return {
        "package": recipe["package"],
        "title": recipe["title"],
        "engine": recipe["engine"],
        "xr": recipe["xr"],
        "status": recipe["status"],
        "verified_date": recipe["verified"],
        "updated": recipe["updated"],
        "entry_date": recipe["verified"] or recipe["updated"],
    }
