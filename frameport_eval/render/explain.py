"""The screens of `explain`."""

from collections.abc import Iterator, Mapping, Sequence

from ..errors import count
from ..records import Calendar, Reading, Value
from ..results import ScoredGame
from ..scoring.evaluation import Inputs
from ..scoring.explain import Case, PatchStory, all_verdicts, lists, reason
from ..scoring.verdicts import spelt, verdicts
from .blocks import OUTCOME_STYLES, Block, Gap, Heading, Line, Styled, Table, Text, clip, introduced, some

ROWS = 12
_CLASSES = {"newer": "newer than the entry"}


def value_text(value: Value) -> str:
    return "-" if value is None else "yes" if value is True else "no" if value is False else spelt(value)


def game(
    scored: ScoredGame, inputs: Inputs, picks: Mapping[str, str], readings: Mapping[str, Reading]
) -> Iterator[Block]:
    package, score = scored["package"], scored["score"]
    state = (
        "exact" if score["headline"]["exact"] else "dated-exact" if score["headline_dated"]["exact"] else "disagrees"
    )
    facts = [
        scored["engine"],
        f"status {scored['status']}",
        scored["split"],
        *(["converted"] * scored["converted"]),
        state,
    ]
    verified = inputs.entries[package]["verified"] or "unknown"
    yield Heading(scored["title"], 1, package)
    yield Line(f"{', '.join(filter(None, facts))}. Entry verified: {verified}.")
    yield Gap()
    runtime = verdicts(scored, "runtime")
    rows: list[list[Text]] = []
    for verdict in all_verdicts(scored):
        name, patch, outcome = verdict["decision"], verdict["patch"], verdict["outcome"]
        why = reason(verdict, picks, readings.get(patch))
        if outcome == "missed" and patch in readings and readings[patch]["lacking"]:
            why += f" The analysis lacks {', '.join(readings[patch]['lacking'])}."
        called = _CLASSES.get(outcome, outcome) + (", runtime" if name in runtime else "")
        day = introduced(patch, inputs.calendar) if patch in inputs.rules["registry"] else "-"
        sides = value_text(verdict["want"]), value_text(verdict["got"])
        rows.append([name, *sides, Styled(called, OUTCOME_STYLES[outcome]), day, why])
    header = ("Decision", "Wanted", "Got", "Class", "Introduced", "Reason")
    yield Table(header, rows) if rows else Line("The recipe and the rules both leave it with its defaults.")


def unscored_game(package: str, inputs: Inputs, picks: Mapping[str, str]) -> Iterator[Block]:
    if entry := inputs.entries.get(package):
        yield Heading(entry["title"], 1, package)
        yield Line(f"Not scored: it has no analysis. Its recipe lists {', '.join(sorted(lists(entry))) or 'no patch'}.")
        return
    yield Heading(inputs.games[package]["label"], 1, package)
    yield Line("Not scored: it has no recipe, so players get its defaults and all that the rules pick.")
    yield Gap()
    rows = [[name, introduced(name, inputs.calendar), why] for name, why in sorted(picks.items())]
    yield Table(("Pick", "Introduced", "Reason"), rows) if rows else Line("They pick nothing more.")


def patch(
    name: str,
    story: PatchStory,
    places: Sequence[str],
    fits: Sequence[str],
    split: str,
    calendar: Calendar,
    verbose: bool,
) -> Iterator[Block]:
    yield Heading(name, 1)
    yield from (Line(place, wrap=False) for place in places)
    games = count(story.games, f"{split} game" if split != "all" else "game")
    yield Line(f"Introduced: {introduced(name, calendar)}.")
    yield Line(
        f"It fires on {story.fires} of {games}." if story.fires else Styled(f"It never fires on the {games}.", "warn")
    )
    for fact, lacking in sorted(story.lacking.items()):
        if fact in story.held:
            yield Line(f"It reads {fact}, which {count(lacking, 'analysis lacks', 'analyses lack')}; that reads as no.")
        else:
            advice = "analyse the games again before you judge the rule"
            yield Line(Styled(f"It reads {fact}, which no analysis has ({lacking} lack it): {advice}.", "warn"))
    for (outcome, why), cases in story.groups.items():
        yield Heading(f"{_CLASSES.get(outcome, outcome).capitalize()}: {count(len(cases), 'game')}")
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
    yield Line(f"It would fit {count(len(fits), 'recipe')}{names}.")
    yield Line(f"{count(story.unanalysed, 'recipe lists it but has', 'recipes list it but have')} no analysis.")


def _title(case: Case, name: str) -> str:
    marks = [case.verdict["decision"]] if case.verdict and case.verdict["decision"] != name else []
    marks += ["unsupported"] * (case.game["status"] == "unsupported")
    return case.game["title"] + (f" ({', '.join(marks)})" if marks else "")


def _facts(case: Case, verbose: bool) -> str:
    if not case.reading:
        return "-"
    facts = [f"{fact} is missing" for fact in case.reading["lacking"]]
    for fact, value in case.reading["facts"].items():
        text = "null" if value is None else value_text(value)
        facts.append(f"{fact} = {text if verbose else clip(text, 60)}")
    return some(facts, len(facts) if verbose else 8) or "none"
