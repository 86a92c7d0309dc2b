"""Counting agreement: for one game, and micro-averaged over many."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from operator import itemgetter

from ..schema.results import Counts, Decisions, Score, Total
from .intervals import f1_interval, wilson


def ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def f1_fraction(right: int, faults: int) -> tuple[int, int]:
    """Return F1 as a numerator and a denominator."""
    return 2 * right, 2 * right + faults


@cache
def counts(tp: int, fp: int, fn: int) -> Counts:
    return {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "precision": ratio(tp, tp + fp),
        "recall": ratio(tp, tp + fn),
        "f1": ratio(*f1_fraction(tp, fp + fn)),
    }


def compare(want: Decisions, got: Decisions) -> Score:
    missing: Decisions = {}
    extra: Decisions = {}
    per_patch = {}
    for decision in sorted(want.keys() | got.keys()):
        wanted = decision in want
        given = decision in got
        if wanted and given and want[decision] == got[decision]:
            per_patch[decision] = counts(1, 0, 0)
            continue
        per_patch[decision] = counts(0, int(given), int(wanted))
        if wanted:
            missing[decision] = want[decision]
        if given:
            extra[decision] = got[decision]
    return {"exact": not (missing or extra), "missing": missing, "extra": extra, "per_patch": per_patch}


def summed(scores: Iterable[Score]) -> Counts:
    """Add up the counts of every decision of these scores."""
    decisions = [one for score in scores for one in score["per_patch"].values()]
    return counts(*(sum(map(itemgetter(count), decisions)) for count in ("tp", "fp", "fn")))


def total(scores: Sequence[Score]) -> Total:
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
        "exact_ratio_interval": [round(end, 4) for end in wilson(ratio(exact, len(scores)), len(scores))],
        "f1_interval": [round(end, 4) for end in f1_interval(per_game)],
        "patches": summed(scores),
        "per_patch": {decision: counts(tp[decision], fp[decision], fn[decision]) for decision in sorted(made)},
    }
