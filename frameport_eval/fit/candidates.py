"""Which suggested patches would fit each recipe."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.builds.model import Builds
from frameport_eval.core.records import Reasons, Recipe, Registry, Rules
from frameport_eval.score.evaluation import Inputs
from frameport_eval.score.model import Calendar
from frameport_eval.score.requirements import Requires, required_by
from frameport_eval.score.truth import introduced, is_inherited, is_newer, wanted

from .edits import edits_to_add
from .model import ADDABLE, Candidate, FitGame, FitRecipe, FitReport, Need, Proposal


class FitInputs(NamedTuple):
    """What the report needs beside the inputs of the scores. Each mapping but `requires` is by package."""

    proposals: Mapping[str, Proposal]
    reasons: Mapping[str, Reasons]
    warnings: Mapping[str, Mapping[str, list[str]]]
    builds: Builds
    requires: Requires
    file_names: Mapping[str, str]
    file_contents: Mapping[str, bytes]


def proposals(
    recipes: Mapping[str, Recipe], rules: Rules, reasons: Mapping[str, Reasons]
) -> dict[str, Proposal]:
    """Map each package that has candidates to them, and to what its recipe wants."""
    found = {}
    registry = rules["registry"]
    for package in sorted(recipes.keys() & reasons.keys()):
        recipe = recipes[package]
        suggestion = rules["suggestions"][package]
        want = wanted(recipe, suggestion, registry)
        candidates = reasons[package]["fits"].keys() - {
            *want["patches"],
            *recipe["alt"],
            *recipe["remove"],
        }
        if candidates:
            want["patches"] = {
                patch: params for patch, params in want["patches"].items() if patch in registry
            }
            want["alt"] = [patch for patch in want["alt"] if patch in registry]
            additions = {patch: suggestion["got"]["patches"][patch] for patch in sorted(candidates)}
            found[package] = Proposal(
                want=want, status=recipe["status"], as_is=recipe["as_is"], additions=additions
            )
    return found


def _list_key(category: str) -> str:
    """Return the recipe key under which a patch of this category is added."""
    return "overport_extra" if category == "overport" else category


def fit_report(inputs: Inputs, fit: FitInputs, example: bool) -> FitReport:
    recipes = inputs.recipes
    analysed: list[FitGame] = []
    for package in sorted(recipes.keys() & inputs.games.keys()):
        additions = fit.proposals[package]["additions"] if package in fit.proposals else {}
        analysed.append(
            {
                **_recipe_fields(recipes[package]),
                "converted": inputs.games[package]["converted"],
                "file": fit.file_names[package],
                "build_unknown": _why_build_unknown(package, fit.builds),
                "candidates": [_candidate(package, patch, inputs, fit) for patch in additions],
            }
        )
    unanalysed = [
        _recipe_fields(recipes[package]) for package in sorted(recipes.keys() - inputs.games.keys())
    ]
    return _with_totals(analysed, unanalysed, example)


def narrowed(report: FitReport, kind: str, name: str) -> FitReport:
    """Return the part of the report that is about one game or one patch."""
    games = report["games"]
    unanalysed = report["metadata_only"]
    if kind == "game":
        games = [game for game in games if game["package"] == name]
        unanalysed = [recipe for recipe in unanalysed if recipe["package"] == name]
    else:
        games = [
            {**game, "candidates": [one for one in game["candidates"] if one["patch"] == name]}
            for game in games
        ]
    return _with_totals(games, unanalysed, report["example"])


def _with_totals(analysed: list[FitGame], unanalysed: list[FitRecipe], example: bool) -> FitReport:
    every = [candidate for game in analysed for candidate in game["candidates"]]
    actions = Counter(candidate["patch"] for candidate in every if candidate["needs_action"])
    return {
        "example": example,
        "candidate_count": len(every),
        "games_with_candidates": sum(bool(game["candidates"]) for game in analysed),
        "totals_by_patch": dict(Counter(candidate["patch"] for candidate in every)),
        "action_count": actions.total(),
        "games_with_actions": sum(
            any(one["needs_action"] for one in game["candidates"]) for game in analysed
        ),
        "actions_by_patch": dict(actions),
        "games": analysed,
        "metadata_only": unanalysed,
    }


def _candidate(package: str, patch: str, inputs: Inputs, fit: FitInputs) -> Candidate:
    proposal = fit.proposals[package]
    recipe = inputs.recipes[package]
    registry = inputs.rules["registry"]
    facts = registry[patch]
    inherited = is_inherited(patch, recipe, registry)
    if _why_build_unknown(package, fit.builds):
        in_build = None
        is_given = inherited
    else:
        in_build = patch in fit.builds.games[package]["patches"]
        is_given = in_build
    need = _need(patch, recipe, is_given, inputs.calendar)
    required = [
        other
        for other in required_by(patch, fit.requires)
        if other not in proposal["want"]["patches"]
    ]
    edits = []
    why_no_edits = ""
    if need in ADDABLE:
        why_no_edits = _why_not_listable(patch, required, recipe, proposal, registry)
    if need in ADDABLE and not why_no_edits:
        edits = edits_to_add(fit.file_contents[package], by_list([patch, *required], registry))
        if not edits:
            why_no_edits = "no line fits the way that the file is written"
    listed = [other for other, category in recipe["add"].items() if category == facts["category"]]
    return {
        "patch": patch,
        "category": facts["category"],
        "reason": fit.reasons[package]["fits"][patch],
        "experimental": facts["experimental"],
        "strict": facts["strict"],
        "intro_date": inputs.calendar["dates"].get(patch),
        "uncommitted": patch in inputs.calendar["uncommitted"],
        "newer_patch": is_newer(patch, _entry_date(recipe), inputs.calendar),
        "inherited": inherited,
        "recipe_line": ""
        if inherited
        else f"{_list_key(facts['category'])}: [{', '.join([*listed, patch])}]",
        "warnings": fit.warnings[package][patch],
        "in_build": in_build,
        "need": need,
        "needs_action": need == "action",
        "requires": required,
        "edits": edits,
        "why_no_edits": why_no_edits,
    }


def _need(patch: str, recipe: Recipe, is_given: bool, calendar: Calendar) -> Need:
    """Return a candidate's need. `is_given` says whether players get the patch anyway."""
    if is_given:
        return "anyway"
    if recipe["status"] == "unsupported":
        return "unsupported"
    day = _entry_date(recipe)
    if is_newer(patch, day, calendar):
        return "action"
    if not day or introduced(patch, calendar) == "unknown":
        return "undated"
    return "older"


