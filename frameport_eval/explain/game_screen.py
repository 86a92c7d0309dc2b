"""The screen of `explain GAME`. The page shows a game with these same blocks."""

from collections.abc import Iterator, Mapping

from frameport_eval.core.output.blocks import BlankLine, Block, Heading, Line, Styled, Table, Text
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.records import Value, flat_facts
from frameport_eval.core.wording import clip, format_value
from frameport_eval.score.outcomes import FAULTS, OUTCOME_STYLES

from .build_screen import past_build, players_build, todays_build
from .model import ExplainedDecision, FullGameStory, GameStory, RecipeDetails
from .wording import fact_text, outcome_text, value_text

_LONGEST_RECIPE_VALUE = 1000  # characters
_LONGEST_NOTE = 2000


def game(story: GameStory) -> Iterator[Block]:
    """Draw a game as the page shows it."""
    yield _title(story)
    yield from _overview(story, verbose=False)
    yield from todays_build(story, "What players get")


def full_game(story: FullGameStory, verbose: bool) -> Iterator[Block]:
    """Draw a game as `explain` shows it: with a bug report's build and, if `verbose`, the facts.

    If the story has a past commit's build, only that build and its changes since are drawn.
    """
    yield _title(story)
    if story["head"]:
        yield from past_build(story, story["head"])
        return
    yield from _overview(story, verbose)
    if story["player"]:
        yield from players_build(story["player"])
        yield from todays_build(story, "What players get today")
    else:
        yield from todays_build(story, "What players get")
    if verbose and story["facts"]:
        yield Heading("Its analysis")
        for fact, value in flat_facts(story["facts"]).items():
            yield Line(f"  {fact} = {fact_text(value)}")


def _title(story: GameStory) -> Heading:
    return Heading(story["title"], 1, story["package"])


def _overview(story: GameStory, verbose: bool) -> Iterator[Block]:
    """Draw the game's version, its decisions or why it has none, and its recipe."""
    yield from _version_line(story)
    if not story["has_analysis"]:
        yield Line("Not scored: it has no analysis.")
        yield Line(f"Status {story['status']}. {_verified_text(story)}")
    elif story["has_recipe"]:
        yield from _about_score(story)
        yield BlankLine()
        yield _decisions_table(story["decisions"])
    else:
        yield Line("Not scored: it has no recipe.")
        if not story["build"]:  # a build's table would repeat the picks
            yield BlankLine()
            yield _picks_table(story)
    if story["recipe"]:
        yield from _recipe(story["recipe"], verbose)


def _version_line(story: GameStory) -> Iterator[Line]:
    """Compare the version that was analysed with the one that the recipe was tested on."""
    version = story["version"]
    tested = story["recipe"]["tested_version"] if story["recipe"] else ""
    if version and version == tested:
        yield Line(f"Game version {version}, the same as the recipe's tested_version.")
    elif version and tested:
        text = f"Game version {version}, but the recipe's tested_version is {tested}."
        yield Line(Styled(text, "warn"))
    elif tested:
        yield Line(f"Game version unknown; the recipe's tested_version is {tested}.")
    elif version and story["recipe"]:
        yield Line(f"Game version {version}; the recipe has no tested_version.")
    elif version:
        yield Line(f"Game version {version}.")


def _verified_text(story: GameStory) -> str:
    return f"Recipe verified: {story['verified'] or 'unknown'}."


def _about_score(story: GameStory) -> Iterator[Line]:
    """Say how the game scores, and what to bear in mind when reading its decisions."""
    converted = "converted" if story["converted"] else ""
    status = f"status {story['status']}"
    labels = [story["engine"], status, story["split"], converted, story["standing"]]
    summary = ", ".join(label for label in labels if label)
    yield Line(f"{summary}. {_verified_text(story)}")
    if story["updated"] and not story["verified"]:
        yield Line(
            "Without that date, the dated score takes no patch for newer than the recipe. "
            f"Its candidates are held against the day that it was updated, {story['updated']}."
        )
    if story["status"] == "unsupported":
        yield Line("It is unsupported, so it is scored apart from the headline.")
    if story["lacking"]:
        facts = ", ".join(story["lacking"])
        yield Line(Styled(f"Its analysis lacks {facts}, which the rules take for no.", "warn"))
    for fact, nearest in story["misspelt"].items():
        yield Line(Styled(f"No analysis has {fact}: did the rule mean {nearest}?", "warn"))


def _decisions_table(decisions: list[ExplainedDecision]) -> Block:
    if not decisions:
        return Line("The recipe and the rules both leave it with its defaults.")
    header = ("Decision", "Recipe", "Rules", "Class", "Introduced", "Reason")
    return Table(header, [_decision_row(decision) for decision in decisions], prose=True)


def _decision_row(decision: ExplainedDecision) -> list[Text]:
    outcome = outcome_text(decision["outcome"])
    if decision["runtime"]:
        outcome += ", runtime"
    return [
        decision["decision"],
        value_text(decision["want"]),
        value_text(decision["got"]),
        Styled(outcome, OUTCOME_STYLES[decision["outcome"]]),
        decision["introduced"] or "-",
        decision["reason"],
    ]


def _picks_table(story: GameStory) -> Block:
    if not story["picks"]:
        return Line("The rules pick only defaults.")
    rows = [[pick["patch"], pick["introduced"], pick["reason"]] for pick in story["picks"]]
    return Table(("Pick", "Introduced", "Reason"), rows, prose=True)


def _recipe(recipe: RecipeDetails, verbose: bool) -> Iterator[Block]:
    yield Heading("Its recipe")
    for name, value in _recipe_values(recipe["values"]):
        text = value if verbose else clip(value, _LONGEST_RECIPE_VALUE)
        yield Line(f"  {name}: {text}")
    if not recipe["values"]:
        yield Line("It lists no patch and sets nothing.")
    if recipe["notes"]:
        notes = recipe["notes"] if verbose else clip(recipe["notes"], _LONGEST_NOTE)
        yield Line(f"Notes: {notes}")
    if recipe["details"] and verbose:
        yield Line(f"Details: {recipe['details']}")


def _recipe_values(values: Mapping[str, Value]) -> Iterator[tuple[str, str]]:
    """Yield a name and a text for each value. A mapping's entries are named `key.name`."""
    for key, value in values.items():
        if isinstance(value, dict):
            for name, inner in value.items():
                yield f"{key}.{name}", format_value(inner)
        elif isinstance(value, list):
            yield key, ", ".join(map(format_value, value))
        else:
            yield key, format_value(value)


def brief(story: GameStory) -> Brief:
    """Order the result for `--brief`: real disagreements first, and right decisions last."""
    return Brief(replace={"decisions": sorted(story["decisions"], key=_brief_order)})


def _brief_order(decision: ExplainedDecision) -> int:
    if decision["outcome"] in FAULTS:
        return 0
    return 2 if decision["outcome"] == "right" else 1
