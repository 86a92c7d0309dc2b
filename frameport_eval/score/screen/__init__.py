"""The screens of `eval`. This module has the texts and rows that other commands show too."""

from collections.abc import Mapping, Sequence

from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.wording import count, percent
from frameport_eval.score.model import Figures, Summary, Totals

MISSED = "A missed decision affects only games with no recipe: the others get it from their recipe."
SHARED = (
    "A shared recipe came from the app (it has verified.issue), "
    "so it may echo the rules' own suggestion."
)
GROUP_COLUMNS = ("Games", "Strict exact", "Strict F1", "Dated exact", "Dated F1")


def platform_text(totals: Mapping[str, Totals], split: str) -> str:
    """Return the footnote of F1*, the strict F1 without the decisions that a platform gives.

    It speaks of all games if this split has no such decisions, and is empty if no game has any.
    """
    if not totals[split]["platform"]["decisions"]:
        split = "all"
    platform = totals[split]["platform"]
    if not platform["decisions"]:
        return ""
    games = count(platform["games"], "flat or 32-bit game")
    right = totals[split]["headline"]["patches"]["tp"]
    share = f"{platform['decisions']} of {right} right on {split}"
    return f"Without the right remove: decisions of {games} ({share})."


def engine_rows(summary: Summary) -> list[list[str]]:
    """Return a row for each engine group: its name, then the cells under `GROUP_COLUMNS`."""
    rows = []
    for engine, totals in summary["by_engine"].items():
        strict = totals["headline"]
        dated = totals["headline_dated"]
        figures = Figures(
            games=strict["games"],
            strict_exact=strict["exact"],
            strict_f1=strict["patches"]["f1"],
            dated_exact=dated["exact"],
            dated_f1=dated["patches"]["f1"],
        )
        rows.append(_group_row(engine, figures))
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


def _group_row(name: str, figures: Figures) -> list[str]:
    if not figures["games"]:
        return [name, "0", "-", "-", "-", "-"]
    return [
        name,
        str(figures["games"]),
        str(figures["strict_exact"]),
        percent(figures["strict_f1"]),
        str(figures["dated_exact"]),
        percent(figures["dated_f1"]),
    ]


def moved_line(packages: Sequence[str]) -> list[Line]:
    """Return the warning about games that have moved into the holdout, if any have."""
    if not packages:
        return []
    text = (
        f"Moved from dev into the holdout: {', '.join(packages)}. "
        "Rules tuned on them flatter the holdout's score."
    )
    return [Line(Styled(text, "warn"))]
