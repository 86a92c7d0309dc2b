"""A side of a comparison: the code, recipes and analyses of the working tree, of a commit or of the baseline."""

from typing import Literal, TypedDict

from frameport_eval.builds.changes import ALT
from frameport_eval.builds.model import Build, Builds, unknown_builds
from frameport_eval.core.records import Commit, Game, Patches, Recipe, Rules, Suggestion, Texts, Value
from frameport_eval.lint.model import Doubt
from frameport_eval.score.model import Calendar

Origin = Literal["commit", "dumps", "file", "none"]  # a snapshot that git keeps, dumps, any other file, or nothing


class SideCatalog(TypedDict):
    recipes: dict[str, Recipe]
    texts: Texts  # by package, with Unix line ends
    names: dict[str, str]  # package -> its file's name
    keys: dict[str, dict[str, int]]  # package -> each key of its file, with its line
    unreadable: list[str]  # the names of files
    folder: str | None  # from the top of the repository
    abridged: bool  # it has only the analysed games' recipes, without their prose
    shared: bool  # it is no commit's own, so both sides have the same files


class Analyses(TypedDict):
    origin: Origin
    games: dict[str, Game]
    file: str  # the snapshot that the commit holds, from the top of the repository


class LastBuild(TypedDict):
    """Where a game that a side cannot build was last built."""

    commit: str
    other_recipe: bool  # the side's own differs from that commit's


class Side(TypedDict):
    """A part that a side does not have is None."""

    commit: Commit | None
    rules: Rules
    calendar: Calendar | None
    dates: dict[str, str | None]  # the calendar's, and any that are stored for patches which are gone
    catalog: SideCatalog | None
    analyses: Analyses | None
    analyser: dict[str, str] | None  # the digests of `analysis.detect` and of what it imports, by path
    analyser_reach: str  # a digest of only those of their statements that can reach an analysis
    builds: Builds
    firing: dict[str, list[str]]  # a patch that is no default -> the games that its rule fires for
    last_builds: dict[str, LastBuild | None]  # of the games that only a later side can build
    allow: list[str]  # from its settings file
    require_trailer: bool | None  # from there too; None if it has no such file
    passed_over: list[str]  # why each later commit cannot run, if this one stands in for them
    missing: str  # why nothing of it could be had


def empty_side() -> Side:
    return Side(
        commit=None,
        rules={"registry": {}, "suggestions": {}},
        calendar=None,
        dates={},
        catalog=None,
        analyses=None,
        analyser=None,
        analyser_reach="",
        builds=unknown_builds(""),
        firing={},
        last_builds={},
        allow=[],
        require_trailer=None,
        passed_over=[],
        missing="",
    )


def empty_catalog() -> SideCatalog:
    return SideCatalog(
        recipes={}, texts={}, names={}, keys={}, unreadable=[], folder=None, abridged=False, shared=False
    )


class AnalysisChange(TypedDict):
    change: Literal["new", "gone", "different"]
    facts: list[str]  # those that differ


class Replay(TypedDict):
    """What the later side's code makes of the earlier side's inputs, where those differ. It tells the causes apart."""

    edited: list[str]  # the packages whose recipe is added, changed or deleted
    analyses: dict[str, AnalysisChange]
    on_old_inputs: dict[str, Build]  # the earlier recipe, on the earlier analysis or sketch
    on_old_recipe: dict[str, Build]  # the earlier recipe on the later analysis or sketch, where that differs
    without_recipe: dict[str, Build]  # for a new recipe whose game the earlier side did not build
    suggestions: dict[str, Suggestion]  # on the earlier analysis, where that differs
    doubts: dict[str, list[Doubt]]  # those that an edit brings in
    analyser_changed: bool  # between the two sides' code
    analyser_differs: bool  # between the code behind the earlier analyses and the later code


class DatedEdit(TypedDict):
    """One commit's, or the working tree's, edit of a recipe."""

    day: str  # the author's date
    items: list[str]  # the parts of a build whose lines it changed
    prose_only: bool  # it changed nothing but prose, dates or `min_app`


class Intent(TypedDict):
    """What the commits between two sides say is meant."""

    trailers: list[str]
    reverts: list[str]  # what `git revert` commits allow
    since_last_build: dict[str, list[str]]  # a game of `Side.last_builds` -> the trailers since that build
    edits: dict[str, list[DatedEdit]]  # by package, oldest first


def listed(recipe: Recipe) -> Patches:
    """Return what a recipe adds or sets, in the names of a build's parts, with the parameters that it gives."""
    added: Patches = {item: {} for item in (*recipe["add"], *(ALT + patch for patch in recipe["alt"]))}
    return added | recipe["settings"]


def stance(recipe: Recipe) -> dict[str, Value]:
    """Map every part of a build that a recipe has a say in to what it says."""
    flags = {"as_is": recipe["as_is"], "use_alt": recipe["use_alt"], "status": recipe["status"]}
    return {**listed(recipe), **dict.fromkeys(recipe["remove"], "removed"), **flags}
