"""Which suggested patches would fit each recipe."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.builds.model import Builds
from frameport_eval.core.records import Choices, Reasons, Recipe, Registry, Rules
from frameport_eval.score.evaluation import Inputs
from frameport_eval.score.model import Calendar
from frameport_eval.score.requirements import Requires, required_by
from frameport_eval.score.truth import introduced, is_inherited, is_newer, wanted

from .edits import edits_to_add
from .model import ADDABLE, Candidate, FitGame, FitRecipe, FitReport, Need, Proposal, RecipeEdit


class FitInputs(NamedTuple):
    """What the report needs beside `Inputs`. Every mapping but `requires` is by package."""

    proposals: Mapping[str, Proposal]
    reasons: Mapping[str, Reasons]
    warnings: Mapping[str, Mapping[str, list[str]]]  # then by the candidate that was added
    builds: Builds
    requires: Requires
    file_names: Mapping[str, str]
    file_contents: Mapping[str, bytes]


def proposals(
    recipes: Mapping[str, Recipe], rules: Rules, reasons: Mapping[str, Reasons]
) -> dict[str, Proposal]:
    """Find each recipe's candidates, and return a proposal for each package that has some.

    A candidate is an opt-in patch that the rules pick and that the recipe does not mention.
    """
    found = {}
    registry = rules["registry"]
    for package in sorted(recipes.keys() & reasons.keys()):
        recipe = recipes[package]
        suggestion = rules["suggestions"][package]
        want = wanted(recipe, suggestion, registry)
        mentioned = {*want["patches"], *recipe["alt"], *recipe["remove"]}
        candidates = sorted(reasons[package]["fits"].keys() - mentioned)
        if not candidates:
            continue
        found[package] = Proposal(
            want=_without_unknown_patches(want, registry),
            status=recipe["status"],
            as_is=recipe["as_is"],
            additions={patch: suggestion["got"]["patches"][patch] for patch in candidates},
        )
    return found


def _without_unknown_patches(want: Choices, registry: Registry) -> Choices:
    patches = {patch: params for patch, params in want["patches"].items() if patch in registry}
    alt = [patch for patch in want["alt"] if patch in registry]
    return {**want, "patches": patches, "alt": alt}


def fit_report(inputs: Inputs, fit: FitInputs, example: bool) -> FitReport:
    """Return every recipe with its candidates, and the totals."""
    analysed = []
    unanalysed = []
    for package in sorted(inputs.recipes):
        if package in inputs.games:
            analysed.append(_fit_game(package, inputs, fit))
        else:
            unanalysed.append(_recipe_fields(inputs.recipes[package]))
    return _with_totals(analysed, unanalysed, example)


def narrowed(report: FitReport, kind: str, name: str) -> FitReport:
    """Return the part of the report that is about `name`, whose `kind` is "game" or "patch"."""
    games = report["games"]
    unanalysed = report["metadata_only"]
    if kind == "game":
        games = [game for game in games if game["package"] == name]
        unanalysed = [recipe for recipe in unanalysed if recipe["package"] == name]
    else:
        games = [_with_only(name, game) for game in games]
    return _with_totals(games, unanalysed, report["example"])


def _with_only(patch: str, game: FitGame) -> FitGame:
    """Return the game with no candidate but this patch."""
    candidates = [candidate for candidate in game["candidates"] if candidate["patch"] == patch]
    return {**game, "candidates": candidates}


def all_candidates(games: Iterable[FitGame]) -> Iterator[Candidate]:
    for game in games:
        yield from game["candidates"]


def needing_action(candidates: Iterable[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates if candidate["needs_action"]]


def _with_totals(analysed: list[FitGame], unanalysed: list[FitRecipe], example: bool) -> FitReport:
    candidates = list(all_candidates(analysed))
    actions = needing_action(candidates)
    games_with_candidates = [game for game in analysed if game["candidates"]]
    games_with_actions = [game for game in analysed if needing_action(game["candidates"])]
    return {
        "example": example,
        "candidate_count": len(candidates),
        "games_with_candidates": len(games_with_candidates),
        "totals_by_patch": dict(Counter(candidate["patch"] for candidate in candidates)),
        "action_count": len(actions),
        "games_with_actions": len(games_with_actions),
        "actions_by_patch": dict(Counter(candidate["patch"] for candidate in actions)),
        "games": analysed,
        "metadata_only": unanalysed,
    }


def _fit_game(package: str, inputs: Inputs, fit: FitInputs) -> FitGame:
    additions = fit.proposals[package]["additions"] if package in fit.proposals else {}
    return {
        **_recipe_fields(inputs.recipes[package]),
        "converted": inputs.games[package]["converted"],
        "file": fit.file_names[package],
        "build_unknown": _why_build_unknown(package, fit.builds),
        "candidates": [_candidate(package, patch, inputs, fit) for patch in additions],
    }


def _candidate(package: str, patch: str, inputs: Inputs, fit: FitInputs) -> Candidate:
    """Describe one patch that a recipe could gain: whether it needs it, and how to add it."""
    proposal = fit.proposals[package]
    recipe = inputs.recipes[package]
    registry = inputs.rules["registry"]
    category = registry[patch]["category"]
    inherited = is_inherited(patch, recipe, registry)
    if _why_build_unknown(package, fit.builds):
        in_build = None
        players_get_it = inherited
    else:
        in_build = patch in fit.builds.games[package]["patches"]
        players_get_it = in_build
    need = _need(patch, recipe, players_get_it, inputs.calendar)
    already_wanted = proposal["want"]["patches"]
    required = [other for other in required_by(patch, fit.requires) if other not in already_wanted]
    edits: list[RecipeEdit] = []
    why_no_edits = ""
    if need in ADDABLE:
        edits, why_no_edits = _edits_or_why_none(package, patch, required, inputs, fit)
    return {
        "patch": patch,
        "category": category,
        "reason": fit.reasons[package]["fits"][patch],
        "experimental": registry[patch]["experimental"],
        "strict": registry[patch]["strict"],
        "intro_date": inputs.calendar["dates"].get(patch),
        "uncommitted": patch in inputs.calendar["uncommitted"],
        "newer_patch": is_newer(patch, _entry_date(recipe), inputs.calendar),
        "inherited": inherited,
        "recipe_line": "" if inherited else _recipe_line(patch, category, recipe),
        "warnings": fit.warnings[package][patch],
        "in_build": in_build,
        "need": need,
        "needs_action": need == "action",
        "requires": required,
        "edits": edits,
        "why_no_edits": why_no_edits,
    }


def _edits_or_why_none(
    package: str, patch: str, required: Sequence[str], inputs: Inputs, fit: FitInputs
) -> tuple[list[RecipeEdit], str]:
    """Return the edits that add a patch and those `required` to a recipe, or why there are none."""
    recipe = inputs.recipes[package]
    registry = inputs.rules["registry"]
    if why := _why_not_listable(patch, required, recipe, fit.proposals[package], registry):
        return [], why
    edits = edits_to_add(fit.file_contents[package], by_recipe_key([patch, *required], registry))
    if not edits:
        return [], "no line fits the way that the file is written"
    return edits, ""


def _recipe_line(patch: str, category: str, recipe: Recipe) -> str:
    """Return the recipe's list for this category as one line of YAML, with the patch added."""
    listed = [other for other in recipe["add"] if recipe["add"][other] == category]
    return f"{_list_key(category)}: [{', '.join([*listed, patch])}]"


