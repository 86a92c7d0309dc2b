"""Render the report page: one file that holds its own data, style and script."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from frameport_eval.core.output.blocks import Block, Heading, Line, Table, Text, parts
from frameport_eval.core.output.printing import EXAMPLE
from frameport_eval.core.records import Head, Value
from frameport_eval.core.wording import commit_text, distinct_titles, interval, percent
from frameport_eval.explain import game_screen
from frameport_eval.explain.model import GameStory
from frameport_eval.fit import screen as fit_screen
from frameport_eval.fit.model import Candidate, FitGame, FitReport, Need
from frameport_eval.history.bisection import MEASURES
from frameport_eval.history.model import History, Point
from frameport_eval.history.screen import CAVEAT, mark_text, step_text, timeline
from frameport_eval.score.evaluation import ranked
from frameport_eval.score.model import SetAside, Summary
from frameport_eval.score.outcomes import FAULTS
from frameport_eval.score.screen import (
    GROUP_COLUMNS,
    MISSED,
    SHARED,
    engine_rows,
    platform_text,
    shared_rows,
)


class Results(NamedTuple):
    split: str
    head: Head | None
    summaries: Mapping[str, Summary]
    has_dates: bool
    stories: Sequence[GameStory]
    set_aside: Mapping[
        str, Mapping[str, SetAside]
    ]  # package -> decision -> why the dated score leaves it out
    patches: Sequence[str]  # all that the checkout has
    picked: Collection[str]
    pulled_in: Mapping[str, list[str]]
    fit: FitReport
    history: History


def render(results: Results) -> str:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    templates = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(percent=percent, interval=interval, commit_text=commit_text)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    totals = {split: summary["totals"] for split, summary in results.summaries.items()}
    return templates.get_template("page.html").render(
        results=results,
        totals=totals,
        platform=platform_text(totals, results.split),
        example=EXAMPLE if results.fit["example"] else "",
        group_columns=GROUP_COLUMNS,
        engine_rows=engine_rows(results.summaries[results.split]),
        shared_rows=shared_rows(results.summaries[results.split]),
        shared=SHARED,
        missed=MISSED,
        caution=fit_screen.CAUTION,
        unknown_builds=fit_screen.unknown_builds_text(results.fit),
        caveat=CAVEAT,
        chart=_chart(results.history) if results.history["points"] else None,
        data=_ScriptData(results).as_json(),
    )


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


def _chart(history: History) -> Chart:
    """Lay out the history chart. Positions are percentages, so it fits any width and its text keeps its size."""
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


class _ScriptData:
    """The data that the script draws. Texts and table rows repeat from game to game, so each is stored once."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._titles = distinct_titles(results.stories)
        self._shared: dict[Value, int] = {}

    def as_json(self) -> dict[str, Value]:
        results = self._results
        worst_first = sorted(
            results.stories, key=lambda story: -sum(o in FAULTS for _, o in _outcomes(story))
        )
        return {
            "split": results.split,
            "games": list(map(self._game, worst_first)),
            "ranked": {
                split: ranked(summary, results.picked, results.pulled_in)
                for split, summary in results.summaries.items()
            },
            "patches": results.patches,
            "needs": fit_screen.NEEDS,
            "advice": fit_screen.ADVICE,
            "otherCounts": fit_screen.OTHER_COUNTS,
            "fit": [group for need in fit_screen.NEEDS for group in self._fit(need)],
            "shared": list(self._shared),
        }

    def _shared_index(self, value: Value) -> int:
        """Store a value once, and return its place in the list `shared`."""
        return self._shared.setdefault(value, len(self._shared))

    def _game(self, story: GameStory) -> dict[str, Value]:
        blocks = map(self._block, game_screen.game(story))
        set_aside = self._results.set_aside.get(story["package"], {})
        outcomes = _outcomes(story)
        return {
            "package": story["package"],
            "title": self._titles[story["package"]],
            "split": story["split"],
            "unscored": _why_unscored(story),
            "analysed": story["has_analysis"],
            "hasRecipe": story["has_recipe"],
            "outcomes": list(map(self._shared_index, outcomes)),
            "uncounted": [
                self._shared_index((decision, set_aside[decision]))
                for decision, outcome in outcomes
                if outcome == "right" and decision in set_aside
            ],
            "blocks": [block for block in blocks if block],
        }

    def _block(self, block: Block) -> Value:
        if isinstance(block, Table):
            rows = [self._shared_index(tuple(map(self._text, row))) for row in block.rows]
            return ["table", self._shared_index(tuple(block.header)), rows]
        if isinstance(block, Heading):
            return ["heading", block.text, block.code]
        return ["line", self._text(block.text)] if isinstance(block, Line) else None

    def _text(self, text: Text) -> int:
        return self._shared_index(tuple(parts(text)))

    def _fit(self, need: Need) -> list[Value]:
        return [
            {
                "patch": patch,
                "need": need,
                "introduced": fit_screen.intro_text(found[0][1]),
                "experimental": found[0][1]["experimental"],
                "rows": [
                    self._candidate(*pair)
                    for pair in sorted(found, key=lambda pair: pair[1]["reason"])
                ],
            }
            for patch, found in fit_screen.by_need(self._results.fit, need).items()
        ]

    def _candidate(self, game: FitGame, candidate: Candidate) -> dict[str, Value]:
        edits = [
            (edit["key"], edit["action"], edit["line"], edit["text"]) for edit in candidate["edits"]
        ]
        return {
            "package": game["package"],
            "file": game["file"],
            "unsupported": game["status"] == "unsupported",
            "date": fit_screen.entry_date_text(game),
            "newer": _newer_text(game, candidate),
            "inherited": candidate["inherited"],
            "buildUnknown": game["build_unknown"],
            "requires": candidate["requires"],
            "edits": list(map(self._shared_index, edits)),
            "whyNoEdits": candidate["why_no_edits"],
            "reason": self._shared_index(candidate["reason"]),
            "warnings": list(map(self._shared_index, candidate["warnings"])),
        }


def _newer_text(game: FitGame, candidate: Candidate) -> str:
    if fit_screen.is_undated(game, candidate):
        return "unknown"
    return "yes" if candidate["newer_patch"] else "no"


def _why_unscored(story: GameStory) -> str:
    if not story["has_analysis"]:
        return "it has no analysis"
    if not story["has_recipe"]:
        return "it has no recipe"
    if story["status"] == "unsupported":
        return "it is unsupported, so it is scored apart"
    return ""


def _outcomes(story: GameStory) -> list[tuple[str, str]]:
    """Return each headline decision with its outcome, which the grid shows."""
    return [(one["decision"], one["outcome"]) for one in story["decisions"] if not one["runtime"]]
