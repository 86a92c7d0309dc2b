"""Lay out the history chart. Positions are percentages, so it fits any width and its text keeps its size."""

from typing import NamedTuple

from frameport_eval.history.bisection import MEASURES
from frameport_eval.history.model import History, Point
from frameport_eval.history.screen import mark_text, step_text, timeline


class Dot(NamedTuple):
    x: float
    y: float
    value: float
    point: Point
    direction: str  # of the largest step, if that ends here


class Chart(NamedTuple):
    lines: dict[str, list[Dot]]
    ticks: list[tuple[float, str]]
    rows: list[tuple[Point, str]]  # each commit with its mark
    steps: list[tuple[Point, str]]  # the commits of the largest steps, each with its sentence


def chart(history: History) -> Chart:
    line = timeline(history)
    split = history["split"]
    scores = [point["splits"][split][measure] for point, _ in line for measure in MEASURES.values()]
    low = min(9, int(min(scores) * 10))  # the ends of the axis, in tenths
    high = min(10, int(max(scores) * 10) + 1)

    def y(value: float) -> float:
        return round(100 - (value * 10 - low) / (high - low) * 100, 2)

    lines: dict[str, list[Dot]] = {name: [] for name in MEASURES}
    for index, (point, steps) in enumerate(line):
        x = round(100 * index / (len(line) - 1), 2) if len(line) > 1 else 50
        for name, measure in MEASURES.items():
            value = point["splits"][split][measure]
            direction = next((step["direction"] for step in steps if step["measure"] == name), "")
            lines[name].append(Dot(x, y(value), value, point, direction))
    return Chart(
        lines=lines,
        ticks=[(y(tenth / 10), f"{tenth * 10}%") for tenth in range(low, high + 1)],
        rows=[(point, mark_text(steps)) for point, steps in line],
        steps=[(point, step_text(point, steps)) for point, steps in line if steps],
    )
