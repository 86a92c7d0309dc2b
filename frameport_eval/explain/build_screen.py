"""The builds on the screen of `explain GAME`: today's, a past commit's and a player's."""

from collections.abc import Iterator, Mapping

from frameport_eval.builds.changes import ALT, difference_line
from frameport_eval.builds.model import Build
from frameport_eval.core.output.blocks import BlankLine, Block, Heading, Line, Styled, Table
from frameport_eval.core.records import BuildChoices, Params, Value
from frameport_eval.core.wording import clip, commit_text, format_value

from .model import BuildAt, Difference, GameStory, Player, SketchBuild
from .wording import LONGEST_VALUE, value_text

_RECIPE_SKIPPED = Styled(
    "FramePort skips its recipe, so this comes from the rules alone. Run lint to see why.", "bad"
)
_NO_RECIPE_THEN = Styled(
    "FramePort loaded no recipe for it, so this came from the rules alone.", "warn"
)


def todays_build(story: GameStory, title: str) -> Iterator[Block]:
    """Draw today's build under `title`. A game with no analysis gets its sketch's build instead."""
    if story["sketch"]:
        yield from _sketch_heading(story["sketch"])
        build = story["sketch"]["build"]
        reasons = story["sketch"]["reasons"]
    else:
        yield Heading(title)
        build = story["build"]
        reasons = story["build_reasons"]
    if build:
        yield from _build(build, reasons, _RECIPE_SKIPPED if story["has_recipe"] else None)
    else:
        yield Line(Styled(f"Its build is unknown, since {story['builds_unknown']}.", "warn"))


def past_build(story: GameStory, past: BuildAt) -> Iterator[Block]:
    """Draw the game's build at a commit, and how today's differs from it."""
    yield Line(f"With the code and the recipe of {commit_text(past)}.")
    if story["sketch"]:
        yield from _sketch_heading(story["sketch"])
    else:
        yield Heading("Its build, on today's analysis")
    yield from _build(past["build"], past["reasons"], _NO_RECIPE_THEN)
    yield Heading("From then to the working tree")
    if past["since"] is None:
        yield Line("Today's build is unknown.")
    elif past["since"]:
        yield from map(difference_line, past["since"])
    else:
        yield Line("The build is the same.")


def players_build(player: Player) -> Iterator[Block]:
    """Draw the build in a bug report, and how today's differs from it."""
    yield Heading("The player's build")
    build = player["build"]
    if not build:
        yield Line(Styled("The report holds no build that can be read.", "warn"))
        return
    if build["source"]:
        yield Line(f"The app gives its source as: {build['source']}.")
    yield _flags_line(build)
    yield BlankLine()
    rows = [[name, _parameters_text(params)] for name, params in _patches_with_params(build)]
    if rows:
        yield Table(("Patch", "Parameters"), rows)
    else:
        yield Line("It has no patch.")
    yield Heading("How it differs from today's")
    yield _differences_table(player["differences"])


def _differences_table(differences: list[Difference] | None) -> Block:
    if differences is None:
        return Line("There is no build of today to compare it with.")
    if not differences:
        return Line("It does not: the patches, their parameters and the flags are the same.")
    rows = [
        [difference["item"], _item_text(difference["player"]), _item_text(difference["today"])]
        for difference in differences
    ]
    return Table(("Item", "The player's", "Today's"), rows)


def _sketch_heading(sketch: SketchBuild) -> Iterator[Block]:
    """Draw the heading of a build on a sketch, with a caution that it is not the real game's."""
    yield Heading("Its build on a sketch")
    analysis = sketch["analysis"]
    declared = [f"{fact} {analysis[fact]}" for fact in ("engine", "xr") if fact in analysis]
    contents = "only the package"
    if declared:
        contents = f"only what the recipe declares ({', '.join(declared)})"
    caution = f"A sketch holds {contents}, and the real game may get other patches."
    yield Line(Styled(f"This is not the real game's build. {caution}", "warn"))


def _build(
    build: Build, reasons: Mapping[str, str], no_recipe_warning: Styled | None
) -> Iterator[Block]:
    """Draw a build's flags, warnings and patches, or its crash.

    `no_recipe_warning` is shown if FramePort made the build without a recipe.
    """
    if build["crash"]:
        yield Line(Styled(f"Nothing: the engine raises {build['crash']}.", "bad"))
        return
    if no_recipe_warning and not build["has_recipe"]:
        yield Line(no_recipe_warning)
    yield _flags_line(build)
    for warning in build["warnings"]:
        yield Line(Styled(f"Warning: {warning}", "warn"))
    yield BlankLine()
    rows = []
    for name, params in _patches_with_params(build):
        reason = reasons.get(name.removeprefix(ALT))
        rows.append([name, _parameters_text(params), reason or "-"])
    if rows:
        yield Table(("Patch", "Parameters", "Reason"), rows, prose=True)
    else:
        yield Line("It gets no patch.")


def _flags_line(build: BuildChoices) -> Line:
    flags = ", ".join(
        f"{flag} {value_text(build[flag])}" for flag in ("overport", "as_is", "use_alt")
    )
    return Line(f"Status {build['status']}; {flags}.")


def _patches_with_params(build: BuildChoices) -> Iterator[tuple[str, Params]]:
    """Yield each patch with its parameters, then those of the alternate build as `alt:<patch>`."""
    yield from build["patches"].items()
    for patch in build["alt"]:
        yield ALT + patch, {}


def _item_text(value: Value) -> str:
    """Say what one build has for a patch or a flag."""
    if value is None:
        return "absent"
    if isinstance(value, dict):
        return _parameters_text(value) if value else "present"
    return value_text(value)


def _parameters_text(params: Params) -> str:
    """Format a patch's parameters. If `value` is the only one, its name is left out."""
    if not params:
        return "-"
    value = params["value"] if list(params) == ["value"] else params
    return clip(format_value(value), LONGEST_VALUE)
