"""The words and groupings that the fit report's screen, its Markdown and the page share."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from frameport_eval.core.output.blocks import Block, Heading, Line, Styled
from frameport_eval.core.wording import count, join_limited

from .candidates import all_candidates
from .model import ADDABLE, Candidate, FitGame, FitReport, Need

CAUTION = (
    "Inherited picks never need adding: FramePort gives them to catalog games anyway. "
    "Adding a patch to a working recipe prompts everyone who installed the game to rebuild it, "
    "so add one only if it fixes something that the game hits."
)
NEED_TITLES: dict[Need, str] = {  # in the order in which they are shown
    "action": "Needs action",
    "older": "The verifier could have chosen it",
    "undated": "A date is unknown",
    "anyway": "Players get it anyway",
    "unsupported": "Unsupported, so no action",
}
ADVICE: dict[Need, str] = {
    "older": (
        "The patch is no newer than the recipe, whose verifier did without it. "
        "It is the rule that needs a look: run frameport-eval explain PATCH."
    ),
    "undated": "The patch or the recipe has no date, so nothing is recommended.",
}
OTHER_COUNTS: dict[Need, str] = {  # for the needs other than "action"; each follows a count
    "older": "that the verifier could have chosen",
    "undated": "with an unknown date",
    "anyway": "that players get anyway",
    "unsupported": "for unsupported games",
}


class GameCandidate(NamedTuple):
    game: FitGame
    candidate: Candidate


def by_patch(report: FitReport, need: Need) -> dict[str, list[GameCandidate]]:
    """Group the candidates of one need by patch. The largest group comes first."""
    groups: dict[str, list[GameCandidate]] = {}
    for game in report["games"]:
        for candidate in game["candidates"]:
            if candidate["need"] == need:
                groups.setdefault(candidate["patch"], []).append(GameCandidate(game, candidate))
    largest_first = sorted(groups, key=lambda patch: (-len(groups[patch]), patch))
    return {patch: groups[patch] for patch in largest_first}


def largest_totals_first(report: FitReport) -> dict[str, int]:
    """Return how many candidates each patch has, with the most first."""
    totals = report["totals_by_patch"]
    largest_first = sorted(totals, key=lambda patch: (-totals[patch], patch))
    return {patch: totals[patch] for patch in largest_first}


def opening(report: FitReport, name: str = "") -> Iterator[Block]:
    """Draw the report's heading and counts. `name` is the game or patch that it is narrowed to."""
    yield Heading("New patch fit", 1, name)
    actions = count(report["action_count"], "candidate needs", "candidates need")
    recipes = count(len(report["games"]), "analysed recipe")
    sentences = [f"{actions} action, in {report['games_with_actions']:,} of {recipes}."]
    needs = Counter(candidate["need"] for candidate in all_candidates(report["games"]))
    others = [f"{needs[need]:,} {words}" for need, words in OTHER_COUNTS.items() if needs[need]]
    if others:
        sentences.append(f"Besides: {', '.join(others)}.")
    sentences.append(f"Not analysed: {len(report['metadata_only']):,}.")
    yield Line(" ".join(sentences))
    if warning := unknown_builds_text(report):
        yield Line(Styled(warning, "warn"))


def unknown_builds_text(report: FitReport) -> str:
    """Return a warning if some candidates could not be compared with a build, or an empty text."""
    games = [game for game in report["games"] if game["build_unknown"] and game["candidates"]]
    if not games:
        return ""
    reasons = list(dict.fromkeys(game["build_unknown"] for game in games))
    return (
        f"The build of {count(len(games), 'game')} is unknown ({join_limited(reasons, 2)}). "
        "There, players are taken to get only the inherited picks."
    )


def is_undated(game: FitGame, candidate: Candidate) -> bool:
    """Whether a date is missing, so that nobody can say if the patch is newer than the recipe."""
    return not game["entry_date"] or intro_text(candidate) == "unknown"


def entry_date_text(game: FitGame) -> str:
    """Return the date that a recipe's candidates are compared with, and where it comes from."""
    if game["verified_date"]:
        return game["verified_date"]
    if game["updated"]:
        return f"{game['updated']} (updated; no verified date)"
    return "unknown"


def intro_text(candidate: Candidate) -> str:
    """Return the patch's intro date, or "uncommitted" or "unknown"."""
    if candidate["uncommitted"]:
        return "uncommitted"
    return candidate["intro_date"] or "unknown"


def candidate_name(candidate: Candidate) -> str:
    """Return the patch's id, with what would have to be added along with it."""
    if candidate["need"] in ADDABLE and candidate["requires"]:
        return f"{candidate['patch']} (requires {', '.join(candidate['requires'])})"
    return candidate["patch"]
