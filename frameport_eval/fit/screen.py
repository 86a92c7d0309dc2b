"""The fit report on the terminal: its summary, or its part about one game or patch."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from frameport_eval.core.output.blocks import BlankLine, Block, Heading, Line, Styled, Table
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.wording import count, distinct_titles

from .candidates import needing_action
from .model import FitGame, FitReport, Need, Reading
from .wording import (
    ADVICE,
    CAUTION,
    NEED_TITLES,
    by_patch,
    candidate_name,
    entry_date_text,
    intro_text,
    largest_totals_first,
    opening,
)


class _CandidateText(NamedTuple):
    """What is said about a candidate. Games for which this is the same are listed together."""

    name: str
    reason: str
    warnings: tuple[str, ...]


def summary(report: FitReport) -> Iterator[Block]:
    """Draw the counts by patch, in a table for each need."""
    yield from opening(report)
    yield BlankLine()
    for need, title in NEED_TITLES.items():
        groups = by_patch(report, need)
        if not groups or need == "unsupported":
            continue
        rows = []
        for patch, group in groups.items():
            rows.append([patch, str(len(group)), intro_text(group[0].candidate)])
        yield Table((title, "Recipes", "Introduced"), rows, numbers=(1,))
        if need in ADVICE:
            yield Line(Styled(ADVICE[need], "dim"))
        yield BlankLine()
    if report["candidate_count"]:
        yield Line(CAUTION)


def one_name(report: FitReport, kind: str, name: str) -> Iterator[Block]:
    """Draw a report that is narrowed to one game or patch, with every candidate."""
    yield from opening(report, name)
    if kind == "game":
        yield _about_recipe(report)
    for need in NEED_TITLES:
        yield from _candidates(report, need)
    if not report["action_count"]:
        return
    yield BlankLine()
    yield Line(CAUTION)
    command = f"frameport-eval fit-report {name} --diff | git apply"
    yield Line(f"At the repository's top, run: {command}", wrap=False)
    if kind == "game":
        yield from _also_in_diff(report["games"][0])


def _about_recipe(report: FitReport) -> Line:
    """In a report on one game, give its recipe's date, or say that it has no analysis or recipe."""
    if report["games"]:
        return Line(f"Recipe date: {entry_date_text(report['games'][0])}.")
    if report["metadata_only"]:
        return Line("It has no analysis, so nothing is suggested.")
    return Line("It has no recipe.")


def _also_in_diff(game: FitGame) -> Iterator[Line]:
    """Warn of the candidates that a game's diff adds though they need no action."""
    in_diff = [candidate for candidate in game["candidates"] if candidate["edits"]]
    others = [candidate["patch"] for candidate in in_diff if not candidate["needs_action"]]
    if others:
        text = f"That also adds {', '.join(others)}. To add one patch alone, name the patch."
        yield Line(Styled(text, "warn"))


def _candidates(report: FitReport, need: Need) -> Iterator[Block]:
    """Draw the candidates of one need."""
    titles = distinct_titles(report["games"])
    titles_by_text: dict[_CandidateText, list[str]] = {}
    for group in by_patch(report, need).values():
        for game, candidate in group:
            warnings = tuple(candidate["warnings"])
            text = _CandidateText(candidate_name(candidate), candidate["reason"], warnings)
            titles_by_text.setdefault(text, []).append(titles[game["package"]])
    if not titles_by_text:
        return
    yield Heading(NEED_TITLES[need])
    if need in ADVICE:
        yield Line(Styled(ADVICE[need], "dim"))
    for text, game_titles in titles_by_text.items():
        yield Line(f"- {text.name}: {text.reason}")
        yield Line(f"  For {', '.join(game_titles)}.")
        for warning in text.warnings:
            yield Line(Styled(f"  With it alone added, the engine warns: {warning}", "warn"))


def no_candidate_line(readings: Collection[Reading]) -> Line:
    """Say why an opt-in patch has no candidate, from what its rule did for each analysed game."""
    games = count(len(readings), "analysed game")
    firing = [reading for reading in readings if reading["fires"]]
    if not firing:
        return Line(f"Its rule fires on none of the {games}.")
    why = "each has no recipe, has one that mentions it already, or is refused it by the engine"
    return Line(f"Its rule fires on {len(firing)} of {games}, but {why}.")


def brief(report: FitReport, path: str) -> Brief:
    """Order the result for `--brief`: first the candidates that need action, and their games."""
    games = [_actions_first(game) for game in report["games"] if game["candidates"]]
    games.sort(key=lambda game: -len(needing_action(game["candidates"])))
    replace = {"games": games, "totals_by_patch": largest_totals_first(report)}
    return Brief(report=path, replace=replace, omit=["result.metadata_only"])


def _actions_first(game: FitGame) -> FitGame:
    candidates = sorted(game["candidates"], key=lambda candidate: not candidate["needs_action"])
    return {**game, "candidates": candidates}
