"""The fit report as a document, and its summary for the terminal."""

from collections.abc import Iterator

from ..schema.errors import count
from ..schema.results import Candidate, FitGame, FitReport
from .blocks import BlankLine, Block, Heading, Line, Styled, Table, Text, blank_zero
from .output import EXAMPLE

CAUTION = (
    "Inherited picks never need adding: FramePort gives them to catalog games anyway. Adding a patch to a working "
    "recipe prompts everyone who installed the game to rebuild it, so add one only if it fixes something that "
    "the game hits."
)


def by_patch(report: FitReport) -> dict[str, list[tuple[FitGame, Candidate]]]:
    """The patch with the most candidates comes first."""
    totals = report["totals_by_patch"]
    groups: dict[str, list[tuple[FitGame, Candidate]]] = {p: [] for p in sorted(totals, key=lambda p: (-totals[p], p))}
    for game in report["games"]:
        for candidate in game["candidates"]:
            groups[candidate["patch"]].append((game, candidate))
    return groups


def intro_text(candidate: Candidate) -> str:
    if candidate["uncommitted"]:
        return "uncommitted"
    return candidate["intro_date"] or "unknown"


def _opening(report: FitReport) -> Iterator[Block]:
    yield Heading("New patch fit", 1)
    yield Line(
        f"{count(report['candidate_count'], 'candidate')} for {report['games_with_candidates']:,} of "
        f"{count(len(report['games']), 'analysed recipe')}. "
        f"Not analysed: {count(len(report['metadata_only']), 'recipe')}."
    )


def summary(report: FitReport) -> Iterator[Block]:
    yield from _opening(report)
    yield BlankLine()
    rows: list[list[Text]] = [
        [
            patch,
            str(len(found)),
            blank_zero(sum(candidate["newer_patch"] for _, candidate in found)),
            intro_text(found[0][1]),
            Styled("inherited", "dim") if all(candidate["inherited"] for _, candidate in found) else "",
        ]
        for patch, found in by_patch(report).items()
    ]
    if rows:
        yield Table(("Patch", "Recipes", "Newer than recipe", "Introduced", ""), rows, (1, 2))
        yield BlankLine()
        yield Line(CAUTION)


def document(report: FitReport) -> Iterator[Block]:
    if report["example"]:
        yield Line(f"{EXAMPLE}.")
    yield from _opening(report)
    yield Line(
        "A candidate is an opt-in patch that the rules suggest for a game and that its recipe does not mention. "
        "Every recipe is covered, whatever its split or status. Warnings are those of the recipe with that one patch "
        "added, so some may have been there before. A patch with an unknown date never counts as newer."
    )
    yield Line(CAUTION)
    yield Heading("Totals by patch")
    yield Table(("Patch", "Games"), [[patch, str(len(found))] for patch, found in by_patch(report).items()], (1,))
    for game in report["games"]:
        yield Heading(game["title"], code=game["package"])
        yield Line(
            f"{game['engine'] or '?'} / {game['xr'] or '?'}; status: {game['status']}; "
            f"entry date: {game['entry_date'] or 'unknown'}; converted: {game['converted']}."
        )
        header = ("Patch", "Category", "Experimental", "Strict", "Reason", "Introduced", "Newer patch", "Warnings")
        yield Table(header, list(map(_row, game["candidates"]))) if game["candidates"] else Line("No candidates.")
        if inherited := [candidate["patch"] for candidate in game["candidates"] if candidate["inherited"]]:
            yield Line(f"Inherited already: {', '.join(inherited)}.")
    yield Heading("Catalog entries without analyses (metadata only)")
    rows = [
        [
            *(entry["package"], entry["title"], entry["engine"], entry["xr"], entry["status"]),
            *(day or "unknown" for day in (entry["verified_date"], entry["updated"], entry["entry_date"])),
        ]
        for entry in report["metadata_only"]
    ]
    yield Table(("Package", "Title", "Engine", "XR", "Status", "Verified", "Updated", "Entry date"), rows)


def _row(candidate: Candidate) -> list[str]:
    return [
        candidate["patch"],
        candidate["category"],
        str(candidate["experimental"]),
        str(candidate["strict"]),
        candidate["reason"],
        intro_text(candidate),
        str(candidate["newer_patch"]),
        "; ".join(candidate["warnings"]) or "none",
    ]
