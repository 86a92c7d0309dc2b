"""The two floors: the strict exact ratio and F1 of all games."""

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
    """Compare today's scores with each floor, and say what alone explains a fall."""
    comparison = case.comparison
    games = supported(comparison.now.values())
    has_other_cause = any(finding.cause != "recipe" for finding in case.findings)
    floors = []
    for measure, floor in baseline["floors"].items():
        value = _value(measure, games)
        result = Floor(measure=measure, value=value, floor=floor, passed=True, only="")
        if value < floor:
            result["only"] = _excusing_cause(measure, baseline, comparison)
            result["passed"] = bool(result["only"])
        if not result["passed"] and not has_other_cause:
            result["only"] = _gaps_as_cause(measure, baseline, comparison)
        floors.append(result)
    return floors


def _excusing_cause(measure: str, baseline: Baseline, comparison: Comparison) -> str:
    """Return what alone explains a fall, if that is recipe edits or another set of games."""
    floor = baseline["floors"][measure]
    accepted = baseline["splits"].keys()
    games = supported(comparison.now.values())

    if _value(measure, _among(games, accepted)) >= floor:  # the added games are the cause
        added = comparison.now.keys() - accepted
        return "recipe edits" if added.issubset(comparison.replay.edited) else "new games"
    if comparison.replay.edited:
        unedited = _with_old_recipes(comparison, accepted)
        if _value(measure, unedited) >= floor:
            return "recipe edits"
    if accepted - comparison.now.keys():  # the floor's own games cannot all be scored any more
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
    """Return the picks that a game's recipe lacks, and that the dated score sets aside."""
    set_aside = [decision for decision in headline(game) if decision["outcome"] in GAPS]
    return {decision["decision"] for decision in set_aside if decision["want"] is None}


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


def _is_exact(game: ScoredGame, skipped: set[str]) -> bool:
    """Whether a game is exact, or would be without the `skipped` disagreements."""
    if game["score"]["headline"]["exact"]:
        return True
    if not skipped or not skipped.issuperset(_disagreements(game)):
        return False
    return game["score"]["headline_dated"]["exact"]  # its status may still differ
