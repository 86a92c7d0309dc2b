"""The usual screen of `eval`, which fits in a terminal's window."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from frameport_eval.core.output.blocks import (
    BlankLine,
    Block,
    Styled,
    Table,
    Text,
    figures_table,
)
from frameport_eval.core.wording import clip, distinct_titles
from frameport_eval.score.evaluation import ranked
from frameport_eval.score.model import (
    Decision,
    ScoredGame,
    Total,
)
from frameport_eval.score.outcomes import faults

from . import sections
from .sections import EvalScreen

ROWS = 5  # of a table
_TITLE_WIDTH = 28
_GAMES_TABLE_WIDTH = 96  # for a title and its disagreements together
_SCORE_COLUMNS = ("Exact", "Precision", "Recall", "F1")


def short_screen(view: EvalScreen, rows: int = ROWS) -> Iterator[Block]:
    """Draw the scores, what to work on next, and the gaps. Each list has at most `rows` rows."""
    chosen = view.summaries[view.split]
    dated = chosen["totals"]["headline_dated"]
    disagreements = ranked(chosen, view.picked, view.pulled_in)
    yield from sections.opening(view.split, dated, disagreements)
    yield _scores_table(view)
    yield from sections.small_splits(view)
    yield BlankLine()
    yield from sections.disagreements_table(disagreements, rows)
    yield from _worst_games(chosen["worst"][:rows], inexact=dated["games"] - dated["exact"])
    yield sections.gaps_table(chosen["gaps"], view.calendar, rows)
    yield from sections.footer(view, chosen["totals"])


def _scores_table(view: EvalScreen) -> Table:
    """Return each split's strict and dated scores, under a header of two rows."""
    second_header = ("Split", *_SCORE_COLUMNS, *_SCORE_COLUMNS)
    rows: list[list[Text]] = [[Styled(title, "bold") for title in second_header]]
    for split, summary in view.summaries.items():
        totals = summary["totals"]
        cells = _score_cells(totals["headline"]) + _score_cells(totals["headline_dated"])
        rows.append(sections.split_row(split, view.split, cells))
    return figures_table(("", "Strict", "", "", "", "Dated", "", "", ""), rows)


def _score_cells(total: Total) -> list[str]:
    """Return the cells under `_SCORE_COLUMNS`."""
    if not total["games"]:
        return ["-"] * len(_SCORE_COLUMNS)
    return [f"{total['exact']}/{total['games']}", *sections.ratio_cells(total["patches"])]


def _worst_games(games: Sequence[ScoredGame], inexact: int) -> Iterator[Block]:
    """Draw these games with their real disagreements. `inexact` counts all the games with any."""
    if games:
        titles = distinct_titles(
            {"package": game["package"], "title": clip(game["title"], _TITLE_WIDTH)}
            for game in games
        )
        longest_title = max(len(title) for title in titles.values())
        room = _GAMES_TABLE_WIDTH - max(_TITLE_WIDTH, longest_title)
        rows = [[f"  {titles[game['package']]}", _faults_text(game, room)] for game in games]
        heading = sections.title_with_count("Games behind them", len(rows), inexact)
        yield Table((heading, "Disagreements"), rows)
    yield BlankLine()


def _faults_text(game: ScoredGame, room: int) -> str:
    """List as many of the game's real disagreements as fit in `room` columns, and at least one."""
    found = sorted(faults(game), key=itemgetter("outcome", "decision"))
    for named in range(len(found), 0, -1):
        text = _by_outcome(found[:named])
        if named < len(found):
            text += f" +{len(found) - named} more"
        if len(text) <= room:
            break
    return text


def _by_outcome(decisions: Sequence[Decision]) -> str:
    """Format decisions that are sorted by outcome, as in "missed a, b; wrong c"."""
    parts = []
    for outcome, group in groupby(decisions, key=itemgetter("outcome")):
        names = ", ".join(decision["decision"] for decision in group)
        parts.append(f"{outcome} {names}")
    return "; ".join(parts)
