"""What comes first in a brief result, for the commands whose full result is not already worst first."""

from collections.abc import Mapping

from frameport_eval.schema.records import Value
from frameport_eval.schema.results import FitGame, FitReport, ReportedGame

from .brief import Brief

_EVAL_DETAILS = (
    "*.per_patch",
    "*.fields",
    "*.gaps",
    "*.inherited_gaps",
    "*.set_aside",
    "*.gap",
    "result.*.runtime",
    "result.*.unsupported",
    "result.*.platform",
    "result.by_engine.*_interval",
    "result.by_engine.*.headline",
    "result.games[].want",
    "result.games[].got",
    "result.games[].score.headline",
    "result.split_assignments",
    "result.intro_dates",
)


def evaluation(data: Mapping[str, Value], report: str) -> Brief:
    """Only the games with a real disagreement. Unsupported ones come last, as they are scored apart."""
    games = [game for game in data["games"] if not game["score"]["headline_dated"]["exact"]]
    games.sort(key=lambda game: (game["status"] == "unsupported", -_disagreements(game)))
    return Brief(report, {"games": games}, _EVAL_DETAILS)


def _disagreements(game: ReportedGame) -> int:
    score = game["score"]["headline_dated"]
    return len(score["missing"].keys() | score["extra"].keys())


def fit(data: FitReport, report: str) -> Brief:
    """The candidates that need action come first, and so do the games that have the most of them."""
    games = []
    for game in sorted(data["games"], key=lambda game: -_actions(game)):
        if game["candidates"]:
            games.append({**game, "candidates": sorted(game["candidates"], key=lambda one: not one["needs_action"])})
    replace = {
        "games": games,
        "totals_by_patch": dict(sorted(data["totals_by_patch"].items(), key=lambda item: -item[1])),
    }
    return Brief(report, replace, ["result.metadata_only"])


def _actions(game: FitGame) -> int:
    return sum(candidate["needs_action"] for candidate in game["candidates"])
