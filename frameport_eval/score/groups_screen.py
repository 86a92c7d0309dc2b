"""The scores of groups of games: by engine, and with and without the recipes that were shared from the app."""

from collections.abc import Iterator, Sequence

from frameport_eval.core.output.blocks import BlankLine, Block, Line, Styled, figures_table
from frameport_eval.core.wording import percent

from .model import Figures, Summary

SHARED = "A shared recipe came from the app (it has verified.issue), so it may echo the rules' own suggestion."
GROUP_COLUMNS = ("Games", "Strict exact", "Strict F1", "Dated exact", "Dated F1")


def by_group(summary: Summary, split: str) -> Iterator[Block]:
    shared = shared_rows(summary)
    rows = [[f"  {name}", *cells] for name, *cells in (*engine_rows(summary), *shared)]
    yield figures_table((f"By engine, {split}", *GROUP_COLUMNS), rows)
    if shared:
        yield Line(Styled(SHARED, "dim"))
    yield BlankLine()


def engine_rows(summary: Summary) -> list[list[str]]:
    """Return a row for each engine group: its name, then the cells under `GROUP_COLUMNS`."""
    rows = []
    for engine, totals in summary["by_engine"].items():
        strict = totals["headline"]
        dated = totals["headline_dated"]
        scores = Figures(
            games=strict["games"],
            strict_exact=strict["exact"],
            strict_f1=strict["patches"]["f1"],
            dated_exact=dated["exact"],
            dated_f1=dated["patches"]["f1"],
        )
        rows.append(_group_row(engine, scores))
    return rows


def shared_rows(summary: Summary) -> list[list[str]]:
    """Return rows like `engine_rows` for the shared recipes, or none if no recipe is shared."""
    shared = summary["shared_recipes"]
    if not shared["only"]["games"]:
        return []
    return [
        _group_row("All, with shared recipes", shared["included"]),
        _group_row("All, without shared recipes", shared["excluded"]),
        _group_row("Shared recipes alone", shared["only"]),
    ]


def _group_row(name: str, scores: Figures) -> list[str]:
    if not scores["games"]:
        return [name, "0", "-", "-", "-", "-"]
    strict = (str(scores["strict_exact"]), percent(scores["strict_f1"]))
    dated = (str(scores["dated_exact"]), percent(scores["dated_f1"]))
    return [name, str(scores["games"]), *strict, *dated]


def moved_line(packages: Sequence[str]) -> list[Line]:
    if not packages:
        return []
    text = f"Moved from dev into the holdout: {', '.join(packages)}. Rules tuned on them flatter the holdout's score."
    return [Line(Styled(text, "warn"))]
