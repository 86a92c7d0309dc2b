"""A side of a comparison: the code, recipes and analyses of the work tree or of a commit."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypedDict

from frameport_eval.builds.changes import ALT
from frameport_eval.builds.model import Build, Builds, sketch
from frameport_eval.core.errors import Problem
from frameport_eval.core.records import (
    Analysis,
    Commit,
    Game,
    Patches,
    Recipe,
    RecipeFile,
    Registry,
    Rules,
    Suggestion,
    Texts,
)
from frameport_eval.lint.model import Doubt
from frameport_eval.reach.model import CheckoutCode
from frameport_eval.score.model import Calendar


@dataclass
class SideCatalog:
    """A side's recipes, both parsed and as files."""

    recipes: dict[str, Recipe] = field(default_factory=dict)  # by package
    files: Texts = field(default_factory=dict)  # by file name
    parsed: dict[str, RecipeFile] = field(default_factory=dict)  # by file name
    names: dict[str, str] = field(default_factory=dict)  # package -> its file's name
    keys: dict[str, dict[str, int]] = field(default_factory=dict)  # package -> key -> its line
    unreadable: list[str] = field(default_factory=list)  # the names of the files that have errors
    folder: str | None = None  # from the top of the repository; None if it is outside

    def text(self, package: str) -> bytes:
        """Return a recipe's file with Unix line ends, since git may convert them."""
        return self.files[self.names[package]].replace(b"\r\n", b"\n")


@dataclass
class SideAnalyses:
    """A side's analyses, and where they come from."""

    # "commit" is a snapshot that git keeps, and "file" is any other snapshot.
    origin: Literal["commit", "dumps", "file", "none"] = "none"
    by_package: dict[str, Analysis] = field(default_factory=dict)
    games: dict[str, Game] = field(default_factory=dict)
    file: str = ""  # the snapshot that the commit holds, from the top of the repository
    are_public: bool = False  # they are the ones that FramePort publishes, since none are set


class LastBuild(NamedTuple):
    """Where a game that a side cannot build was last built."""

    commit: str
    other_recipe: bool  # the side's own recipe differs from that commit's


@dataclass
class Side:
    """The inputs of the work tree or a commit, and all that its code makes of them.

    With no arguments, it is the empty side that comes before a first commit.
    """

    commit: Commit | None = None  # None for the work tree and for the empty side
    registry: Registry = field(default_factory=dict)
    suggestions: dict[str, Suggestion] = field(default_factory=dict)
    # A patch that is not on by default -> the games that its rule fires for.
    firing: dict[str, list[str]] = field(default_factory=dict)
    builds: Builds = field(default_factory=Builds)
    catalog: SideCatalog = field(default_factory=SideCatalog)
    has_own_catalog: bool = False  # if not, git does not keep it, and both sides have the same
    analyses: SideAnalyses = field(default_factory=SideAnalyses)
    code: CheckoutCode | None = None
    absent_artifacts: list[str] = field(default_factory=list)  # a sparse checkout leaves them out
    calendar: Calendar = field(default_factory=lambda: Calendar(dates={}, uncommitted=[]))
    # The calendar's dates, and any that are stored for patches which are gone.
    dates: dict[str, str | None] = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)  # about its code as a whole
    allow: list[str] = field(default_factory=list)  # the setting of that name
    # For each game that only the later side can build, the ancestor whose build stands in, or None.
    last_builds: dict[str, LastBuild | None] = field(default_factory=dict)
    # If this side stands in for commits whose code cannot run, the reason for each, newest first.
    passed_over: list[str] = field(default_factory=list)
    missing: str = ""  # why the commit's files are not available, if they are not

    @property
    def rules(self) -> Rules:
        return Rules(registry=self.registry, suggestions=self.suggestions)

    @property
    def is_empty(self) -> bool:
        return self.code is None

    def analysis_or_sketch(self, package: str) -> Analysis:
        """Return a game's analysis, or a sketch of its recipe if it has none."""
        if package in self.analyses.by_package:
            return self.analyses.by_package[package]
        return sketch(self.catalog.recipes[package])


class AnalysisChange(TypedDict):
    """How one game's analysis differs between two sides."""

    change: Literal["new", "gone", "different"]
    facts: list[str]  # those that differ


@dataclass
class Replay:
    """What the later code makes of the earlier inputs, where those differ.

    That tells the causes of a change apart. Every mapping is by package.
    """

    edited: list[str] = field(default_factory=list)  # recipes that are added, changed or deleted
    renamed: dict[str, str] = field(default_factory=dict)  # a game's new package -> its old one
    analyses: dict[str, AnalysisChange] = field(default_factory=dict)
    # Builds of the earlier recipe, on the earlier analysis or sketch.
    on_old_inputs: dict[str, Build] = field(default_factory=dict)
    # Builds of the earlier recipe, on the later analysis or sketch, where that differs.
    on_old_recipe: dict[str, Build] = field(default_factory=dict)
    # Builds of a renamed game, with the recipe that it had under its earlier name.
    before_rename: dict[str, Build] = field(default_factory=dict)
    # For an added recipe whose game the earlier side did not build, the build with no recipe.
    without_recipe: dict[str, Build] = field(default_factory=dict)
    suggestions: dict[str, Suggestion] = field(default_factory=dict)  # on the earlier analysis
    doubts: dict[str, list[Doubt]] = field(default_factory=dict)  # that an edit brings in
    analyser_edited: bool = False  # the two sides' analysers differ
    reanalysed_by_new_code: bool = False  # another analyser made the earlier analyses


def listed_items(recipe: Recipe) -> Patches:
    """Map each patch or setting that a recipe adds, named as in a build, to its parameters."""
    alternates = [ALT + patch for patch in recipe["alt"]]
    added: Patches = {item: {} for item in (*recipe["add"], *alternates)}
    return added | recipe["settings"]
