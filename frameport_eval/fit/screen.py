"""The fit report as a document, and its summary for the terminal."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from frameport_eval.core.output.blocks import BlankLine, Block, Heading, Line, Styled, Table, blank_zero
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.wording import count, distinct_titles, join_limited

from .model import Candidate, FitGame, FitReport

CAUTION = (
    "Inherited picks never need adding: FramePort gives them to catalog games anyway. Adding a patch to a working "
    "recipe prompts everyone who installed the game to rebuild it, so add one only if it fixes something that "
    "the game hits."
)
NAMED_GAMES = 5  # for each patch, at the top of the document
ACTION = "Needs action"
ANYWAY = "Players get it anyway"
UNSUPPORTED = "Unsupported, so no action"
NEEDS = (ACTION, ANYWAY, UNSUPPORTED)

Found = list[tuple[FitGame, Candidate]]


def need(candidate: Candidate) -> str:
    """Return which of `NEEDS` a candidate comes under."""
    if candidate["needs_action"]:
        return ACTION
    is_given = candidate["inherited"] if candidate["in_build"] is None else candidate["in_build"]
    return ANYWAY if is_given else UNSUPPORTED


def by_need(report: FitReport, chosen: str) -> dict[str, Found]:
    """Group the candidates of one need by patch. The largest group comes first."""
    groups: dict[str, Found] = {}
    for game in report["games"]:
        for candidate in game["candidates"]:
            if need(candidate) == chosen:
                groups.setdefault(candidate["patch"], []).append((game, candidate))
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def intro_text(candidate: Candidate) -> str:
    return "uncommitted" if candidate["uncommitted"] else candidate["intro_date"] or "unknown"


def unknown_builds_text(report: FitReport) -> str:
    """Return a warning if some candidates could not be held against a build, or an empty text."""
    reasons = [game["build_unknown"] for game in report["games"] if game["build_unknown"] and game["candidates"]]
    if not reasons:
        return ""
    why = join_limited(list(dict.fromkeys(reasons)), 2)
    unknown = f"The build of {count(len(reasons), 'game')} is unknown ({why})."
    return f"{unknown} There, only inherited picks are taken to need no action."


def _opening(report: FitReport, name: str = "") -> Iterator[Block]:
    yield Heading("New patch fit", 1, name)
    needs = Counter(need(candidate) for game in report["games"] for candidate in game["candidates"])
    recipes = f"{report['games_with_actions']:,} of {count(len(report['games']), 'analysed recipe')}"
    text = f"{count(report['action_count'], 'candidate needs', 'candidates need')} action, in {recipes}. "
    if needs[ANYWAY]:
        text += f"Players get {needs[ANYWAY]:,} more anyway. "
    if needs[UNSUPPORTED]:
        text += f"{count(needs[UNSUPPORTED], 'more is', 'more are')} for unsupported games. "
    yield Line(f"{text}Not analysed: {len(report['metadata_only']):,}.")
    if unknown := unknown_builds_text(report):
        yield Line(Styled(unknown, "warn"))


def summary(report: FitReport) -> Iterator[Block]:
    """Draw the counts by patch, for the terminal."""
    yield from _opening(report)
    yield BlankLine()
    rows = []
    for patch, found in by_need(report, ACTION).items():
        newer = sum(candidate["newer_patch"] for _, candidate in found)
        rows.append([patch, str(len(found)), blank_zero(newer), intro_text(found[0][1])])
    if rows:
        yield Table((ACTION, "Recipes", "Newer than recipe", "Introduced"), rows, (1, 2))
        yield BlankLine()
    if anyway := by_need(report, ANYWAY):
        yield Table((ANYWAY, "Recipes"), [[p, str(len(found))] for p, found in anyway.items()], (1,))
        yield BlankLine()
    if report["candidate_count"]:
        yield Line(CAUTION)


def one_name(report: FitReport, kind: str, name: str) -> Iterator[Block]:
    """Draw a report that is narrowed to one game or patch, with every candidate."""
    yield from _opening(report, name)
    titles = distinct_titles(report["games"])
    if not titles and kind == "game":
        yield Line("It has no analysis, so nothing is suggested." if report["metadata_only"] else "It has no recipe.")
    for chosen in NEEDS:
        alike: dict[tuple[str, ...], list[str]] = {}
        for game, candidate in chain(*by_need(report, chosen).values()):
            title = titles[game["package"]] + (" (the patch is newer)" if candidate["newer_patch"] else "")
            key = (_with_requirements(candidate), candidate["reason"], *candidate["warnings"])
            alike.setdefault(key, []).append(title)
        if alike:
            yield Heading(chosen)
        for (patch, reason, *warnings), games in alike.items():
            yield Line(f"- {patch}: {reason}")
            yield Line(f"  For {', '.join(games)}.")
            yield from (Line(Styled(f"  With it alone added, the engine warns: {text}", "warn")) for text in warnings)
    if report["action_count"]:
        yield BlankLine()
        yield Line(CAUTION)
        yield Line(f"At the repository's top, run: frameport-eval fit-report {name} --diff | git apply", wrap=False)


def _with_requirements(candidate: Candidate) -> str:
    requires = candidate["requires"] if candidate["needs_action"] else []
    return candidate["patch"] + (f" (requires {', '.join(requires)})" if requires else "")


def _what_needs_action(game: FitGame) -> Iterator[Block]:
    """Say which of a game's candidates need action, and which do not."""
    labels = {ANYWAY: "Inherited" if game["build_unknown"] else "Players get anyway"}
    for chosen in NEEDS:
        if names := [_with_requirements(one) for one in game["candidates"] if need(one) == chosen]:
            yield Line(f"{labels.get(chosen, chosen)}: {', '.join(names)}.")
    if game["build_unknown"] and game["candidates"]:
        yield Line(f"Its build is unknown, since {game['build_unknown']}.")


def document(report: FitReport) -> Iterator[Block]:
    """Draw the whole report, for Markdown."""
    yield from _opening(report)
    titles = distinct_titles(report["games"])
    for patch, found in by_need(report, ACTION).items():
        names = join_limited([titles[game["package"]] for game, _ in found], NAMED_GAMES)
        yield Line(f"- {patch}, for {count(len(found), 'recipe')}: {names}.")
    yield Line(
        "A candidate is an opt-in patch that the rules suggest for a game and that its recipe does not mention. "
        "It needs action if the game is supported, and the build that players get lacks it. "
        "The tables below hold every candidate. "
        "Every recipe is covered, whatever its split or status. Warnings are those of the recipe with that one patch "
        "added, so some may have been there before. A patch with an unknown date never counts as newer."
    )
    yield Line(CAUTION)
    yield Heading("Totals by patch")
    yield Table(("Patch", "Games"), [[patch, str(games)] for patch, games in _largest_first(report).items()], (1,))
    for game in report["games"]:
        yield Heading(game["title"], code=game["package"])
        kind = f"{game['engine'] or '?'} / {game['xr'] or '?'}; status: {game['status']}"
        yield Line(f"{kind}; entry date: {game['entry_date'] or 'unknown'}; converted: {game['converted']}.")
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
