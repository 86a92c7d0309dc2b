"""The one scorer: games to scores, and scores to a split's report."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from ..records import Calendar, Entry, Game, Rules
from ..results import Census, Decisions, Evaluation, Figures, Score, ScoredGame, Signature, Summary, Total, Totals
from .dated import why_set_aside
from .metrics import compare, total
from .signature import STATUS, decisions, scopes, signature
from .split import ENGINE_GROUPS, assign, engine_group
from .truth import wanted

WORST = 5  # how many games a summary keeps


class Inputs(NamedTuple):
    """Everything that a score depends on."""

    games: Mapping[str, Game]
    entries: Mapping[str, Entry]
    rules: Rules
    calendar: Calendar
    runtime_only: Collection[str]


def score_games(inputs: Inputs) -> list[ScoredGame]:
    """Every game that has both an analysis and an entry, sorted by package."""
    return [_score_game(package, split, inputs) for package, split in assign(inputs.games, inputs.entries).items()]


def _score_game(package: str, split: str, inputs: Inputs) -> ScoredGame:
    entry, game = inputs.entries[package], inputs.games[package]
    registry, answer = inputs.rules["registry"], inputs.rules["answers"][package]
    want = signature(wanted(entry, answer, registry), answer["defaults"], entry, registry)
    got = signature(answer["got"], answer["defaults"], entry, registry)
    want_headline, want_runtime = scopes(want, inputs.runtime_only)
    got_headline, got_runtime = scopes(got, inputs.runtime_only)
    wants, gots = decisions(want_headline), decisions(got_headline)
    headline = _strict(want_headline, got_headline, wants, gots)

    aside = {d: why for d in headline["per_patch"] if (why := why_set_aside(d, entry, registry, inputs.calendar))}
    dated = compare(_without(wants, aside), _without(gots, aside))
    dated["exact"] &= want_headline.get(STATUS) == got_headline.get(STATUS)
    dated["gap"] = {decision: value for decision, value in headline["extra"].items() if decision in aside}
    dated["set_aside"] = aside
    return {
        "package": package,
        "title": entry["title"],
        "engine": game["engine"],
        "status": entry["status"],
        "split": split,
        "converted": game["converted"],
        "analysis_version": game["analysis_version"],
        "want": want,
        "got": got,
        "score": {
            "headline": headline,
            "headline_dated": dated,
            "runtime": _strict(want_runtime, got_runtime, decisions(want_runtime), decisions(got_runtime)),
        },
    }


def _strict(want: Signature, got: Signature, wants: Decisions, gots: Decisions) -> Score:
    score = compare(wants, gots)
    score["fields"] = {field: held == got[field] for field, held in want.items()}
    score["exact"] = want == got
    return score


def _without(made: Decisions, aside: Mapping[str, str]) -> Decisions:
    return {decision: value for decision, value in made.items() if decision not in aside}


def supported(games: Iterable[ScoredGame]) -> list[ScoredGame]:
    return [game for game in games if game["status"] != "unsupported"]


def disagreements(game: ScoredGame) -> int:
    """How many real disagreements the game has."""
    dated = game["score"]["headline_dated"]
    same_status = game["score"]["headline"]["fields"].get(STATUS, True)
    return len(dated["missing"].keys() | dated["extra"].keys()) + (not same_status)


def worst_first(games: Iterable[ScoredGame]) -> list[ScoredGame]:
    return sorted(games, key=lambda game: (-disagreements(game), game["package"]))


def _strict_total(games: Sequence[ScoredGame], scope: Literal["headline", "runtime"]) -> Total:
    scores = [game["score"][scope] for game in games]
    result = total(scores)
    unequal = Counter(field for score in scores for field, same in score["fields"].items() if not same)
    fields = scores[0]["fields"] if scores else ()
    result["fields"] = {field: {"matched": len(games) - unequal[field], "total": len(games)} for field in fields}
    return result


def totals(games: Sequence[ScoredGame]) -> Totals:
    counted = supported(games)
    left_out = [game for game in games if game["status"] == "unsupported"]
    dated_scores = [game["score"]["headline_dated"] for game in counted]
    dated = total(dated_scores)
    gaps = [(decision, score["set_aside"][decision]) for score in dated_scores for decision in score["gap"]]
    dated["gaps"] = dict(Counter(decision for decision, _ in gaps))
    dated["inherited_gaps"] = dict(Counter(decision for decision, why in gaps if why == "inherited"))
    return {
        "total_games": len(games),
        "converted_games": sum(game["converted"] for game in games),
        "excluded_unsupported": len(left_out),
        "headline": _strict_total(counted, "headline"),
        "headline_dated": dated,
        "runtime": _strict_total(counted, "runtime"),
        "unsupported": {"headline": _strict_total(left_out, "headline"), "runtime": _strict_total(left_out, "runtime")},
    }


def figures(games: Iterable[ScoredGame]) -> Figures:
    """The few numbers that comparisons show."""
    scores = [game["score"] for game in supported(games)]
    strict, dated = total([s["headline"] for s in scores]), total([s["headline_dated"] for s in scores])
    return {
        "games": len(scores),
        "strict_exact": strict["exact"],
        "strict_f1": strict["patches"]["f1"],
        "dated_exact": dated["exact"],
        "dated_f1": dated["patches"]["f1"],
    }


def census(inputs: Inputs, scored: Sequence[ScoredGame], example: bool) -> Census:
    return {
        "catalog_packages": len(inputs.entries),
        "snapshot_packages": len(inputs.games),
        "matched_packages": len(scored),
        "split_assignments": {game["package"]: game["split"] for game in scored},
        "runtime_only": list(inputs.runtime_only),
        "has_intro_dates": any(inputs.calendar["dates"].values()),
        "example": example,
    }


def evaluate(split: str, games: list[ScoredGame], shared: Census) -> tuple[Evaluation, Summary]:
    """`games` are sorted by package."""
    overall = totals(games)
    by_engine = {
        group: totals([game for game in games if engine_group(game["engine"]) == group]) for group in ENGINE_GROUPS
    }
    report: Evaluation = {
        "schema_version": 1,
        "default_policy": "per-analysis default detection, then explicit catalog removals",
        "split": split,
        "by_engine": by_engine,
        "games": games,
        **overall,
        **shared,
    }
    worst = [game for game in worst_first(supported(games))[:WORST] if disagreements(game)]
    return report, {"totals": overall, "by_engine": by_engine, "worst": worst}
