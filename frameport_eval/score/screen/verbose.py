"""The screen of `eval --verbose`."""

from collections.abc import Iterator, Mapping, Sequence

from frameport_eval.core.output.blocks import (
    BlankLine,
    Block,
    Heading,
    Line,
    Styled,
    Table,
    figures_table,
)
from frameport_eval.core.wording import interval, percent
from frameport_eval.score.evaluation import ranked, supported, unsupported, worst_first
from frameport_eval.score.model import (
    Decision,
    ScoredGame,
    Summary,
    Total,
    Totals,
)
from frameport_eval.score.outcomes import OUTCOME_STYLES, label, standing

from . import GROUP_COLUMNS, SHARED, engine_rows, platform_text, sections, shared_rows
from .sections import EvalScreen

_SCORE_COLUMNS = (
    "Games",
    "Exact",
    "Exact %",
    "95% interval",
    "Precision",
    "Recall",
    "F1",
    "95% interval",
)


def verbose_screen(view: EvalScreen, games: Sequence[ScoredGame]) -> Iterator[Block]:
    """Draw every figure, patch and game. `games` are the chosen split's."""
    chosen = view.summaries[view.split]
    totals = chosen["totals"]
    by_split = {split: summary["totals"] for split, summary in view.summaries.items()}
    disagreements = ranked(chosen, view.picked, view.pulled_in)
    yield from sections.opening(view.split, totals["headline_dated"], disagreements)
    yield from _strict_scores(by_split, view.split)
    yield BlankLine()
    yield _dated_scores(by_split, view.split)
    yield from sections.small_splits(view)
    yield BlankLine()
    yield from _by_engine(chosen, view.split)
    yield from sections.disagreements_table(disagreements)
    yield sections.gaps_table(chosen["gaps"], view.calendar)
    yield BlankLine()
    yield _scored_apart(totals)
    yield from _fields_and_patches("Strict", totals["headline"])
    yield from _fields_and_patches("Runtime", totals["runtime"])
    yield from _games("Games", supported(games))
    yield from _games("Unsupported games", unsupported(games))
    yield BlankLine()
    yield from sections.footer(view, totals)


def _strict_scores(by_split: Mapping[str, Totals], chosen: str) -> Iterator[Block]:
    """Draw each split's strict scores, with a second F1 if a platform alone gets some right."""
    footnote = platform_text(by_split, chosen)
    rows = []
    for split, totals in by_split.items():
        cells = _score_cells(totals["headline"])
        if footnote:
            has_games = totals["headline"]["games"] > 0
            cells.append(percent(totals["platform"]["f1_without"]) if has_games else "-")
        rows.append(sections.split_row(split, chosen, cells))
    if footnote:
        yield figures_table(("Strict", *_SCORE_COLUMNS, "F1*"), rows)
        yield Line(Styled(f"* {footnote}", "dim"))
    else:
        yield figures_table(("Strict", *_SCORE_COLUMNS), rows)


def _dated_scores(by_split: Mapping[str, Totals], chosen: str) -> Table:
    rows = []
    for split, totals in by_split.items():
        rows.append(sections.split_row(split, chosen, _score_cells(totals["headline_dated"])))
    return figures_table(("Dated", *_SCORE_COLUMNS), rows)


def _score_cells(total: Total) -> list[str]:
    """Return the cells under `_SCORE_COLUMNS`."""
    if not total["games"]:
        return ["0"] + ["-"] * (len(_SCORE_COLUMNS) - 1)
    return [
        str(total["games"]),
        str(total["exact"]),
        percent(total["exact_ratio"]),
        interval(total["exact_ratio_interval"]),
        *sections.ratio_cells(total["patches"]),
        interval(total["f1_interval"]),
    ]


def _by_engine(summary: Summary, split: str) -> Iterator[Block]:
    """Draw the scores of each engine group, and those with and without shared recipes."""
    shared = shared_rows(summary)
    rows = [[f"  {name}", *cells] for name, *cells in engine_rows(summary) + shared]
    yield figures_table((f"By engine, {split}", *GROUP_COLUMNS), rows)
    if shared:
        yield Line(Styled(SHARED, "dim"))
    yield BlankLine()


def _scored_apart(totals: Totals) -> Table:
    rows = [
        ["  runtime", *_score_cells(totals["runtime"])],
        ["  unsupported", *_score_cells(totals["unsupported"]["headline"])],
        ["  unsupported, runtime", *_score_cells(totals["unsupported"]["runtime"])],
    ]
    return figures_table(("Scored apart", *_SCORE_COLUMNS), rows)


def _fields_and_patches(scope: str, total: Total) -> Iterator[Block]:
    """Draw one scope's two tables: the games that match in each field, and each patch's counts."""
    rows = []
    for field, games in sorted(total["fields"].items()):
        rows.append([f"  {field}", f"{games['matched']}/{games['total']}"])
    yield BlankLine()
    yield figures_table((f"{scope} fields", "Games matching"), rows)

    rows = []
    for name, counts in total["per_patch"].items():
        numbers = [str(counts["tp"]), str(counts["fp"]), str(counts["fn"])]
        rows.append([f"  {name}", *numbers, *sections.ratio_cells(counts)])
    yield BlankLine()
    yield figures_table((f"{scope} patches", "TP", "FP", "FN", "Precision", "Recall", "F1"), rows)


def _games(title: str, games: Sequence[ScoredGame]) -> Iterator[Block]:
    """List the games, the worst first, each with its decisions that are not right."""
    if not games:
        return
    yield Heading(title)
    for game in worst_first(games):
        text = f"  {game['title']} ({game['package']}): {standing(game)}"
        if game["converted"]:
            text += ", converted"
        yield Line(text, wrap=False)
        for decision in game["decisions"]:
            if decision["outcome"] != "right":
                yield _decision_line(decision)


def _decision_line(decision: Decision) -> Line:
    """Format a decision, as in "wrong: adapter.scale=2, wanted adapter.scale=1"."""
    labels = []
    for value in (decision["got"], decision["want"]):
        if value is not None:
            labels.append(label(decision["decision"], value))
    values = ", wanted ".join(dict.fromkeys(labels))  # two values may read alike
    outcome = decision["outcome"]
    scope = "runtime, " if decision["runtime"] else ""
    return Line(Styled(f"      {scope}{outcome}: {values}", OUTCOME_STYLES[outcome]), wrap=False)