def _list_key(category: str) -> str:
    """Return the recipe key under which a patch of this category is added."""
    return "overport_extra" if category == "overport" else category


def _need(patch: str, recipe: Recipe, players_get_it: bool, calendar: Calendar) -> Need:
    """Return what a candidate asks of the catalog's maintainer. `Need` explains each answer."""
    if players_get_it:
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
    """Return the day that the recipe was verified, or else updated, or an empty text."""
    return recipe["verified"] or recipe["updated"]


def _why_build_unknown(package: str, builds: Builds) -> str:
    """Return why it is unknown what the game's recipe gives its players, or an empty text."""
    if builds.unknown:
        return builds.unknown
    build = builds.games[package]
    if build["crash"]:
        return f"the engine raises {build['crash']}"
    return "" if build["has_recipe"] else "FramePort skips the recipe"


def _why_not_listable(
    patch: str, required: Sequence[str], recipe: Recipe, proposal: Proposal, registry: Registry
) -> str:
    """Return why the patch cannot simply be added to a list of the recipe, or an empty text."""
    category = registry[patch]["category"]
    if category == "adapter" or (category == "device" and proposal["additions"][patch]):
        return "it takes a value, which a list cannot hold"
    for other in required:
        if other in recipe["remove"]:
            return f"it requires {other}, which the recipe removes"
        if other not in registry:
            return f"it requires {other}, which the checkout lacks"
    return ""


def by_recipe_key(patches: Iterable[str], registry: Registry) -> dict[str, list[str]]:
    """Group patches by the key of the recipe's list that they go into, such as `frame`.

    An adapter setting has no list. If a patch requires one, the engine adds it.
    """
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
