"""What `fit-report --diff` adds to a recipe."""

from collections.abc import Callable, Mapping, Sequence

from frameport_eval.core.errors import Problem
from frameport_eval.core.records import Registry

from .candidates import by_recipe_key, needing_action
from .edits import edits_to_add
from .model import ADDABLE, Candidate, FitGame, RecipeEdit

Additions = Mapping[str, Sequence[Candidate]]  # the candidates to add to each recipe, by package
# Returns the engine's warnings for each of the games, once its recipe has these additions.
AskWarnings = Callable[[Additions], Mapping[str, Sequence[str]]]


def chosen_candidates(game: FitGame, is_named: bool) -> list[Candidate]:
    """Return the candidates that the diff should add to a game's recipe.

    Those are the ones that need action or, if the user named the game, every `ADDABLE` one.
    """
    if is_named:
        return [candidate for candidate in game["candidates"] if candidate["need"] in ADDABLE]
    return needing_action(game["candidates"])


def without_new_warnings(additions: Additions, ask: AskWarnings) -> dict[str, list[Candidate]]:
    """Take the edits from each candidate that would bring a new warning, which fails `check`.

    A game's candidates are tried in turn, each on top of those before it. All games go at once.
    """
    tried: dict[str, list[Candidate]] = {package: [] for package in additions}
    old_warnings = ask(tried)
    for turn in range(max(map(len, additions.values()), default=0)):
        next_ones = {
            package: candidates[turn]
            for package, candidates in additions.items()
            if turn < len(candidates)
        }
        warnings = ask({package: [*tried[package], next_ones[package]] for package in next_ones})
        for package, candidate in next_ones.items():
            new = [text for text in warnings[package] if text not in old_warnings[package]]
            if new:
                why = f'the engine would then warn "{new[0]}"'
                candidate = {**candidate, "edits": [], "why_no_edits": why}
            tried[package].append(candidate)
    return tried


def combined_edits(
    candidates: Sequence[Candidate], file: str, data: bytes, registry: Registry
) -> tuple[list[RecipeEdit], list[Problem]]:
    """Return the edits that add all these candidates to one recipe's file, and the warnings.

    There is a warning for each candidate that is left out, or is added but needs no action.
    """
    patches = []
    for candidate in candidates:
        if candidate["edits"]:
            patches += [candidate["patch"], *candidate["requires"]]
    additions = by_recipe_key(dict.fromkeys(patches), registry)
    edits = edits_to_add(data, additions) if additions else []

    problems = []
    for candidate in candidates:
        patch = candidate["patch"]
        if not candidate["edits"] or not edits:
            why = candidate["why_no_edits"] or "its edit does not fit beside the others"
            cause = f"the diff leaves out {patch}, since {why}"
            problems.append(Problem("warning", "no-edit", cause, "add it by hand", file))
        elif not candidate["needs_action"]:
            cause = f"the diff adds {patch}, which is not known to be newer than the recipe"
            hint = "try it in the game first"
            problems.append(Problem("warning", "not-newer", cause, hint, file))
    return edits, problems
