"""The two floors: the strict exact ratio and F1 of all games."""

from collections.abc import Mapping, Sequence

from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.verdict.case import Case
from frameport_eval.score.evaluation import score_games, supported
from frameport_eval.score.metrics import f1_fraction, ratio, summed
from frameport_eval.score.model import ScoredGame
from frameport_eval.score.outcomes import GAPS, headline

from .model import Baseline, Floor


def floors_of(games: Sequence[ScoredGame]) -> dict[str, float]:
    """Return the measures of these games, rounded down to two decimals."""
    fractions = _fractions(supported(games))
    return {
        measure: (100 * part // whole) / 100 if whole else 0.0
        for measure, (part, whole) in fractions.items()
    }


def check_floors(baseline: Baseline, case: Case) -> list[Floor]:
    """Hold today's scores to each floor."""
    comparison = case.comparison
    games = supported(comparison.now.values())
    has_other_cause = any(finding.cause != "recipe" for finding in case.findings)
    found = []
    for measure, floor in baseline["floors"].items():
        value = _value(measure, games)
        result = Floor(measure=measure, value=value, floor=floor, passed=True, only="")
        if value < floor:
            result["only"] = _harmless_cause(measure, baseline, comparison)
            result["passed"] = bool(result["only"])
        if not result["passed"] and not has_other_cause:
            result["only"] = _gaps_as_cause(measure, baseline, comparison)
        found.append(result)
    return found


def _harmless_cause(measure: str, baseline: Baseline, comparison: Comparison) -> str:
    """Return what alone explains a fall, if that is recipe edits or another set of games."""
    floor = baseline["floors"][measure]
    accepted = baseline["splits"].keys()
    new = comparison.new
    known = {package: game for package, game in new.games.items() if package in accepted}
    now = supported(comparison.now.values())

    if _value(measure, [game for game in now if game["package"] in accepted]) >= floor:
        added = comparison.now.keys() - accepted
        return "recipe edits" if added.issubset(comparison.replay.edited) else "new games"
    if comparison.replay.edited:
        unedited = new._replace(games=known, recipes={**new.recipes, **comparison.old.recipes})
        if _value(measure, supported(score_games(unedited))) >= floor:
            return "recipe edits"
    if accepted - comparison.now.keys():  # the floor's own games cannot all be scored any more
        with_old_rules = supported(comparison.with_old_rules.values())
        if _value(measure, now) >= _value(measure, with_old_rules):
            return "other games"
    return ""


def _gaps_as_cause(measure: str, baseline: Baseline, comparison: Comparison) -> str:
    """Return "gaps" if new catalog gaps alone explain a fall, perhaps with new games."""
    games = supported(comparison.now.values())
    known = [game for game in games if game["package"] in baseline["splits"]]
    new_gaps = {
        game["package"]: _gaps(game) - _gaps(comparison.with_old_rules[game["package"]])
        for game in known
    }
    for cause, group in (("gaps", games), ("gaps and new games", known)):
        if ratio(*_fractions(group, new_gaps)[measure]) >= baseline["floors"][measure]:
            return cause
    return ""


def _gaps(game: ScoredGame) -> set[str]:
    set_aside = [one for one in headline(game) if one["outcome"] in GAPS]
    return {one["decision"] for one in set_aside if one["want"] is None}


def _value(measure: str, games: Sequence[ScoredGame]) -> float:
    return ratio(*_fractions(games)[measure])


def _fractions(
    games: Sequence[ScoredGame], ignored: Mapping[str, set[str]] = {}
) -> dict[str, tuple[int, int]]:
    """Return both measures as exact fractions, as if each game's `ignored` decisions were right."""
    counts = summed(game["score"]["headline"] for game in games)
    faults = counts["fp"] + counts["fn"]
    exact = 0
    for game in games:
        score = game["score"]["headline"]
        skip = ignored.get(game["package"], set())
        differences = [*score["missing"], *score["extra"]]
        faults -= sum(decision in skip for decision in differences)
        all_ignored = bool(skip) and skip.issuperset(differences)
        exact += score["exact"] or (all_ignored and game["score"]["headline_dated"]["exact"])
    return {"exact_ratio": (exact, len(games)), "f1": f1_fraction(counts["tp"], faults)}
