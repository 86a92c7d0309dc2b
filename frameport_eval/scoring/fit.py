"""Which suggested patches would fit each recipe."""

from collections import Counter
from collections.abc import Mapping

from ..schema.records import Choices, Patches, Proposal, Reasons, Recipe, Rules, Suggestion
from ..schema.results import Candidate, FitGame, FitRecipe, FitReport
from .dated import is_inherited, is_newer
from .evaluation import Inputs
from .truth import wanted

_ADD_LISTS = {"overport": "overport_extra"}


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
    inputs: Inputs,
    reasons: Mapping[str, Reasons],
    proposed: Mapping[str, Proposal],
    warnings: Mapping[str, Mapping[str, list[str]]],
    example: bool,
) -> FitReport:
    games = inputs.games
    recipes = inputs.recipes
    registry = inputs.rules["registry"]
    calendar = inputs.calendar

    def candidate(recipe: Recipe, patch: str) -> Candidate:
        facts = registry[patch]
        inherited = is_inherited(patch, recipe, registry)
        return {
            "patch": patch,
            "category": facts["category"],
            "reason": reasons[recipe["package"]]["fits"][patch],
            "experimental": facts["experimental"],
            "strict": facts["strict"],
            "intro_date": calendar["dates"].get(patch),
            "uncommitted": patch in calendar["uncommitted"],
            "newer_patch": is_newer(patch, _header(recipe)["entry_date"], calendar),
            "inherited": inherited,
            "recipe_line": "" if inherited else recipe_line(recipe, patch, facts["category"]),
            "warnings": warnings[recipe["package"]][patch],
        }

    analysed: list[FitGame] = []
    for package in sorted(recipes.keys() & games.keys()):
        additions = proposed[package]["additions"] if package in proposed else {}
        found = [candidate(recipes[package], patch) for patch in additions]
        analysed.append({**_header(recipes[package]), "converted": games[package]["converted"], "candidates": found})
    by_patch = Counter(found["patch"] for game in analysed for found in game["candidates"])
    return {
        "example": example,
        "candidate_count": by_patch.total(),
        "games_with_candidates": len(proposed),
        "totals_by_patch": dict(by_patch),
        "games": analysed,
        "metadata_only": [_header(recipes[package]) for package in sorted(recipes.keys() - games.keys())],
    }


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
