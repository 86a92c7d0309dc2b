"""The screens of `explain`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..errors import count
from ..records import Reading, Value
from ..results import ScoredGame
from ..scoring.evaluation import Inputs
from ..scoring.explain import Case, PatchStory, lists, reason
from ..scoring.verdicts import format_value, standing
from .blocks import OUTCOME_STYLES, Block, Gap, Heading, Line, Styled, Table, Text, clip, introduced, some

ROWS = 12
_CLASSES = {"newer": "newer than the recipe"}


def value_text(value: Value) -> str:
    return "-" if value is None else "yes" if value is True else "no" if value is False else format_value(value)


def game(
    scored: ScoredGame, inputs: Inputs, picks: Mapping[str, str], readings: Mapping[str, Reading]
) -> Iterator[Block]:
    package = scored["package"]
    facts = [
        scored["engine"],
        f"status {scored['status']}",
        scored["split"],
        *(["converted"] * scored["converted"]),
        standing(scored),
    ]
    verified = inputs.recipes[package]["verified"] or "unknown"
    yield Heading(scored["title"], 1, package)
    yield Line(f"{', '.join(filter(None, facts))}. Recipe verified: {verified}.")
    yield Gap()
    rows: list[list[Text]] = []
    for verdict in scored["verdicts"]:
        name, patch, outcome = verdict["decision"], verdict["patch"], verdict["outcome"]
        why = reason(verdict, picks, readings.get(patch))
        if outcome == "missed" and patch in readings and readings[patch]["lacking"]:
            why += f" The analysis lacks {', '.join(readings[patch]['lacking'])}."
        called = _CLASSES.get(outcome, outcome) + (", runtime" if verdict["runtime"] else "")
        day = introduced(patch, inputs.calendar) if patch in inputs.rules["registry"] else "-"
        sides = value_text(verdict["want"]), value_text(verdict["got"])
        rows.append([name, *sides, Styled(called, OUTCOME_STYLES[outcome]), day, why])
    header = ("Decision", "Wanted", "Got", "Class", "Introduced", "Reason")
    yield Table(header, rows) if rows else Line("The recipe and the rules both leave it with its defaults.")


def unscored_game(package: str, inputs: Inputs, picks: Mapping[str, str]) -> Iterator[Block]:
    if recipe := inputs.recipes.get(package):
        yield Heading(recipe["title"], 1, package)
        yield Line(
            f"Not scored: it has no analysis. Its recipe lists {', '.join(sorted(lists(recipe))) or 'no patch'}."
        )
        return
    yield Heading(inputs.games[package]["label"], 1, package)
    yield Line("Not scored: it has no recipe, so players get its defaults and all that the rules pick.")
    yield Gap()
    rows = [[name, introduced(name, inputs.calendar), why] for name, why in sorted(picks.items())]
    yield Table(("Pick", "Introduced", "Reason"), rows) if rows else Line("They pick nothing more.")


class PatchFacts(NamedTuple):
    name: str
    places: Sequence[str]
    introduced: str
    unheard_of: Collection[str]  # the facts that the rule read and that no analysis of the snapshot has
    fits: Sequence[str]
    inherited: bool  # by all that it fits


def patch(facts: PatchFacts, story: PatchStory, split: str, verbose: bool) -> Iterator[Block]:
    name, fits = facts.name, facts.fits
    yield Heading(name, 1)
    yield from (Line(place, wrap=False) for place in facts.places)
    games = count(story.games, f"{split} game" if split != "all" else "game")
    yield Line(f"Introduced: {facts.introduced}.")
    if story.fires:
        yield Line(f"It fires on {story.fires} of {games}.")
    elif any(case.verdict and case.verdict["got"] is not None for cases in story.groups.values() for case in cases):
        yield Line(f"Its own rule never fires on the {games}; the engine decides it in another way.")
    else:
        yield Line(Styled(f"It never fires on the {games}.", "warn"))
    for fact, lacking in sorted(story.lacking.items()):
        if fact in facts.unheard_of:
            advice = "analyse the games again before you judge the rule"
            yield Line(Styled(f"It reads {fact}, which no analysis has ({lacking} here lack it): {advice}.", "warn"))
        else:
            yield Line(f"It reads {fact}, which {count(lacking, 'analysis lacks', 'analyses lack')}; that reads as no.")
    for (apart, outcome, why), cases in story.groups.items():
        title = _CLASSES.get(outcome, outcome).capitalize() + (f" ({apart}, so scored apart)" if apart else "")
        yield Heading(f"{title}: {count(len(cases), 'game')}")
        if why:
            yield Line(Styled(why, OUTCOME_STYLES.get(outcome, "")))
        if verbose or cases[0].verdict:
            shown = cases if verbose else cases[:ROWS]
            yield Table(
                ("  Game", "Facts read"), [[f"  {_title(case, name)}", _facts(case, verbose)] for case in shown]
            )
            if len(shown) < len(cases):
                yield Line(Styled(f"  {len(cases) - len(shown)} more: see verbose=1.", "dim"))
    yield Gap()
    names = f": {some(fits, len(fits) if verbose else ROWS)}" if fits else ""
    needless = " They inherit it, so none needs it added." if fits and facts.inherited else ""
    yield Line(f"It would fit {count(len(fits), 'recipe')}{names}.{needless}")
    yield Line(f"{count(story.unanalysed, 'recipe lists it but has', 'recipes list it but have')} no analysis.")


def _title(case: Case, name: str) -> str:
    other = case.verdict and case.verdict["decision"] != name and case.verdict["decision"]
    return case.game["title"] + (f" ({other})" if other else "")


def _facts(case: Case, verbose: bool) -> str:
    if not case.reading:
        return "-"
    facts = [f"{fact} is missing" for fact in case.reading["lacking"]]
    for fact, value in case.reading["facts"].items():
        text = "null" if value is None else value_text(value)
        facts.append(f"{fact} = {text if verbose else clip(text, 60)}")
    return some(facts, len(facts) if verbose else 8) or "none"