def _entry_date(recipe: Recipe) -> str:
    return recipe["verified"] or recipe["updated"]


def _why_build_unknown(package: str, builds: Builds) -> str:
    """Return why nothing can be said of what the game's recipe gives its players, or an empty text."""
    if builds.unknown:
        return builds.unknown
    build = builds.games[package]
    if build["crash"]:
        return f"the engine raises {build['crash']}"
    return "" if build["has_recipe"] else "FramePort skips the recipe"


def _why_not_listable(
    patch: str, required: Sequence[str], recipe: Recipe, proposal: Proposal, registry: Registry
) -> str:
    """Return why naming the patch in a list would not do, or an empty text."""
    category = registry[patch]["category"]
    if category == "adapter" or (category == "device" and proposal["additions"][patch]):
        return "it takes a value, which a list cannot hold"
    for other in required:
        if other in recipe["remove"]:
            return f"it requires {other}, which the recipe removes"
        if other not in registry:
            return f"it requires {other}, which the checkout lacks"
    return ""


def by_list(patches: Iterable[str], registry: Registry) -> dict[str, list[str]]:
    """Map recipe keys to the patches that go there. A required adapter setting has no list: the engine adds it."""
    lists: dict[str, list[str]] = {}
    for patch in patches:
        category = registry[patch]["category"]
        if category != "adapter":
            lists.setdefault(_list_key(category), []).append(patch)
    return lists


def _recipe_fields(recipe: Recipe) -> FitRecipe:
    return {
        "package": recipe["package"],
        "title": recipe["title"],
        "engine": recipe["engine"],
        "xr": recipe["xr"],
        "status": recipe["status"],
        "verified_date": recipe["verified"],
        "updated": recipe["updated"],
        "entry_date": _entry_date(recipe),
    }
