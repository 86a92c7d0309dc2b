"""The screen of `eval`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from frameport_eval.core.output import blocks
from frameport_eval.core.output.blocks import (
    BlankLine,
    Block,
    Heading,
    Line,
    Styled,
    Table,
    Text,
    blank_zero,
    figures_table,
)
from frameport_eval.core.wording import clip, count, distinct_titles, interval, percent

from .evaluation import ranked, supported, worst_first
from .model import (
    Calendar,
    CatalogGap,
    Counts,
    DatasetInfo,
    Disagreement,
    ScoredGame,
    Summary,
    Total,
    Totals,
)
from .outcomes import OUTCOME_STYLES, faults, label, standing
from .truth import introduced

ROWS = 5  # of a table, on the short screen
FEW_GAMES = 20  # a split with fewer is too small to trust
_ADVICE = {"inherited": "never needs adding", "newer": "a candidate for the catalog"}
MISSED = "A missed decision affects only games with no recipe: the others get it from their recipe."
SHARED = "A shared recipe came from the app (it has verified.issue), so it may echo the rules' own suggestion."
GROUP_COLUMNS = ("Games", "Strict exact", "Strict F1", "Dated exact", "Dated F1")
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


class EvalScreen(NamedTuple):
    """All that the screen is drawn from."""

    split: str
    summaries: Mapping[str, Summary]
    dataset: DatasetInfo
    calendar: Calendar
    picked: Collection[str]  # the patches that the rules pick for some game
    pulled_in: Mapping[
        str, list[str]
    ]  # a patch that is picked only because others require it -> those others
    moved: Sequence[str]
    reports: str


def short_screen(view: EvalScreen, rows: int = ROWS) -> Iterator[Block]:
    """Draw the scores, what to work on next, and the gaps. A list gets so many `rows` at most."""
    chosen = view.summaries[view.split]
    dated = chosen["totals"]["headline_dated"]
    faulty = ranked(chosen, view.picked, view.pulled_in)
    yield from _opening(view.split, dated, faulty)
    yield _side_by_side(view)
    yield from _small_splits(view)
    yield BlankLine()
    yield from _disagreements(faulty, rows)
    yield from _games_behind(chosen["worst"][:rows], dated["games"] - dated["exact"])
    yield from _gaps(chosen["gaps"], view.calendar, rows)
    yield from _footer(view, chosen["totals"])


def verbose_screen(view: EvalScreen, games: Sequence[ScoredGame]) -> Iterator[Block]:
    """Draw every figure, patch and game. `games` are the chosen split's."""
    chosen = view.summaries[view.split]
    totals = chosen["totals"]
    faulty = ranked(chosen, view.picked, view.pulled_in)
    yield from _opening(view.split, totals["headline_dated"], faulty)
    yield from _by_split(view, "Strict", "headline")
    yield BlankLine()
    yield from _by_split(view, "Dated", "headline_dated")
    yield from _small_splits(view)
    yield BlankLine()
    yield from _by_group(chosen, view.split)
    yield from _disagreements(faulty, None)
    yield from _gaps(chosen["gaps"], view.calendar, None)
    yield from _verbose_details(totals, games)
    yield from _footer(view, totals)


def _opening(split: str, dated: Total, faulty: Sequence[Disagreement]) -> Iterator[Block]:
    yield Heading("Rules against the catalog", 1)
    games = count(dated["games"], "game" if split == "all" else f"{split} game")
    if inexact := dated["games"] - dated["exact"]:
        start = f" Start with {faulty[0]['decision']}." if faulty else ""
        yield Line(f"Real disagreements in {inexact:,} of {games}.{start}")
    else:
        yield Line(Styled(f"No real disagreements in {games}.", "good"))
    yield BlankLine()


def _side_by_side(view: EvalScreen) -> Table:
    """Return each split's strict and dated scores, under a header of two rows."""
    titles = ("Exact", "Precision", "Recall", "F1")
    rows: list[list[Text]] = [[Styled(title, "bold") for title in ("Split", *titles, *titles)]]
    for split, summary in view.summaries.items():
        cells = []
        for total in (summary["totals"]["headline"], summary["totals"]["headline_dated"]):
            if total["games"]:
                cells += [f"{total['exact']}/{total['games']}", *_ratio_cells(total["patches"])]
            else:
                cells += ["-"] * len(titles)
        rows.append(_split_row(split, view.split, cells))
    return figures_table(("", "Strict", "", "", "", "Dated", "", "", ""), rows)


def _split_row(split: str, chosen: str, cells: Sequence[str]) -> list[Text]:
    if split == chosen:
        return [f"> {split}", *cells]
    return [Styled(cell, "dim") for cell in (f"  {split}", *cells)]


def _small_splits(view: EvalScreen) -> Iterator[Line]:
    small = []
    for split, summary in view.summaries.items():
        games = summary["totals"]["headline"]["games"]
        if 0 < games < FEW_GAMES:
            small.append(f"{split} ({count(games, 'game')})")
    if small:
        yield Line(Styled(f"Too small to trust: {', '.join(small)}.", "warn"))


