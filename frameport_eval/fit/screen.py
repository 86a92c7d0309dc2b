"""The fit report as a document, and its summary for the terminal."""

from collections import Counter
from collections.abc import Collection, Iterator

from frameport_eval.core.output.blocks import BlankLine, Block, Heading, Line, Styled, Table
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.wording import count, distinct_titles, join_limited

from .model import ADDABLE, Candidate, FitGame, FitReport, Need, Reading

CAUTION = (
    "Inherited picks never need adding: FramePort gives them to catalog games anyway. Adding a patch to a working "
    "recipe prompts everyone who installed the game to rebuild it, so add one only if it fixes something that "
    "the game hits."
)
NAMED_GAMES = 5  # for each patch, at the top of the document
NEEDS: dict[Need, str] = {  # their titles, in the order in which they are shown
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
OTHER_COUNTS: dict[Need, str] = {  # each follows a number
    "older": "that the verifier could have chosen",
    "undated": "with an unknown date",
    "anyway": "that players get anyway",
    "unsupported": "for unsupported games",
}

Found = list[tuple[FitGame, Candidate]]


def by_need(report: FitReport, need: Need) -> dict[str, Found]:
    """Group the candidates of one need by patch. The largest group comes first."""
    groups: dict[str, Found] = {}
    for game in report["games"]:
        for candidate in game["candidates"]:
            if candidate["need"] == need:
                groups.setdefault(candidate["patch"], []).append((game, candidate))
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def is_undated(game: FitGame, candidate: Candidate) -> bool:
    """Whether a date is missing, so that nobody can say if the patch is newer than the recipe."""
    return not game["entry_date"] or intro_text(candidate) == "unknown"


def entry_date_text(game: FitGame) -> str:
    """Return the date that a recipe's candidates are held against, and where it comes from."""
    if game["updated"] and not game["verified_date"]:
        return f"{game['updated']} (updated; no verified date)"
    return game["verified_date"] or "unknown"


def intro_text(candidate: Candidate) -> str:
    return "uncommitted" if candidate["uncommitted"] else candidate["intro_date"] or "unknown"


def unknown_builds_text(report: FitReport) -> str:
    """Return a warning if some candidates could not be held against a build, or an empty text."""
    reasons = [
        game["build_unknown"]
        for game in report["games"]
        if game["build_unknown"] and game["candidates"]
    ]
    if not reasons:
        return ""
    why = join_limited(list(dict.fromkeys(reasons)), 2)
    unknown = f"The build of {count(len(reasons), 'game')} is unknown ({why})."
    return f"{unknown} There, players are taken to get only the inherited picks."


def _opening(report: FitReport, name: str = "") -> Iterator[Block]:
    yield Heading("New patch fit", 1, name)
    recipes = (
        f"{report['games_with_actions']:,} of {count(len(report['games']), 'analysed recipe')}"
    )
    actions = count(report["action_count"], "candidate needs", "candidates need")
    text = f"{actions} action, in {recipes}. "
    needs = Counter(one["need"] for game in report["games"] for one in game["candidates"])
    others = [f"{needs[need]:,} {words}" for need, words in OTHER_COUNTS.items() if needs[need]]
    if others:
        text += f"Besides: {', '.join(others)}. "
    yield Line(f"{text}Not analysed: {len(report['metadata_only']):,}.")
    if unknown := unknown_builds_text(report):
        yield Line(Styled(unknown, "warn"))


def summary(report: FitReport) -> Iterator[Block]:
    """Draw the counts by patch, for the terminal."""
    yield from _opening(report)
    yield BlankLine()
    for need, title in NEEDS.items():
        groups = by_need(report, need)
        if not groups or need == "unsupported":
            continue
        rows = [[p, str(len(found)), intro_text(found[0][1])] for p, found in groups.items()]
        yield Table((title, "Recipes", "Introduced"), rows, (1,))
        if need in ADVICE:
            yield Line(Styled(ADVICE[need], "dim"))
        yield BlankLine()
    if report["candidate_count"]:
        yield Line(CAUTION)


def one_name(report: FitReport, kind: str, name: str) -> Iterator[Block]:
    """Draw a report that is narrowed to one game or patch, with every candidate."""
    yield from _opening(report, name)
    if kind == "game" and report["games"]:
        yield Line(f"Recipe date: {entry_date_text(report['games'][0])}.")
    elif kind == "game" and report["metadata_only"]:
        yield Line("It has no analysis, so nothing is suggested.")
    elif kind == "game":
        yield Line("It has no recipe.")
    for need in NEEDS:
        yield from _candidates(report, need)
    if not report["action_count"]:
        return
    yield BlankLine()
    yield Line(CAUTION)
    command = f"frameport-eval fit-report {name} --diff | git apply"
    yield Line(f"At the repository's top, run: {command}", wrap=False)
    if kind == "game":
        [game] = report["games"]
        in_diff = [one for one in game["candidates"] if one["edits"]]
        if others := [one["patch"] for one in in_diff if not one["needs_action"]]:
            text = f"That also adds {', '.join(others)}. To add one patch alone, name the patch."
            yield Line(Styled(text, "warn"))


def no_candidate_line(readings: Collection[Reading]) -> Line:
    """Say why an opt-in patch has no candidate, from what its rule did for each analysed game."""
    games = count(len(readings), "analysed game")
    fires = sum(reading["fires"] for reading in readings)
    if not fires:
        return Line(f"Its rule fires on none of the {games}.")
    why = "each has no recipe, has one that mentions it already, or is refused it by the engine"
    return Line(f"Its rule fires on {fires} of {games}, but {why}.")


def _candidates(report: FitReport, need: Need) -> Iterator[Block]:
    """Draw the candidates of one need. Games with the same reason and warnings share a row."""
    titles = distinct_titles(report["games"])
    alike: dict[tuple[str, ...], list[str]] = {}
    for found in by_need(report, need).values():
        for game, candidate in found:
            key = (_with_requirements(candidate), candidate["reason"], *candidate["warnings"])
            alike.setdefault(key, []).append(titles[game["package"]])
    if not alike:
        return
    yield Heading(NEEDS[need])
    if need in ADVICE:
        yield Line(Styled(ADVICE[need], "dim"))
    for (patch, reason, *warnings), games in alike.items():
        yield Line(f"- {patch}: {reason}")
        yield Line(f"  For {', '.join(games)}.")
        for warning in warnings:
            yield Line(Styled(f"  With it alone added, the engine warns: {warning}", "warn"))


def _with_requirements(candidate: Candidate) -> str:
    requires = candidate["requires"] if candidate["need"] in ADDABLE else []
    return candidate["patch"] + (f" (requires {', '.join(requires)})" if requires else "")


def _what_needs_action(game: FitGame) -> Iterator[Block]:
    """Say which of a game's candidates need action, and which do not."""
    labels = {**NEEDS, "anyway": "Inherited" if game["build_unknown"] else "Players get anyway"}
    for need in NEEDS:
        if names := [_with_requirements(one) for one in game["candidates"] if one["need"] == need]:
            yield Line(f"{labels[need]}: {', '.join(names)}.")
    if game["build_unknown"] and game["candidates"]:
        yield Line(f"Its build is unknown, since {game['build_unknown']}.")


def document(report: FitReport) -> Iterator[Block]:
    """Draw the whole report, for Markdown."""
    yield from _opening(report)
    titles = distinct_titles(report["games"])
    for patch, found in by_need(report, "action").items():
        names = join_limited([titles[game["package"]] for game, _ in found], NAMED_GAMES)
        yield Line(f"- {patch}, for {count(len(found), 'recipe')}: {names}.")
    yield Line(
        "A candidate is an opt-in patch that the rules suggest for a game and that its recipe does not mention. "
        "It needs action if the game is supported, the build that players get lacks it, and the "
        "patch is newer than the recipe. Where the verifier could have chosen it, the rule needs a "
        "look: run frameport-eval explain PATCH. "
        "The tables below hold every candidate. "
        "Every recipe is covered, whatever its split or status. Warnings are those of the recipe with that one patch "
        "added, so some may have been there before. "
        "Where a date is unknown, nothing is recommended."
    )
    yield Line(CAUTION)
    yield Heading("Totals by patch")
    yield Table(
        ("Patch", "Games"),
        [[patch, str(games)] for patch, games in _largest_first(report).items()],
        (1,),
    )
    for game in report["games"]:
        yield Heading(game["title"], code=game["package"])
        kind = f"{game['engine'] or '?'} / {game['xr'] or '?'}; status: {game['status']}"
        yield Line(f"{kind}; entry date: {entry_date_text(game)}; converted: {game['converted']}.")
        yield from _what_needs_action(game)
        header = (
            "Patch",
            "Category",
            "Experimental",
            "Strict",
            "Reason",
            "Introduced",
            "Newer patch",
            "Warnings",
        )
        rows = [_row(game, candidate) for candidate in game["candidates"]]
        yield Table(header, rows) if rows else Line("No candidates.")
    yield Heading("Catalog entries without analyses (metadata only)")
    rows = [
        [
            *(entry["package"], entry["title"], entry["engine"], entry["xr"], entry["status"]),
            *(
                day or "unknown"
                for day in (entry["verified_date"], entry["updated"], entry["entry_date"])
            ),
        ]
        for entry in report["metadata_only"]
    ]
    yield Table(
        ("Package", "Title", "Engine", "XR", "Status", "Verified", "Updated", "Entry date"), rows
    )


def _row(game: FitGame, candidate: Candidate) -> list[str]:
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


def _largest_first(report: FitReport) -> dict[str, int]:
    return dict(sorted(report["totals_by_patch"].items(), key=lambda total: (-total[1], total[0])))


def brief(report: FitReport, path: str) -> Brief:
    """Put the candidates that need action first, and the games that have the most of them."""
    games = []
    for game in sorted(
        report["games"], key=lambda game: -sum(one["needs_action"] for one in game["candidates"])
    ):
        if game["candidates"]:
            games.append(
                {
                    **game,
                    "candidates": sorted(
                        game["candidates"], key=lambda one: not one["needs_action"]
                    ),
                }
            )
    return Brief(
        path, {"games": games, "totals_by_patch": _largest_first(report)}, ["result.metadata_only"]
    )
