"""What comes first in a brief result, for the commands whose full result is not already worst first."""

from collections.abc import Mapping

from frameport_eval.schema.records import Value
from frameport_eval.schema.results import ReportedGame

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