def _by_split(
    view: EvalScreen, title: str, scope: Literal["headline", "headline_dated"]
) -> Iterator[Block]:
    totals = {split: summary["totals"] for split, summary in view.summaries.items()}
    rows = []
    platform = platform_text(totals, view.split) if scope == "headline" else ""
    for split, one in totals.items():
        cells = _score_cells(one[scope])
        if platform:
            cells.append(percent(one["platform"]["f1_without"]) if one[scope]["games"] else "-")
        rows.append(_split_row(split, view.split, cells))
    if platform:
        yield blocks.figures_table((title, *_SCORE_COLUMNS, "F1*"), rows)
        yield Line(Styled(f"* {platform}", "dim"))
    else:
        yield blocks.figures_table((title, *_SCORE_COLUMNS), rows)


def platform_text(totals: Mapping[str, Totals], split: str) -> str:
    """Say what the second strict F1 leaves out. The text is empty if there is nothing to leave out."""
    if not totals[split]["platform"]["decisions"]:
        split = "all"
    platform = totals[split]["platform"]
    right = totals[split]["headline"]["patches"]["tp"]
    games = count(platform["games"], "flat or 32-bit game")
    text = f"Without the right remove: decisions of {games} ({platform['decisions']} of {right} right on {split})."
    return text if platform["decisions"] else ""


def _score_cells(total: Total) -> list[str]:
    """Return a row's cells under `_SCORE_COLUMNS`."""
    if not total["games"]:
        return ["0"] + ["-"] * (len(_SCORE_COLUMNS) - 1)
    exact = (
        str(total["exact"]),
        percent(total["exact_ratio"]),
        interval(total["exact_ratio_interval"]),
    )
    return [
        str(total["games"]),
        *exact,
        *_ratio_cells(total["patches"]),
        interval(total["f1_interval"]),
    ]


def _ratio_cells(counts: Counts) -> list[str]:
    return [percent(counts["precision"]), percent(counts["recall"]), percent(counts["f1"])]


def _title_with_count(title: str, shown: int, found: int) -> str:
    return title if shown >= found else f"{title} ({shown} of {found})"


def _disagreements(faulty: Sequence[Disagreement], limit: int | None) -> Iterator[Block]:
    decisions = {row["decision"] for row in faulty}
    rows: list[list[Text]] = []
    for row in faulty[:limit]:
        indent = "    " if decisions.intersection(row["required_by"]) else "  "
        numbers = (
            blank_zero(row["missed"], "bad"),
            blank_zero(row["wrong"], "bad"),
            blank_zero(row["right"]),
        )
        rows.append([indent + row["decision"], *numbers, Styled(_remark(row), "dim")])
    title = _title_with_count("Real disagreements by patch", len(rows), len(faulty))
    if rows:
        yield Table((title, "Missed", "Wrong", "Right", ""), rows, (1, 2, 3))
        if never := sum(row["never_picked"] for row in faulty[len(rows) :]):
            patches = count(never, "patch", "patches")
            yield Line(Styled(f"  Ranked last: {patches} that the rules pick for no game.", "dim"))
        if any(row["missed"] for row in faulty):
            yield Line(Styled(f"  {MISSED}", "dim"))
    yield BlankLine()


def _remark(row: Disagreement) -> str:
    if row["never_picked"]:
        return "the rules pick it for no game"
    if row["required_by"]:
        return f"pulled in by {', '.join(row['required_by'])}"
    return ""


def _games_behind(worst: Sequence[ScoredGame], found: int) -> Iterator[Block]:
    titles = distinct_titles(
        {"package": game["package"], "title": clip(game["title"], 28)} for game in worst
    )
    room = 96 - max([28, *map(len, titles.values())])
    rows = [[f"  {titles[game['package']]}", _faults_text(game, room)] for game in worst]
    if rows:
        yield Table(
            (_title_with_count("Games behind them", len(rows), found), "Disagreements"), rows
        )
    yield BlankLine()


def _faults_text(game: ScoredGame, room: int) -> str:
    """List as many of the game's real disagreements as fit in `room` columns."""
    found = sorted((verdict["outcome"], verdict["decision"]) for verdict in faults(game))
    for named in range(len(found), 0, -1):
        groups = groupby(found[:named], key=lambda fault: fault[0])
        text = "; ".join(
            f"{outcome} {', '.join(name for _, name in group)}" for outcome, group in groups
        )
        if named < len(found):
            text += f" +{len(found) - named} more"
        if len(text) <= room:
            break
    return text


def _gaps(gaps: Sequence[CatalogGap], calendar: Calendar, limit: int | None) -> Iterator[Block]:
    rows: list[list[Text]] = [
        [
            f"  {gap['decision']}",
            str(gap["games"]),
            introduced(gap["patch"], calendar),
            Styled(f"{gap['why']}: {_ADVICE[gap['why']]}", OUTCOME_STYLES[gap["why"]]),
        ]
        for gap in gaps[:limit]
    ]
    title = _title_with_count("Catalog gaps by patch", len(rows), len(gaps))
    yield (
        Table((title, "Games", "Introduced", "Why"), rows, (1,))
        if rows
        else Line(f"{title}: none.")
    )


