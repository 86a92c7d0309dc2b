"""The screen of `explain GAME`. The page shows a game with these same blocks."""

from collections.abc import Iterator, Mapping

from frameport_eval.builds.changes import ALT, difference_line
from frameport_eval.builds.model import Build
from frameport_eval.core.output.blocks import BlankLine, Block, Heading, Line, Styled, Table, Text
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.records import BuildChoices, Params, Value, flat_facts
from frameport_eval.core.wording import clip, commit_text, format_value
from frameport_eval.score.outcomes import FAULTS, OUTCOME_STYLES

from .model import BuildAt, FullGameStory, GameStory, Player, SketchBuild

_LONGEST_VALUE = 200
_LONGEST_NOTE = 2000
OUTCOME_NAMES = {"newer": "newer than the recipe"}


def value_text(value: Value) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return format_value(value)


def fact_text(value: Value) -> str:
    return "null" if value is None else value_text(value)


def game(story: GameStory) -> Iterator[Block]:
    """Draw a game as the page shows it."""
    yield from _opening(story, verbose=False)
    yield from _build(story, "What players get")


def full_game(story: FullGameStory, verbose: bool) -> Iterator[Block]:
    """Draw a game as `explain` shows it: with a bug report's build, and on request the facts."""
    if story["head"]:
        yield from _at_commit(story, story["head"])
        return
    yield from _opening(story, verbose)
    if story["player"]:
        yield from _player(story["player"])
    yield from _build(story, "What players get today" if story["player"] else "What players get")
    if verbose and story["facts"]:
        yield Heading("Its analysis")
        yield from (
            Line(f"  {fact} = {fact_text(value)}")
            for fact, value in flat_facts(story["facts"]).items()
        )


def _at_commit(story: GameStory, head: BuildAt) -> Iterator[Block]:
    yield Heading(story["title"], 1, story["package"])
    yield Line(f"With the code and the recipe of {commit_text(head)}.")
    if story["sketch"]:
        yield from _sketch_caution(story["sketch"])
    else:
        yield Heading("Its build, on today's analysis")
    skipped = Styled(
        "FramePort loaded no recipe for it, so this came from the rules alone.", "warn"
    )
    yield from _build_parts(head["build"], head["reasons"], skipped)
    yield Heading("From then to the working tree")
    yield from map(difference_line, head["since"] or ())
    if not head["since"]:
        yield Line(
            "Today's build is unknown." if head["since"] is None else "The build is the same."
        )


def _opening(story: GameStory, verbose: bool) -> Iterator[Block]:
    yield Heading(story["title"], 1, story["package"])
    yield from _versions(story)
    if not story["has_analysis"]:
        yield Line("Not scored: it has no analysis.")
        yield Line(f"Status {story['status']}. Recipe verified: {story['verified'] or 'unknown'}.")
    elif story["has_recipe"]:
        yield from _decisions(story)
    else:
        yield from _picks(story)
    yield from _recipe(story, verbose)


def _versions(story: GameStory) -> Iterator[Line]:
    version = story["version"]
    tested = story["recipe"]["tested_version"] if story["recipe"] else ""
    if version and version == tested:
        yield Line(f"Game version {version}, the same as the recipe's tested_version.")
    elif version and tested:
        yield Line(
            Styled(f"Game version {version}, but the recipe's tested_version is {tested}.", "warn")
        )
    elif tested:
        yield Line(f"Game version unknown; the recipe's tested_version is {tested}.")
    elif version and story["recipe"]:
        yield Line(f"Game version {version}; the recipe has no tested_version.")
    elif version:
        yield Line(f"Game version {version}.")


def _recipe(story: GameStory, verbose: bool) -> Iterator[Block]:
    recipe = story["recipe"]
    if not recipe:
        return
    yield Heading("Its recipe")
    for name, value in _recipe_values(recipe["values"]):
        yield Line(f"  {name}: {value if verbose else clip(value, 5 * _LONGEST_VALUE)}")
    if not recipe["values"]:
        yield Line("It lists no patch and sets nothing.")
    if recipe["notes"]:
        yield Line(f"Notes: {recipe['notes'] if verbose else clip(recipe['notes'], _LONGEST_NOTE)}")
    if recipe["details"] and verbose:
        yield Line(f"Details: {recipe['details']}")


def _recipe_values(values: Mapping[str, Value]) -> Iterator[tuple[str, str]]:
    for key, held in values.items():
        if isinstance(held, dict):
            yield from ((f"{key}.{name}", format_value(value)) for name, value in held.items())
        elif isinstance(held, list):
            yield key, ", ".join(map(format_value, held))
        else:
            yield key, format_value(held)


