"""The scores of groups of games: by engine, and with and without the recipes that were shared from the app."""

from collections.abc import Iterator, Sequence

from frameport_eval.core.output.blocks import BlankLine, Block, Line, Styled, figures_table
from frameport_eval.core.wording import percent

from .model import Summary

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
        scopes = ((total["exact"], total["patches"]["f1"]) for total in (totals["headline"], totals["headline_dated"]))
        rows.append(_group_row(engine, totals["headline"]["games"], *scopes))
    return rows


def shared_rows(summary: Summary) -> list[list[str]]:
    """Return rows like `engine_rows` for the shared recipes, or none if no recipe is shared."""
    shared = summary["shared_recipes"]
    if not shared["only"]["games"]:
        return []
    names = ("All, with shared recipes", "All, without shared recipes", "Shared recipes alone")
    return [
        _group_row(name, one["games"], (one["strict_exact"], one["strict_f1"]), (one["dated_exact"], one["dated_f1"]))
        for name, one in zip(names, (shared["included"], shared["excluded"], shared["only"]), strict=True)
    ]


def _group_row(name: str, games: int, *scopes: tuple[int, float]) -> list[str]:
    """Return a row, from the exact games and the F1 of each scope."""
    return [name, str(games), *(cell if games else "-" for exact, f1 in scopes for cell in (str(exact), percent(f1)))]


def moved_line(packages: Sequence[str]) -> list[Line]:
    if not packages:
        return []
    text = f"Moved from dev into the holdout: {', '.join(packages)}. Rules tuned on them flatter the holdout's score."
    return [Line(Styled(text, "warn"))]
