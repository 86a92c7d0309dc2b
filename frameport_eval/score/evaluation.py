"""Score each game, and pick out and rank what the scores show."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from frameport_eval.core.records import Game, Recipe, Rules, Suggestion

from .metrics import compare, count_exact, summed
from .model import (
    Calendar,
    Decision,
    Decisions,
    Disagreement,
    Figures,
    Score,
    ScoredGame,
    SetAside,
    Signature,
    Summary,
)
from .outcomes import faults, judge
from .signature import STATUS, Choice, decisions, scopes, signature
from .split import assign
from .truth import wanted, why_set_aside


class Inputs(NamedTuple):
    """Everything that a score depends on."""

    games: Mapping[str, Game]
    recipes: Mapping[str, Recipe]
    rules: Rules
    calendar: Calendar
    runtime_only: Collection[str]


class _Scope(NamedTuple):
    """What a recipe wants and what the rules give, in the headline or in the runtime scope."""

    want_fields: Signature
    got_fields: Signature
    want: dict[str, Choice]  # `want_fields`, split into single choices by name
    got: dict[str, Choice]


def score_games(inputs: Inputs, known: Mapping[str, ScoredGame] = {}) -> list[ScoredGame]:
    """Score every game that has both an analysis and a recipe, in the order of their packages.

    The `known` games have been scored on the same inputs before, so only their split is updated.
    """
    scored: list[ScoredGame] = []
    for package, split in assign(inputs.games, inputs.recipes).items():
        if package in known:
            scored.append({**known[package], "split": split})
        else:
            scored.append(_score_game(package, split, inputs))
    return scored


def _score_game(package: str, split: str, inputs: Inputs) -> ScoredGame:
    recipe = inputs.recipes[package]
    game = inputs.games[package]
    registry = inputs.rules["registry"]
    suggestion = inputs.rules["suggestions"][package]
    defaults = suggestion["defaults"]
    want = signature(wanted(recipe, suggestion, registry), defaults, recipe, registry)
    got = signature(suggestion["got"], defaults, recipe, registry)
    want_headline, want_runtime = scopes(want, inputs.runtime_only)
    got_headline, got_runtime = scopes(got, inputs.runtime_only)
    headline = _scope(want_headline, got_headline)
    runtime = _scope(want_runtime, got_runtime)
    set_aside = _set_aside(headline, recipe, inputs)
    strict = _strict_score(headline)
    return {
        "package": package,
        "title": recipe["title"],
        "engine": game["engine"],
        "status": recipe["status"],
        "split": split,
        "converted": game["converted"],
        "shared": bool(recipe["issue"]),
        "analysis_version": game["analysis_version"],
        "want": want,
        "got": got,
        "score": {
            "headline": strict,
            "headline_dated": _dated_score(headline, strict, set_aside),
            "runtime": _strict_score(runtime),
        },
        "platform_decisions": _count_platform_decisions(headline, suggestion),
        "decisions": [
            *judge(headline.want, headline.got, set_aside, runtime=False),
            *_status_disagreement(want, got, runtime=STATUS in want_runtime),
            *judge(runtime.want, runtime.got, {}, runtime=True),
        ],
    }


def _scope(want: Signature, got: Signature) -> _Scope:
    return _Scope(want, got, decisions(want), decisions(got))


def _set_aside(headline: _Scope, recipe: Recipe, inputs: Inputs) -> dict[str, SetAside]:
    """Map each decision that the dated score leaves out to the reason."""
    found = {}
    for name, choice in sorted((headline.want | headline.got).items()):
        if why := why_set_aside(choice, recipe, inputs.rules["registry"], inputs.calendar):
            found[name] = why
    return found


def _strict_score(scope: _Scope) -> Score:
    """Score every decision of a scope. The game is exact only if all its fields are equal."""
    score = compare(_values(scope.want), _values(scope.got))
    score["fields"] = {
        field: value == scope.got_fields[field] for field, value in scope.want_fields.items()
    }
    score["exact"] = scope.want_fields == scope.got_fields
    return score


def _dated_score(headline: _Scope, strict: Score, set_aside: dict[str, SetAside]) -> Score:
    """Score the headline without the decisions that are set aside."""
    score = compare(_values(headline.want, set_aside), _values(headline.got, set_aside))
    if headline.want_fields.get(STATUS) != headline.got_fields.get(STATUS):
        score["exact"] = False
    score["gap"] = {name: value for name, value in strict["extra"].items() if name in set_aside}
    score["set_aside"] = set_aside
    return score


def _values(choices: Mapping[str, Choice], without: Collection[str] = ()) -> Decisions:
    return {name: choice.value for name, choice in choices.items() if name not in without}


def _count_platform_decisions(headline: _Scope, suggestion: Suggestion) -> int:
    """Count the right `remove:` decisions of a flat or 32-bit game, which its platform gives it."""
    if not suggestion["flat"] and not suggestion["only_32bit"]:
        return 0
    removals = {name for name, choice in headline.want.items() if choice.kind == "remove"}
    return len(removals & headline.got.keys())


def _status_disagreement(want: Signature, got: Signature, runtime: bool) -> list[Decision]:
    """Return an entry if only one of the recipe and the rules calls the game unsupported.

    It is listed with the decisions, but is not counted in precision or recall.
    """
    if want[STATUS] == got[STATUS]:
        return []
    flag = {STATUS: Choice(STATUS, "flag", True)}
    if want[STATUS]:
        return judge(want=flag, got={}, set_aside={}, runtime=runtime)
    return judge(want={}, got=flag, set_aside={}, runtime=runtime)


def supported(games: Iterable[ScoredGame]) -> list[ScoredGame]:
    """Return the games that count: those whose recipe does not call them unsupported."""
    return [game for game in games if game["status"] != "unsupported"]


def unsupported(games: Iterable[ScoredGame]) -> list[ScoredGame]:
    return [game for game in games if game["status"] == "unsupported"]


def worst_first(games: Iterable[ScoredGame]) -> list[ScoredGame]:
    """Sort the games by their number of real disagreements, the most first."""
    return sorted(games, key=lambda game: (-len(faults(game)), game["package"]))


def figures(games: Iterable[ScoredGame]) -> Figures:
    """Return the few totals that comparisons show."""
    scores = [game["score"] for game in supported(games)]
    strict = [score["headline"] for score in scores]
    dated = [score["headline_dated"] for score in scores]
    return {
        "games": len(scores),
        "strict_exact": count_exact(strict),
        "strict_f1": summed(strict)["f1"],
        "dated_exact": count_exact(dated),
        "dated_f1": summed(dated)["f1"],
    }


def ranked(
    summary: Summary, picked: Collection[str], pulled_in: Mapping[str, list[str]]
) -> list[Disagreement]:
    """Rank the real disagreements, the most common first.

    A missed patch that is `picked` for no game comes last. A patch that is only `pulled_in`
    follows the patch that requires it, and the two rank as the worse of them does.
    """
    missed_patches = summary["patches"]  # by the decision's name
    never_picked = {name for name, patch in missed_patches.items() if patch not in picked}
    disagreements = []
    for name, counts in summary["totals"]["headline_dated"]["per_patch"].items():
        if counts["fn"] or counts["fp"]:
            disagreement = Disagreement(
                decision=name,
                missed=counts["fn"],
                wrong=counts["fp"],
                right=counts["tp"],
                never_picked=name in never_picked,
                required_by=pulled_in.get(name, []),
            )
            disagreements.append(disagreement)
    return _grouped_under_parents(sorted(disagreements, key=_rank))


def _rank(disagreement: Disagreement) -> tuple[bool, int, str]:
    games = disagreement["missed"] + disagreement["wrong"]
    return disagreement["never_picked"], -games, disagreement["decision"]


def _grouped_under_parents(disagreements: Sequence[Disagreement]) -> list[Disagreement]:
    """Put each pulled-in patch after the first that requires it.

    Such a family takes the place of whichever of its members came first.
    """
    names = [disagreement["decision"] for disagreement in disagreements]
    families: dict[str, list[Disagreement]] = {}
    for disagreement in disagreements:
        parents = [name for name in names if name in disagreement["required_by"]]
        if parents:
            families.setdefault(parents[0], []).append(disagreement)
        else:
            families.setdefault(disagreement["decision"], []).insert(0, disagreement)
    return list(chain.from_iterable(families.values()))
