"""The whole fit report as a document, for reports/fit-report.md."""

from collections.abc import Iterator

from frameport_eval.core.output.blocks import Block, Heading, Line, Table
from frameport_eval.core.wording import count, distinct_titles, join_limited

from .model import Candidate, FitGame, FitRecipe, FitReport
from .wording import (
    CAUTION,
    NEED_TITLES,
    by_patch,
    candidate_name,
    entry_date_text,
    intro_text,
    is_undated,
    largest_totals_first,
    opening,
)

_MOST_TITLES = 5  # for each patch, at the top of the document
_EXPLANATION = (
    "A candidate is an opt-in patch that the rules suggest for a game and that its recipe does not "
    "mention. It needs action if the game is supported, the build that players get lacks it, and "
    "the patch is newer than the recipe. Where the verifier could have chosen it, the rule needs a "
    "look: run frameport-eval explain PATCH. The tables below hold every candidate. "
    "Every recipe is covered, whatever its split or status. Warnings are those of the recipe with "
    "that one patch added, so some may have been there before. "
    "Where a date is unknown, nothing is recommended."
)
_CANDIDATE_HEADER = (
    "Patch",
    "Category",
    "Experimental",
    "Strict",
    "Reason",
    "Introduced",
    "Newer patch",
    "Warnings",
)
_RECIPE_HEADER = ("Package", "Title", "Engine", "XR", "Status", "Verified", "Updated", "Entry date")


def document(report: FitReport) -> Iterator[Block]:
    """Draw what needs action, the totals, each game, and the recipes with no analysis."""
    yield from opening(report)
    titles = distinct_titles(report["games"])
    for patch, group in by_patch(report, "action").items():
        names = join_limited([titles[game["package"]] for game, _ in group], _MOST_TITLES)
        yield Line(f"- {patch}, for {count(len(group), 'recipe')}: {names}.")
    yield Line(_EXPLANATION)
    yield Line(CAUTION)
    yield Heading("Totals by patch")
    totals = [[patch, str(games)] for patch, games in largest_totals_first(report).items()]
    yield Table(("Patch", "Games"), totals, numbers=(1,))
    for game in report["games"]:
        yield from _game(game)
    yield Heading("Catalog entries without analyses (metadata only)")
    yield Table(_RECIPE_HEADER, [_recipe_row(recipe) for recipe in report["metadata_only"]])


def _game(game: FitGame) -> Iterator[Block]:
    yield Heading(game["title"], code=game["package"])
    yield Line(
        f"{game['engine'] or '?'} / {game['xr'] or '?'}; status: {game['status']}; "
        f"entry date: {entry_date_text(game)}; converted: {game['converted']}."
    )
    if not game["candidates"]:
        yield Line("No candidates.")
        return
    yield from _candidates_by_need(game)
    if game["build_unknown"]:
        yield Line(f"Its build is unknown, since {game['build_unknown']}.")
    rows = [_candidate_row(game, candidate) for candidate in game["candidates"]]
    yield Table(_CANDIDATE_HEADER, rows)


def _candidates_by_need(game: FitGame) -> Iterator[Line]:
    """Name a game's candidates, in one line for each need."""
    labels = dict(NEED_TITLES)
    labels["anyway"] = "Inherited" if game["build_unknown"] else "Players get anyway"
    for need, label in labels.items():
        candidates = [candidate for candidate in game["candidates"] if candidate["need"] == need]
        if candidates:
            yield Line(f"{label}: {', '.join(map(candidate_name, candidates))}.")


def _candidate_row(game: FitGame, candidate: Candidate) -> list[str]:
    return [
        candidate["patch"],
        candidate["category"],
        str(candidate["experimental"]),
        str(candidate["strict"]),
        candidate["reason"],
        intro_text(candidate),
        "unknown" if is_undated(game, candidate) else str(candidate["newer_patch"]),
        "; ".join(candidate["warnings"]) or "none",
    ]


def _recipe_row(recipe: FitRecipe) -> list[str]:
    return [
        recipe["package"],
        recipe["title"],
        recipe["engine"],
        recipe["xr"],
        recipe["status"],
        recipe["verified_date"] or "unknown",
        recipe["updated"] or "unknown",
        recipe["entry_date"] or "unknown",
    ]
