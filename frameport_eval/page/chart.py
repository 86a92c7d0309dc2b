"""The layout of the page's history chart.

Positions are percentages, so the chart fits any width and its text keeps its size.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from frameport_eval.history.model import History, Point, Step
from frameport_eval.history.scores import MEASURES
from frameport_eval.history.screen import mark_text, step_text, timeline


class Dot(NamedTuple):
    x: float
    y: float
    value: float
    point: Point
    direction: str  # "rise" or "fall" if this commit is the largest such step, or else ""


class Chart(NamedTuple):
    lines: dict[str, list[Dot]]  # by measure
    ticks: list[tuple[float, str]]  # each one's y and its label
    rows: list[tuple[Point, str]]  # each commit with its label, such as "largest fall", or ""
    steps: list[tuple[Point, str]]  # the commits of the largest steps, each with its sentence


class _Axis(NamedTuple):
    """The ends of the vertical axis, in tenths: 7 is a score of 70%."""

    low: int
    high: int

    def y(self, score: float) -> float:
        """Return a score's distance from the top."""
        return round(100 - (score * 10 - self.low) / (self.high - self.low) * 100, 2)


def history_chart(history: History) -> Chart:
    """Lay out a history that has at least one point."""
    commits = timeline(history)
    split = history["split"]
    axis = _axis([point for point, _ in commits], split)
    lines: dict[str, list[Dot]] = {measure: [] for measure in MEASURES}
    for index, (point, steps) in enumerate(commits):
        x = _x(index, len(commits))
        for measure, key in MEASURES.items():
            score = point["splits"][split][key]
            lines[measure].append(Dot(x, axis.y(score), score, point, _direction(steps, measure)))
    tenths = range(axis.low, axis.high + 1)
    return Chart(
        lines=lines,
        ticks=[(axis.y(tenth / 10), f"{tenth * 10}%") for tenth in tenths],
        rows=[(point, mark_text(steps)) for point, steps in commits],
        steps=[(point, step_text(point, steps)) for point, steps in commits if steps],
    )


def _axis(points: Sequence[Point], split: str) -> _Axis:
    """Return an axis that holds all the scores, and is at least one tenth high."""
    scores = []
    for key in MEASURES.values():
        scores += [point["splits"][split][key] for point in points]
    return _Axis(low=min(9, int(min(scores) * 10)), high=min(10, int(max(scores) * 10) + 1))


def _x(index: int, commit_count: int) -> float:
    """Return a commit's distance from the left. They are evenly spaced; a single one is centred."""
    if commit_count == 1:
        return 50
    return round(100 * index / (commit_count - 1), 2)


def _direction(steps: Iterable[Step], measure: str) -> str:
    """Return the direction of a commit's step in this measure, or an empty text."""
    for step in steps:
        if step["measure"] == measure:
            return step["direction"]
    return ""