def _verbose_details(totals: Totals, games: Sequence[ScoredGame]) -> Iterator[Block]:
    strict = totals["headline"]
    runtime = totals["runtime"]
    unsupported = totals["unsupported"]
    apart = {
        "runtime": runtime,
        "unsupported": unsupported["headline"],
        "unsupported, runtime": unsupported["runtime"],
    }
    rows = [[f"  {name}", *_score_cells(total)] for name, total in apart.items()]
    yield BlankLine()
    yield blocks.figures_table(("Scored apart", *_SCORE_COLUMNS), rows)
    for scope, total in (("Strict", strict), ("Runtime", runtime)):
        yield BlankLine()
        rows = [
            [f"  {field}", f"{n['matched']}/{n['total']}"]
            for field, n in sorted(total["fields"].items())
        ]
        yield Table((f"{scope} fields", "Games matching"), rows, (1,))
        yield BlankLine()
        rows = [
            [
                f"  {name}",
                str(counts["tp"]),
                str(counts["fp"]),
                str(counts["fn"]),
                *_ratio_cells(counts),
            ]
            for name, counts in total["per_patch"].items()
        ]
        yield blocks.figures_table(
            (f"{scope} patches", "TP", "FP", "FN", "Precision", "Recall", "F1"), rows
        )
    left_out = [game for game in games if game["status"] == "unsupported"]
    for title, group in (("Games", supported(games)), ("Unsupported games", left_out)):
        if group:
            yield Heading(title)
            for game in worst_first(group):
                yield from _game(game)
    yield BlankLine()


def _game(game: ScoredGame) -> Iterator[Block]:
    converted = ", converted" if game["converted"] else ""
    yield Line(f"  {game['title']} ({game['package']}): {standing(game)}{converted}", wrap=False)
    for verdict in game["decisions"]:
        outcome = verdict["outcome"]
        if outcome != "right":
            values = (value for value in (verdict["got"], verdict["want"]) if value is not None)
            sides = ", wanted ".join(
                dict.fromkeys(label(verdict["decision"], value) for value in values)
            )
            scope = "runtime, " if verdict["runtime"] else ""
            yield Line(
                Styled(f"      {scope}{outcome}: {sides}", OUTCOME_STYLES[outcome]), wrap=False
            )


def _footer(view: EvalScreen, totals: Totals) -> Iterator[Block]:
    dataset = view.dataset
    yield from moved_line(view.moved)
    if not dataset["has_intro_dates"]:
        yield Line(
            Styled(
                "No intro dates are known, so the dated score sets aside only inherited picks.",
                "warn",
            )
        )
    runtime = totals["runtime"]["patches"]
    left_out = (
        (totals["excluded_unsupported"], "unsupported game", ""),
        (runtime["tp"] + runtime["fn"], "runtime setting", ""),
        (dataset["catalog_packages"] - dataset["matched_packages"], "unanalysed recipe", ""),
        (
            dataset["snapshot_packages"] - dataset["matched_packages"],
            "game with no recipe",
            "games with no recipe",
        ),
    )
    yield Line(
        Styled(
            f"Left out: {', '.join(count(*part) for part in left_out if part[0]) or 'nothing'}.",
            "dim",
        )
    )
    yield Line(Styled(f"Reports: {view.reports}", "dim"), wrap=False)


def _by_group(summary: Summary, split: str) -> Iterator[Block]:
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
        scopes = (
            (total["exact"], total["patches"]["f1"])
            for total in (totals["headline"], totals["headline_dated"])
        )
        rows.append(_group_row(engine, totals["headline"]["games"], *scopes))
    return rows


def shared_rows(summary: Summary) -> list[list[str]]:
    """Return rows like `engine_rows` for the shared recipes, or none if no recipe is shared."""
    shared = summary["shared_recipes"]
    if not shared["only"]["games"]:
        return []
    names = ("All, with shared recipes", "All, without shared recipes", "Shared recipes alone")
    return [
        _group_row(
            name,
            one["games"],
            (one["strict_exact"], one["strict_f1"]),
            (one["dated_exact"], one["dated_f1"]),
        )
        for name, one in zip(
            names, (shared["included"], shared["excluded"], shared["only"]), strict=True
        )
    ]


def _group_row(name: str, games: int, *scopes: tuple[int, float]) -> list[str]:
    """Return a row, from the exact games and the F1 of each scope."""
    return [
        name,
        str(games),
        *(cell if games else "-" for exact, f1 in scopes for cell in (str(exact), percent(f1))),
    ]


def moved_line(packages: Sequence[str]) -> list[Line]:
    if not packages:
        return []
    text = f"Moved from dev into the holdout: {', '.join(packages)}. Rules tuned on them flatter the holdout's score."
    return [Line(Styled(text, "warn"))]
