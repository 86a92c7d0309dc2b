"""The report page: one file that holds its own data, style and script."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..changes import History, Point
from ..output import EXAMPLE
from ..records import Reasons, Value
from ..results import FitReport, ScoredGame, Totals
from ..scoring.evaluation import Inputs, supported, worst_first
from ..scoring.explain import reason
from ..scoring.history import MEASURES, marks
from ..scoring.verdicts import headline
from .blocks import interval, introduced, percent
from .explain import value_text
from .fit import CAUTION, by_patch, intro_text
from .history import mark_text

# The chart's plot area, in the units of its view box.
LEFT, RIGHT, TOP, BOTTOM = 48, 900, 12, 212


class Results(NamedTuple):
    split: str
    totals: Mapping[str, Totals]
    games: Sequence[ScoredGame]
    inputs: Inputs
    reasons: Mapping[str, Reasons]
    fit: FitReport
    history: History


class Chart(NamedTuple):
    xs: list[float]
    lines: dict[str, list[float]]
    ticks: list[tuple[float, str]]
    labelled: list[int]  # the points that get a date below them


def render(results: Results) -> str:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(percent=percent, interval=interval)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    points = results.history["points"]
    return templates.get_template("page.html").render(
        results=results,
        example=EXAMPLE if results.fit["example"] else "",
        caution=CAUTION,
        has_dates=any(results.inputs.calendar["dates"].values()),
        chart=_chart(points, results.split) if points else None,
        left=LEFT,
        right=RIGHT,
        marks={index: mark_text(found) for index, found in marks(points, results.split).items()},
        data=_data(results),
    )


def _chart(points: Sequence[Point], split: str) -> Chart:
    values = {name: [point["splits"][split][measure] for point in points] for name, measure in MEASURES.items()}
    every = [value for line in values.values() for value in line]
    low, high = min(9, int(min(every) * 10)), min(10, int(max(every) * 10) + 1)  # in tenths

    def y(value: float) -> float:
        return round(BOTTOM - (value * 10 - low) / (high - low) * (BOTTOM - TOP), 1)

    last = len(points) - 1
    return Chart(
        xs=[round(LEFT + (RIGHT - LEFT) * (index / last if last else 0.5), 1) for index in range(len(points))],
        lines={name: list(map(y, line)) for name, line in values.items()},
        ticks=[(y(tenth / 10), f"{tenth * 10}%") for tenth in range(low, high + 1)],
        labelled=sorted({last * fifth // 5 for fifth in range(6)}),
    )


def _data(results: Results) -> dict[str, Value]:
    """What the script draws. Reasons repeat from game to game, so each is stored once and referred to by number."""
    inputs, texts = results.inputs, dict[str, int]()
    held_out = {game["package"] for game in results.games if game["split"] == "holdout"}

    def text(words: str) -> int:
        return texts.setdefault(words, len(texts))

    games = [
        {
            "package": game["package"],
            "title": game["title"],
            "engine": game["engine"],
            "holdout": game["package"] in held_out,
            "converted": game["converted"],
            "verified": inputs.recipes[game["package"]]["verified"] or "unknown",
            "verdicts": [
                [
                    *(verdict["patch"], verdict["decision"], verdict["outcome"]),
                    *(value_text(verdict["want"]), value_text(verdict["got"])),
                    text(reason(verdict, results.reasons[game["package"]]["picks"])),
                ]
                for verdict in headline(game)
            ],
        }
        for game in worst_first(supported(results.games))
    ]
    fit = [
        {
            "patch": patch,
            "introduced": intro_text(found[0][1]),
            "experimental": found[0][1]["experimental"],
            "rows": [
                {
                    "package": game["package"],
                    "title": game["title"],
                    "holdout": game["package"] in held_out,
                    "date": game["entry_date"] or "unknown",
                    "newer": candidate["newer_patch"],
                    "line": candidate["recipe_line"],
                    "reason": text(candidate["reason"]),
                    "warnings": list(map(text, candidate["warnings"])),
                }
                for game, candidate in sorted(found, key=lambda pair: pair[1]["reason"])
            ],
        }
        # Inherited picks come last, since there is nothing to do about them.
        for patch, found in sorted(by_patch(results.fit).items(), key=lambda group: group[1][0][1]["inherited"])
    ]
    dates = [[patch, introduced(patch, inputs.calendar)] for patch in inputs.calendar["dates"]]
    return {"games": games, "fit": fit, "texts": list(texts), "introduced": dates}
