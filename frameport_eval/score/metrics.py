"""Count agreement, for one game and over many, with 95% intervals that hold for a dozen games."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from math import sqrt
from typing import NamedTuple

from .model import Counts, Decisions, Score, Total

Z = 1.959963984540054  # the normal quantile for a two-sided 95% interval


class GameTally(NamedTuple):
    """One game's part in an F1."""

    right: int  # TP
    decided: int  # TP + FP + FN


def ratio(part: int, whole: int) -> float:
    """Return `part / whole`, or 0 if the whole is 0."""
    return part / whole if whole else 0.0


def f1_fraction(right: int, faults: int) -> tuple[int, int]:
    """Return F1 as a numerator and a denominator."""
    return 2 * right, 2 * right + faults


@cache
def counts(tp: int, fp: int, fn: int) -> Counts:
    """Return the counts with their precision, recall and F1. Never edit the shared result."""
    return {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "precision": ratio(tp, tp + fp),
        "recall": ratio(tp, tp + fn),
        "f1": ratio(*f1_fraction(tp, fp + fn)),
    }


def compare(want: Decisions, got: Decisions) -> Score:
    """Score one game's decisions. A wrong value is both missing and extra."""
    right = {decision for decision in want.keys() & got.keys() if want[decision] == got[decision]}
    missing = {decision: want[decision] for decision in sorted(want.keys() - right)}
    extra = {decision: got[decision] for decision in sorted(got.keys() - right)}
    names = sorted(want.keys() | got.keys())
    per_patch = {
        name: counts(int(name in right), int(name in extra), int(name in missing)) for name in names
    }
    return {
        "exact": not (missing or extra),
        "missing": missing,
        "extra": extra,
        "per_patch": per_patch,
    }


def summed(scores: Iterable[Score]) -> Counts:
    """Add up the counts of every decision of these scores."""
    tp = fp = fn = 0
    for score in scores:
        for decision in score["per_patch"].values():
            tp += decision["tp"]
            fp += decision["fp"]
            fn += decision["fn"]
    return counts(tp, fp, fn)


def count_exact(scores: Iterable[Score]) -> int:
    return len([score for score in scores if score["exact"]])


def total(scores: Sequence[Score]) -> Total:
    """Add up several games' scores, with the 95% intervals of the exact ratio and of F1."""
    # Each list has a decision's name once for every game in which it is right, extra or missing.
    right: list[str] = []
    extra: list[str] = []
    missing: list[str] = []
    tallies = []
    for score in scores:
        own_right = score["per_patch"].keys() - score["missing"].keys() - score["extra"].keys()
        right += own_right
        extra += score["extra"]
        missing += score["missing"]
        decided = len(own_right) + len(score["missing"]) + len(score["extra"])
        tallies.append(GameTally(len(own_right), decided))
    tp = Counter(right)
    fp = Counter(extra)
    fn = Counter(missing)
    names = sorted(tp.keys() | fp.keys() | fn.keys())
    exact = count_exact(scores)
    exact_ratio = ratio(exact, len(scores))
    return {
        "games": len(scores),
        "exact": exact,
        "exact_ratio": exact_ratio,
        "exact_ratio_interval": _rounded(wilson(exact_ratio, len(scores))),
        "f1_interval": _rounded(f1_interval(tallies)),
        "patches": counts(len(right), len(extra), len(missing)),
        "per_patch": {name: counts(tp[name], fp[name], fn[name]) for name in names},
    }


def _rounded(interval: tuple[float, float]) -> list[float]:
    return [round(end, 4) for end in interval]


def wilson(ratio: float, size: float) -> tuple[float, float]:
    """Return the 95% Wilson interval of a proportion."""
    if not size:
        return 0.0, 1.0
    centre = ratio + Z * Z / (2 * size)
    spread = Z * sqrt(ratio * (1 - ratio) / size + Z * Z / (4 * size * size))
    scale = 1 + Z * Z / size
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def f1_interval(games: Sequence[GameTally]) -> tuple[float, float]:
    """Return the 95% interval of F1.

    F1 is 2J/(1+J) for J = TP/(TP+FP+FN), which is a proportion, so Wilson applies. One game's
    decisions rise and fall together, though, so the sample size is divided by a design effect.
    """
    games = [game for game in games if game.decided]
    if not games:
        return 0.0, 1.0
    decided = sum(game.decided for game in games)
    jaccard = sum(game.right for game in games) / decided
    low, high = wilson(jaccard, decided / _design_effect(games, decided, jaccard))
    return 2 * low / (1 + low), 2 * high / (1 + high)


def _design_effect(games: Sequence[GameTally], decided: int, jaccard: float) -> float:
    """Estimate from the spread between games how many decisions are worth one independent one."""
    # The effect if each game were all right or all wrong.
    worst = sum(game.decided**2 for game in games) / decided
    if len(games) == 1 or jaccard in (0, 1):
        return worst
    squares = sum((game.right - jaccard * game.decided) ** 2 for game in games)
    spread = squares * len(games) / (len(games) - 1)
    spread_if_independent = decided * jaccard * (1 - jaccard)
    observed = min(worst, max(1, spread / spread_if_independent))
    # A spread seen in few games runs too small, so it is averaged with two imagined games of the
    # worst kind.
    games_with_a_fault = len([game for game in games if game.right < game.decided])
    games_with_a_right = len([game for game in games if game.right > 0])
    informative_games = min(games_with_a_fault, games_with_a_right)
    return (informative_games * observed + 2 * worst) / (informative_games + 2)
