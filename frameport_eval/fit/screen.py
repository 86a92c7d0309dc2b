"""The fit report as a document, and its summary for the terminal."""

from collections.abc import Iterator

from frameport_eval.core.output.blocks import (
    BlankLine,
    Block,
    Heading,
    Line,
    Styled,
    Table,
    blank_zero,
    distinct_titles,
    join_limited,
)
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.output.printing import EXAMPLE
from frameport_eval.core.wording import count

from .model import Candidate, FitGame, FitReport

CAUTION = (
    "Inherited picks never need adding: FramePort gives them to catalog games anyway. Adding a patch to a working "
    "recipe prompts everyone who installed the game to rebuild it, so add one only if it fixes something that "
    "the game hits."
)
NAMED_GAMES = 5  # for each patch, at the top of the document

Found = list[tuple[FitGame, Candidate]]


def by_need(report: FitReport, needs_action: bool) -> dict[str, Found]:
    """Group the candidates that need action, or else the others, by patch. The largest group comes first."""
    groups: dict[str, Found] = {}
    for game in report["games"]:
        for candidate in game["candidates"]:
            if candidate["needs_action"] == needs_action:
                groups.setdefault(candidate["patch"], []).append((game, candidate))
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def intro_text(candidate: Candidate) -> str:
    if candidate["uncommitted"]:
        return "uncommitted"
    return candidate["intro_date"] or "unknown"


def unknown_builds_text(report: FitReport) -> str:
    """Return a warning if some candidates could not be held against a build, or an empty text."""
    reasons = [game["build_unknown"] for game in report["games"] if game["build_unknown"] and game["candidates"]]
    if not reasons:
        return ""
    why = join_limited(list(dict.fromkeys(reasons)), 2)
    return (
        f"The build of {count(len(reasons), 'game')} is unknown ({why}). "
        "There, only inherited picks are taken to need no action."
    )


def _opening(report: FitReport) -> Iterator[Block]:
    yield Heading("New patch fit", 1)
    actions = report["action_count"]
    text = (
        f"{count(actions, 'candidate needs', 'candidates need')} action, in {report['games_with_actions']:,} of "
        f"{count(len(report['games']), 'analysed recipe')}. "
    )
    if anyway := report["candidate_count"] - actions:
        text += f"Players get {anyway:,} more anyway. "
    yield Line(f"{text}Not analysed: {len(report['metadata_only']):,}.")
    if unknown := unknown_builds_text(report):
        yield Line(Styled(unknown, "warn"))


def summary(report: FitReport) -> Iterator[Block]:
    """Draw the counts by patch, for the terminal."""
    yield from _opening(report)
    yield BlankLine()
    rows = []
    for patch, found in by_need(report, True).items():
        newer = sum(candidate["newer_patch"] for _, candidate in found)
        rows.append([patch, str(len(found)), blank_zero(newer), intro_text(found[0][1])])
    if rows:
        yield Table(("Needs action", "Recipes", "Newer than recipe", "Introduced"), rows, (1, 2))
        yield BlankLine()
    if anyway := by_need(report, False):
        yield Table(("Players get it anyway", "Recipes"), [[p, str(len(found))] for p, found in anyway.items()], (1,))
        yield BlankLine()
    if report["candidate_count"]:
        yield Line(CAUTION)


def _what_needs_action(game: FitGame) -> Iterator[Block]:
    """Say which of a game's candidates need action, and which do not."""
    actions = []
    anyway = []
    for candidate in game["candidates"]:
        name = candidate["patch"]
        if not candidate["needs_action"]:
            anyway.append(name)
        elif candidate["requires"]:
            actions.append(f"{name} (requires {', '.join(candidate['requires'])})")
        else:
            actions.append(name)
    if actions:
        yield Line(f"Needs action: {', '.join(actions)}.")
    if anyway:
        label = "Inherited" if game["build_unknown"] else "Players get anyway"
        yield Line(f"{label}: {', '.join(anyway)}.")
    if game["build_unknown"] and game["candidates"]:
        yield Line(f"Its build is unknown, since {game['build_unknown']}.")


def document(report: FitReport) -> Iterator[Block]:
    """Draw the whole report, for Markdown."""
    if report["example"]:
        yield Line(f"{EXAMPLE}.")
    yield from _opening(report)
    titles = distinct_titles(report["games"])
    for patch, found in by_need(report, True).items():
        names = join_limited([titles[game["package"]] for game, _ in found], NAMED_GAMES)
        yield Line(f"- {patch}, for {count(len(found), 'recipe')}: {names}.")
    yield Line(
        "A candidate is an opt-in patch that the rules suggest for a game and that its recipe does not mention. "
        "It needs action if the build that players get lacks it. The tables below hold every candidate. "
        "Every recipe is covered, whatever its split or status. Warnings are those of the recipe with that one patch "
        "added, so some may have been there before. A patch with an unknown date never counts as newer."
    )
    yield Line(CAUTION)
    yield Heading("Totals by patch")
    yield Table(("Patch", "Games"), [[patch, str(games)] for patch, games in _largest_first(report).items()], (1,))
    for game in report["games"]:
        yield Heading(game["title"], code=game["package"])
        yield Line(
            f"{game['engine'] or '?'} / {game['xr'] or '?'}; status: {game['status']}; "
            f"entry date: {game['entry_date'] or 'unknown'}; converted: {game['converted']}."
        )
        yield from _what_needs_action(game)
        header = ("Patch", "Category", "Experimental", "Strict", "Reason", "Introduced", "Newer patch", "Warnings")
        yield Table(header, list(map(_row, game["candidates"]))) if game["candidates"] else Line("No candidates.")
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


def _largest_first(report: FitReport) -> dict[str, int]:
    return dict(sorted(report["totals_by_patch"].items(), key=lambda total: (-total[1], total[0])))


def brief(report: FitReport, path: str) -> Brief:
    """Put the candidates that need action first, and the games that have the most of them."""
    games = []
    for game in sorted(report["games"], key=lambda game: -sum(one["needs_action"] for one in game["candidates"])):
        if game["candidates"]:
            games.append({**game, "candidates": sorted(game["candidates"], key=lambda one: not one["needs_action"])})
    return Brief(path, {"games": games, "totals_by_patch": _largest_first(report)}, ["result.metadata_only"])
