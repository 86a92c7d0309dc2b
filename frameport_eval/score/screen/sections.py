"""The sections that the short and the verbose screen both have."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.core.output.blocks import (
    BlankLine,
    Block,
    Heading,
    Line,
    Styled,
    Table,
    Text,
    blank_zero,
)
from frameport_eval.core.wording import count, percent
from frameport_eval.score.model import (
    Calendar,
    CatalogGap,
    Counts,
    DatasetInfo,
    Disagreement,
    Summary,
    Total,
    Totals,
)
from frameport_eval.score.outcomes import OUTCOME_STYLES
from frameport_eval.score.truth import introduced

from . import MISSED, moved_line

FEW_GAMES = 20  # a split with fewer is too small to trust
_ADVICE = {"inherited": "never needs adding", "newer": "a candidate for the catalog"}


class EvalScreen(NamedTuple):
    """All that a screen is drawn from."""

    split: str  # the chosen one
    summaries: Mapping[str, Summary]  # by split
    dataset: DatasetInfo
    calendar: Calendar
    picked: Collection[str]  # the patches that the rules pick for some game
    pulled_in: Mapping[str, list[str]]  # a patch picked only because others require it -> those
    moved: Sequence[str]  # the games that the baseline has in dev, and that are now in the holdout
    reports: str  # where the reports are


def opening(split: str, dated: Total, disagreements: Sequence[Disagreement]) -> Iterator[Block]:
    """Draw the heading, and a line that says how many games disagree and where to start."""
    yield Heading("Rules against the catalog", 1)
    noun = "game" if split == "all" else f"{split} game"
    games = count(dated["games"], noun)
    inexact = dated["games"] - dated["exact"]
    if inexact:
        text = f"Real disagreements in {inexact:,} of {games}."
        if disagreements:
            text += f" Start with {disagreements[0]['decision']}."
        yield Line(text)
    else:
        yield Line(Styled(f"No real disagreements in {games}.", "good"))
    yield BlankLine()


def split_row(split: str, chosen: str, cells: Sequence[str]) -> list[Text]:
    """Return a split's row of a table: marked if it is the chosen one, and else dim."""
    if split == chosen:
        return [f"> {split}", *cells]
    return [Styled(cell, "dim") for cell in (f"  {split}", *cells)]


def ratio_cells(counts: Counts) -> list[str]:
    return [percent(counts["precision"]), percent(counts["recall"]), percent(counts["f1"])]


def small_splits(view: EvalScreen) -> Iterator[Line]:
    """Warn of the splits that have too few games to trust."""
    small = []
    for split, summary in view.summaries.items():
        games = summary["totals"]["headline"]["games"]
        if 0 < games < FEW_GAMES:
            small.append(f"{split} ({count(games, 'game')})")
    if small:
        yield Line(Styled(f"Too small to trust: {', '.join(small)}.", "warn"))


def title_with_count(title: str, shown: int, found: int) -> str:
    """Add "(3 of 7)" to the title of a table that leaves something out."""
    return title if shown >= found else f"{title} ({shown} of {found})"


def disagreements_table(
    disagreements: Sequence[Disagreement], limit: int | None = None
) -> Iterator[Block]:
    """Draw the first `limit` real disagreements, or all of them."""
    names = {disagreement["decision"] for disagreement in disagreements}
    rows = [_disagreement_row(disagreement, names) for disagreement in disagreements[:limit]]
    if rows:
        title = title_with_count("Real disagreements by patch", len(rows), len(disagreements))
        yield Table((title, "Missed", "Wrong", "Right", ""), rows, numbers=(1, 2, 3))
        not_shown = disagreements[len(rows) :]
        never_picked = [one for one in not_shown if one["never_picked"]]
        if never_picked:
            patches = count(len(never_picked), "patch", "patches")
            yield Line(Styled(f"  Ranked last: {patches} that the rules pick for no game.", "dim"))
        if any(disagreement["missed"] for disagreement in disagreements):
            yield Line(Styled(f"  {MISSED}", "dim"))
    yield BlankLine()


def _disagreement_row(disagreement: Disagreement, all_names: Collection[str]) -> list[Text]:
    follows_its_parent = any(parent in all_names for parent in disagreement["required_by"])
    indent = "    " if follows_its_parent else "  "
    return [
        indent + disagreement["decision"],
        blank_zero(disagreement["missed"], "bad"),
        blank_zero(disagreement["wrong"], "bad"),
        blank_zero(disagreement["right"]),
        Styled(_remark(disagreement), "dim"),
    ]


def _remark(disagreement: Disagreement) -> str:
    if disagreement["never_picked"]:
        return "the rules pick it for no game"
    if disagreement["required_by"]:
        return f"pulled in by {', '.join(disagreement['required_by'])}"
    return ""


def gaps_table(gaps: Sequence[CatalogGap], calendar: Calendar, limit: int | None = None) -> Block:
    """Draw the first `limit` catalog gaps, or all of them."""
    rows = [_gap_row(gap, calendar) for gap in gaps[:limit]]
    title = title_with_count("Catalog gaps by patch", len(rows), len(gaps))
    if not rows:
        return Line(f"{title}: none.")
    return Table((title, "Games", "Introduced", "Why"), rows, numbers=(1,))


def _gap_row(gap: CatalogGap, calendar: Calendar) -> list[Text]:
    why = gap["why"]
    return [
        f"  {gap['decision']}",
        str(gap["games"]),
        introduced(gap["patch"], calendar),
        Styled(f"{why}: {_ADVICE[why]}", OUTCOME_STYLES[why]),
    ]


def footer(view: EvalScreen, totals: Totals) -> Iterator[Block]:
    """Draw the warnings about the scores, what they leave out, and where the reports are."""
    yield from moved_line(view.moved)
    if not view.dataset["has_intro_dates"]:
        text = "No intro dates are known, so the dated score sets aside only inherited picks."
        yield Line(Styled(text, "warn"))
    yield Line(Styled(f"Left out: {_left_out(view.dataset, totals)}.", "dim"))
    yield Line(Styled(f"Reports: {view.reports}", "dim"), wrap=False)


def _left_out(dataset: DatasetInfo, totals: Totals) -> str:
    """List what the headline scores do not cover."""
    runtime = totals["runtime"]["patches"]
    parts = []
    if unsupported_games := totals["excluded_unsupported"]:
        parts.append(count(unsupported_games, "unsupported game"))
    if runtime_settings := runtime["tp"] + runtime["fn"]:
        parts.append(count(runtime_settings, "runtime setting"))
    if unanalysed := dataset["catalog_packages"] - dataset["matched_packages"]:
        parts.append(count(unanalysed, "unanalysed recipe"))
    if without_recipe := dataset["snapshot_packages"] - dataset["matched_packages"]:
        parts.append(count(without_recipe, "game with no recipe", "games with no recipe"))
    return ", ".join(parts) if parts else "nothing"
