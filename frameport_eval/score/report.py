"""Add the scores of a split's games up into its report and its summary."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, cast

from frameport_eval.core.records import ENGINE_GROUPS, engine_group

from .evaluation import Inputs, figures, supported, unsupported, worst_first
from .metrics import counts, total
from .model import (
    CatalogGap,
    Counts,
    DatasetInfo,
    Evaluation,
    Platform,
    ReportedGame,
    ScoredGame,
    SetAside,
    SharedRecipes,
    Summary,
    Total,
    Totals,
)
from .outcomes import faults

WORST = 3  # how many games a summary keeps


def dataset_info(inputs: Inputs, scored: Sequence[ScoredGame], example: bool) -> DatasetInfo:
    """Return what the reports of all splits have in common."""
    return {
        "catalog_packages": len(inputs.recipes),
        "snapshot_packages": len(inputs.games),
        "matched_packages": len(scored),
        "split_assignments": {game["package"]: game["split"] for game in scored},
        "runtime_only": list(inputs.runtime_only),
        "has_intro_dates": any(inputs.calendar["dates"].values()),
        "example": example,
    }


def evaluate(
    split: str, games: list[ScoredGame], dataset: DatasetInfo
) -> tuple[Evaluation, Summary]:
    """Return a split's report and its summary, from its games in the order of their packages."""
    overall = totals(games)
    by_engine = {}
    for group in ENGINE_GROUPS:
        members = [game for game in games if engine_group(game["engine"]) == group]
        by_engine[group] = totals(members)
    shared_recipes = SharedRecipes(
        included=figures(games),
        excluded=figures(game for game in games if not game["shared"]),
        only=figures(game for game in games if game["shared"]),
    )
    report: Evaluation = {
        "schema_version": 1,
        "default_policy": "per-analysis default detection, then explicit catalog removals",
        "split": split,
        "by_engine": by_engine,
        "shared_recipes": shared_recipes,
        "games": [_as_reported(game) for game in games],
        **overall,
        **dataset,
    }
    counted = supported(games)
    summary: Summary = {
        "totals": overall,
        "by_engine": by_engine,
        "shared_recipes": shared_recipes,
        "worst": [game for game in worst_first(counted)[:WORST] if faults(game)],
        "gaps": _gaps(counted),
        "patches": _missed_patches(counted),
    }
    return report, summary


def _as_reported(game: ScoredGame) -> ReportedGame:
    return cast(ReportedGame, {key: value for key, value in game.items() if key != "decisions"})


def totals(games: Sequence[ScoredGame]) -> Totals:
    """Add up the scores of these games. Unsupported ones get totals of their own."""
    counted = supported(games)
    left_out = unsupported(games)
    strict = _strict_total(counted, "headline")
    return {
        "total_games": len(games),
        "converted_games": len([game for game in games if game["converted"]]),
        "excluded_unsupported": len(left_out),
        "headline": strict,
        "headline_dated": _dated_total(counted),
        "runtime": _strict_total(counted, "runtime"),
        "unsupported": {
            "headline": _strict_total(left_out, "headline"),
            "runtime": _strict_total(left_out, "runtime"),
        },
        "platform": _platform(counted, strict["patches"]),
    }


def _strict_total(games: Sequence[ScoredGame], scope: Literal["headline", "runtime"]) -> Total:
    """Add up the strict scores of one scope, and count the games that match in each field."""
    scores = [game["score"][scope] for game in games]
    mismatches: Counter[str] = Counter()
    for score in scores:
        for field, matches in score["fields"].items():
            if not matches:
                mismatches[field] += 1
    fields = scores[0]["fields"] if scores else ()  # every game has the same
    result = total(scores)
    result["fields"] = {
        field: {"matched": len(games) - mismatches[field], "total": len(games)} for field in fields
    }
    return result


def _dated_total(games: Sequence[ScoredGame]) -> Total:
    """Add up the dated scores, and count the games that have each catalog gap."""
    scores = [game["score"]["headline_dated"] for game in games]
    gaps: Counter[str] = Counter()
    inherited_gaps: Counter[str] = Counter()
    for score in scores:
        for name in score["gap"]:
            gaps[name] += 1
            if score["set_aside"][name] == "inherited":
                inherited_gaps[name] += 1
    result = total(scores)
    result["gaps"] = dict(gaps)
    result["inherited_gaps"] = dict(inherited_gaps)
    return result


def _platform(games: Sequence[ScoredGame], strict: Counts) -> Platform:
    """Count the right decisions that come from a platform alone, and give F1 without them."""
    per_game = [game["platform_decisions"] for game in games if game["platform_decisions"]]
    decisions = sum(per_game)
    without = counts(strict["tp"] - decisions, strict["fp"], strict["fn"])
    return {"games": len(per_game), "decisions": decisions, "f1_without": without["f1"]}


def _missed_patches(games: Iterable[ScoredGame]) -> dict[str, str]:
    """Map each decision to enable a patch that is missed for some game to that patch."""
    patches = {}
    for game in games:
        for decision in faults(game):
            if decision["outcome"] == "missed" and decision["kind"] in ("add", "alt"):
                patches[decision["decision"]] = decision["patch"]
    return patches


def _gaps(games: Iterable[ScoredGame]) -> list[CatalogGap]:
    """Count the catalog gaps of these games, the most common first."""
    tally: Counter[tuple[str, str, str]] = Counter()
    for game in games:
        names = game["score"]["headline_dated"]["gap"]
        for decision in game["decisions"]:
            if decision["decision"] in names:
                tally[decision["decision"], decision["patch"], decision["outcome"]] += 1
    gaps: list[CatalogGap] = []
    for (name, patch, outcome), number in sorted(tally.items()):
        why: SetAside = "inherited" if outcome == "inherited" else "newer"
        gaps.append({"decision": name, "patch": patch, "why": why, "games": number})
    return sorted(gaps, key=lambda gap: -gap["games"])
