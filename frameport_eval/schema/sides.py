"""A side of a comparison: the code, recipes and analyses of the working tree, of a commit or of the baseline."""

from typing import TypedDict

from .records import Build, Builds, Calendar, Game, Recipe, Rules, Texts


class Catalog(TypedDict):
    recipes: dict[str, Recipe]
    texts: Texts  # by package
    unreadable: list[str]  # the names of files
    abridged: bool  # it has only the analysed games' recipes, without their prose


class Replay(TypedDict):
    """What a side's engine makes of the recipes that differ from an earlier side's."""

    edited: list[str]  # the packages whose recipe is added, changed or deleted
    with_old_recipe: dict[str, Build]
    blank: dict[str, Build]  # its builds of those with no analysis
    analyser: str | None


class Side(TypedDict):
    """A part that a side does not have is None."""

    rules: Rules
    games: dict[str, Game] | None
    calendar: Calendar | None
    catalog: Catalog | None
    builds: Builds
    analyser: str | None  # a digest of its source
    replay: Replay | None  # only the later side has one