def _decisions(story: GameStory) -> Iterator[Block]:
    converted = "converted" if story["converted"] else ""
    facts = [
        story["engine"],
        f"status {story['status']}",
        story["split"],
        converted,
        story["standing"],
    ]
    yield Line(
        f"{', '.join(filter(None, facts))}. Recipe verified: {story['verified'] or 'unknown'}."
    )
    if story["updated"] and not story["verified"]:
        yield Line(
            "Without that date, the dated score takes no patch for newer than the recipe. "
            f"Its candidates are held against the day that it was updated, {story['updated']}."
        )
    if story["status"] == "unsupported":
        yield Line("It is unsupported, so it is scored apart from the headline.")
    if story["lacking"]:
        yield Line(
            Styled(
                f"Its analysis lacks {', '.join(story['lacking'])}, which the rules take for no.",
                "warn",
            )
        )
    for fact, nearest in story["misspelt"].items():
        yield Line(Styled(f"No analysis has {fact}: did the rule mean {nearest}?", "warn"))
    yield BlankLine()
    rows: list[list[Text]] = []
    for one in story["decisions"]:
        name = OUTCOME_NAMES.get(one["outcome"], one["outcome"]) + (
            ", runtime" if one["runtime"] else ""
        )
        outcome = Styled(name, OUTCOME_STYLES[one["outcome"]])
        sides = value_text(one["want"]), value_text(one["got"])
        rows.append([one["decision"], *sides, outcome, one["introduced"] or "-", one["reason"]])
    header = ("Decision", "Recipe", "Rules", "Class", "Introduced", "Reason")
    yield (
        Table(header, rows, prose=True)
        if rows
        else Line("The recipe and the rules both leave it with its defaults.")
    )


def _picks(story: GameStory) -> Iterator[Block]:
    yield Line("Not scored: it has no recipe.")
    if not story["build"]:  # a build's table would repeat the picks
        rows = [[pick["patch"], pick["introduced"], pick["reason"]] for pick in story["picks"]]
        yield BlankLine()
        header = ("Pick", "Introduced", "Reason")
        yield Table(header, rows, prose=True) if rows else Line("The rules pick only defaults.")


def _build(story: GameStory, title: str) -> Iterator[Block]:
    """Draw what the engine builds for the game, or for its sketch."""
    sketch = story["sketch"]
    yield from _sketch_caution(sketch) if sketch else [Heading(title)]
    build, reasons = (
        (sketch["build"], sketch["reasons"]) if sketch else (story["build"], story["build_reasons"])
    )
    skipped = Styled(
        "FramePort skips its recipe, so this comes from the rules alone. Run lint to see why.",
        "bad",
    )
    if build:
        yield from _build_parts(build, reasons, skipped if story["has_recipe"] else None)
    else:
        yield Line(Styled(f"Its build is unknown, since {story['builds_unknown']}.", "warn"))


def _sketch_caution(sketch: SketchBuild) -> Iterator[Block]:
    yield Heading("Its build on a sketch")
    declared = [
        f"{fact} {sketch['analysis'][fact]}"
        for fact in ("engine", "xr")
        if fact in sketch["analysis"]
    ]
    known = (
        f"only what the recipe declares ({', '.join(declared)})" if declared else "only the package"
    )
    caution = f"A sketch holds {known}, and the real game may get other patches."
    yield Line(Styled(f"This is not the real game's build. {caution}", "warn"))


def _build_parts(
    build: Build, reasons: Mapping[str, str], if_no_recipe: Styled | None
) -> Iterator[Block]:
    if build["crash"]:
        yield Line(Styled(f"Nothing: the engine raises {build['crash']}.", "bad"))
        return
    if if_no_recipe and not build["has_recipe"]:
        yield Line(if_no_recipe)
    yield _flags(build)
    yield from (Line(Styled(f"Warning: {warning}", "warn")) for warning in build["warnings"])
    yield BlankLine()
    rows = [
        [item, _parameters(params), reasons.get(item.removeprefix(ALT)) or "-"]
        for item, params in _parts(build)
    ]
    yield (
        Table(("Patch", "Parameters", "Reason"), rows, prose=True)
        if rows
        else Line("It gets no patch.")
    )


def _player(player: Player) -> Iterator[Block]:
    yield Heading("The player's build")
    build = player["build"]
    if not build:
        yield Line(Styled("The report holds no build that can be read.", "warn"))
        return
    if build["source"]:
        yield Line(f"The app gives its source as: {build['source']}.")
    yield _flags(build)
    yield BlankLine()
    rows = [[item, _parameters(params)] for item, params in _parts(build)]
    yield Table(("Patch", "Parameters"), rows) if rows else Line("It has no patch.")
    yield Heading("How it differs from today's")
    differences = player["differences"]
    if differences is None:
        yield Line("There is no build of today to compare it with.")
    elif not differences:
        yield Line("It does not: the patches, their parameters and the flags are the same.")
    else:
        rows = [[one["item"], _side(one["player"]), _side(one["today"])] for one in differences]
        yield Table(("Item", "The player's", "Today's"), rows)


def _side(held: Value) -> str:
    """Say what one build has for a patch or a flag."""
    if held is None:
        return "absent"
    if isinstance(held, dict):
        return _parameters(held) if held else "present"
    return value_text(held)


def _flags(build: BuildChoices) -> Line:
    flags = ", ".join(
        f"{flag} {value_text(build[flag])}" for flag in ("overport", "as_is", "use_alt")
    )
    return Line(f"Status {build['status']}; {flags}.")


def _parts(build: BuildChoices) -> list[tuple[str, Params]]:
    return [*build["patches"].items(), *((ALT + patch, {}) for patch in build["alt"])]


def _parameters(params: Params) -> str:
    if not params:
        return "-"
    value = params["value"] if list(params) == ["value"] else params
    return clip(format_value(value), _LONGEST_VALUE)


def brief(story: GameStory) -> Brief:
    """Put the real disagreements first, and the right decisions last."""
    decisions = sorted(
        story["decisions"],
        key=lambda one: (one["outcome"] not in FAULTS, one["outcome"] == "right"),
    )
    return Brief(replace={"decisions": decisions})
