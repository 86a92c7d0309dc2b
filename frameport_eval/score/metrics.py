"""Counting agreement, for one game and over many, with 95% intervals that stay honest for a dozen games."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from math import sqrt
from operator import itemgetter

from .model import Counts, Decisions, Score, Total

Z = 1.959963984540054


def ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def f1_fraction(right: int, faults: int) -> tuple[int, int]:
    """Return F1 as a numerator and a denominator."""
    return 2 * right, 2 * right + faults


@cache
def counts(tp: int, fp: int, fn: int) -> Counts:
    f1 = ratio(*f1_fraction(tp, fp + fn))
    return Counts(
        tp=tp, fp=fp, fn=fn, precision=ratio(tp, tp + fp), recall=ratio(tp, tp + fn), f1=f1
    )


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
    decisions = [one for score in scores for one in score["per_patch"].values()]
    return counts(*(sum(map(itemgetter(count), decisions)) for count in ("tp", "fp", "fn")))


def total(scores: Sequence[Score]) -> Total:
    """Add up several games' scores, with the intervals."""
    made = Counter(decision for score in scores for decision in score["per_patch"])
    fn = Counter(decision for score in scores for decision in score["missing"])
    fp = Counter(decision for score in scores for decision in score["extra"])
    faults = [score["missing"].keys() | score["extra"].keys() for score in scores]
    tp = made - Counter(decision for wrong in faults for decision in wrong)
    per_game = []
    for score, wrong in zip(scores, faults, strict=True):
        right = len(score["per_patch"]) - len(wrong)
        per_game.append((right, right + len(score["missing"]) + len(score["extra"])))
    exact = sum(score["exact"] for score in scores)
    return {
        "games": len(scores),
        "exact": exact,
        "exact_ratio": ratio(exact, len(scores)),
        "exact_ratio_interval": [
            round(end, 4) for end in wilson(ratio(exact, len(scores)), len(scores))
        ],
        "f1_interval": [round(end, 4) for end in f1_interval(per_game)],
        "patches": summed(scores),
        "per_patch": {
            decision: counts(tp[decision], fp[decision], fn[decision]) for decision in sorted(made)
        },
    }


def wilson(ratio: float, size: float) -> tuple[float, float]:
    """Return the 95% Wilson interval of a proportion."""
    if not size:
        return 0.0, 1.0
    centre = ratio + Z * Z / (2 * size)
    spread = Z * sqrt(ratio * (1 - ratio) / size + Z * Z / (4 * size * size))
    scale = 1 + Z * Z / size
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def f1_interval(games: Sequence[tuple[int, int]]) -> tuple[float, float]:
    """Return the 95% interval of F1, from each game's TP and TP+FP+FN.

    F1 is 2J/(1+J) for J = TP/(TP+FP+FN), which is a proportion, so Wilson applies. One game's decisions rise and fall
    together, though, so the sample size is shrunk by the design effect that the spread between games shows.
    """
    games = [game for game in games if game[1]]
    if not games:
        return 0.0, 1.0
    decided = sum(total for _, total in games)
    jaccard = sum(right for right, _ in games) / decided
    worst = effect = (
        sum(total * total for _, total in games) / decided
    )  # if each game were all right or all wrong
    if len(games) > 1 and 0 < jaccard < 1:
        spread = (
            sum((right - jaccard * total) ** 2 for right, total in games)
            * len(games)
            / (len(games) - 1)
        )
        seen = min(worst, max(1, spread / (decided * jaccard * (1 - jaccard))))
        # A spread seen in few games runs too small, so it is averaged with two imagined games of the worst kind.
        informative_games = min(
            sum(right < total for right, total in games), sum(right > 0 for right, _ in games)
        )
        effect = (informative_games * seen + 2 * worst) / (informative_games + 2)
    low, high = wilson(jaccard, decided / effect)
    return 2 * low / (1 + low), 2 * high / (1 + high)
