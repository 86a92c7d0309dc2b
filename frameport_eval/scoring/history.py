"""Which commits a history scores, and where it rose and fell most."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from ..changes import Point
from ..records import SPLITS, Commit
from .evaluation import Inputs, figures, score_games
from .split import within

MEASURES: dict[str, Literal["strict_f1", "dated_f1"]] = {"strict": "strict_f1", "dated": "dated_f1"}


def sample(commits: Sequence[Commit], points: int) -> list[Commit]:
    """Evenly spaced, with the newest and, from two points on, the oldest."""
    if len(commits) <= points or points < 2:
        return list(commits[max(0, len(commits) - points) :])
    return [commits[index * (len(commits) - 1) // (points - 1)] for index in range(points)]


def point(commit: Commit, inputs: Inputs) -> Point:
    scored = score_games(inputs)
    return {**commit, "splits": {split: figures(g for g in scored if within(split, g["split"])) for split in SPLITS}}


def marks(points: Sequence[Point], split: str) -> dict[int, list[tuple[str, str]]]:
    """Index of a point -> ("rise" or "fall", "strict" or "dated") for the largest steps of F1 into it."""
    found: dict[int, list[tuple[str, str]]] = {}
    for name, measure in MEASURES.items():
        steps = [b["splits"][split][measure] - a["splits"][split][measure] for a, b in pairwise(points)]
        for direction, step in (("rise", max([0.0, *steps])), ("fall", min([0.0, *steps]))):
            if step:
                found.setdefault(steps.index(step) + 1, []).append((direction, name))
    return found
