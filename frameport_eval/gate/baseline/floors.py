"""The two floors: the strict exact ratio and F1 of all games, as `accept` last saw them.

A *measure* is one of those two. The *accepted* games are those that were scored then.
"""

from collections.abc import Collection, Mapping, Sequence

from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.verdict.case import Case
from frameport_eval.score.evaluation import score_games, supported
from frameport_eval.score.metrics import f1_fraction, ratio, summed
from frameport_eval.score.model import ScoredGame
from frameport_eval.score.outcomes import GAPS, headline

from .model import Baseline, Floor


def floors_of(games: Sequence[ScoredGame]) -> dict[str, float]:
    """Return the measures of these games, rounded down to two decimals."""
    floors = {}
    for measure, (part, whole) in _fractions(supported(games)).items():
        whole_percent = 100 * part // whole if whole else 0
        floors[measure] = whole_percent / 100
    return floors


def check_floors(baseline: Baseline, case: Case) -> list[Floor]:
    """Compare today's value of each measure with its floor."""
    return [_check_floor(measure, baseline, case) for measure in baseline["floors"]]


def _check_floor(measure: str, baseline: Baseline, case: Case) -> Floor:
    """Say whether a measure passes. If it is below its floor, `only` names any sole cause."""
    comparison = case.comparison
    floor = baseline["floors"][measure]
    value = _value(measure, supported(comparison.now.values()))
    if value >= floor:
        return Floor(measure=measure, value=value, floor=floor, passed=True, only="")

    harmless_cause = _harmless_cause(measure, baseline, comparison)
    if harmless_cause:
        return Floor(measure=measure, value=value, floor=floor, passed=True, only=harmless_cause)

    # It fails. Gaps are named as the cause only if the code and the analyses did no other harm.
    sole_cause = ""
    if all(finding.cause == "recipe" for finding in case.findings):
        sole_cause = _gaps_as_cause(measure, baseline, comparison)
    return Floor(measure=measure, value=value, floor=floor, passed=False, only=sole_cause)


def _harmless_cause(measure: str, baseline: Baseline, comparison: Comparison) -> str:
    """Return why a measure fell, if the rules are not to blame. Otherwise return "".

    Each step takes one other cause away, and sees whether the fall is still there.
    """
    floor = baseline["floors"][measure]
    accepted = baseline["splits"].keys()
    games = supported(comparison.now.values())

    # Leave out the games that were added since.
    if _value(measure, _among(games, accepted)) >= floor:
        added = comparison.now.keys() - accepted
        return "recipe edits" if added.issubset(comparison.replay.edited) else "new games"

    # Undo the edits of recipes too.
    if comparison.replay.edited:
        unedited = _with_old_recipes(comparison, accepted)
        if _value(measure, unedited) >= floor:
            return "recipe edits"

    # If accepted games are gone, the floor cannot be met again. Compare with the old rules instead.
    if accepted - comparison.now.keys():
        with_old_rules = supported(comparison.with_old_rules.values())
        if _value(measure, games) >= _value(measure, with_old_rules):
            return "other games"
    return ""


def _among(games: Sequence[ScoredGame], packages: Collection[str]) -> list[ScoredGame]:
    return [game for game in games if game["package"] in packages]


def _with_old_recipes(comparison: Comparison, packages: Collection[str]) -> list[ScoredGame]:
    """Score the supported ones of these games with today's rules and their earlier recipes."""
    new = comparison.new
    games = {package: game for package, game in new.games.items() if package in packages}
    recipes = {**new.recipes, **comparison.old.recipes}
    return supported(score_games(new._replace(games=games, recipes=recipes)))


def _gaps_as_cause(measure: str, baseline: Baseline, comparison: Comparison) -> str:
    """Return "gaps" if new catalog gaps alone explain a fall, perhaps with new games."""
    floor = baseline["floors"][measure]
    games = supported(comparison.now.values())
    accepted = _among(games, baseline["splits"])
    new_gaps = {}
    for game in accepted:
        package = game["package"]
        new_gaps[package] = _gaps(game) - _gaps(comparison.with_old_rules[package])
    if _value(measure, games, ignored=new_gaps) >= floor:
        return "gaps"
    if _value(measure, accepted, ignored=new_gaps) >= floor:
        return "gaps and new games"
    return ""


def _gaps(game: ScoredGame) -> set[str]:
    """Return the names of a game's catalog gaps that its recipe says nothing about."""
    names = set()
    for decision in headline(game):
        is_in_recipe = decision["want"] is not None
        if decision["outcome"] in GAPS and not is_in_recipe:
            names.add(decision["decision"])
    return names


def _value(
    measure: str, games: Sequence[ScoredGame], ignored: Mapping[str, set[str]] = {}
) -> float:
    part, whole = _fractions(games, ignored)[measure]
    return ratio(part, whole)


def _fractions(
    games: Sequence[ScoredGame], ignored: Mapping[str, set[str]] = {}
) -> dict[str, tuple[int, int]]:
    """Return both measures as exact fractions, without each game's `ignored` disagreements."""
    counts = summed(game["score"]["headline"] for game in games)
    faults = counts["fp"] + counts["fn"]
    exact = 0
    for game in games:
        skipped = ignored.get(game["package"], set())
        faults -= len([name for name in _disagreements(game) if name in skipped])
        if _is_exact(game, skipped):
            exact += 1
    return {"exact_ratio": (exact, len(games)), "f1": f1_fraction(counts["tp"], faults)}


def _disagreements(game: ScoredGame) -> list[str]:
    score = game["score"]["headline"]
    return [*score["missing"], *score["extra"]]


def _is_exact(game: ScoredGame, ignored_gaps: set[str]) -> bool:
    """Whether a game matches its recipe exactly, once these catalog gaps are ignored."""
    if game["score"]["headline"]["exact"]:
        return True
    if not ignored_gaps or not ignored_gaps.issuperset(_disagreements(game)):
        return False
    # Its patches now all agree. The dated score ignores gaps too, and knows if all else does.
    return game["score"]["headline_dated"]["exact"]
