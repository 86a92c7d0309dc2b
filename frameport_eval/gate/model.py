"""The JSON of `check`, whose keys are a public promise, and what releases say of edited recipes."""

from typing import Literal, TypedDict

from frameport_eval.builds.changes import Cause
from frameport_eval.builds.model import Build
from frameport_eval.core.records import Commit


class Coverage(TypedDict):
    """What a verdict covers."""

    recipes: int
    on_analysis: int
    on_sketch: int
    without_recipe: int  # analysed games
    analyser: Literal["same", "measured", "not measured", "unknown"]
    release: str | None  # the tag that was asked about the edited recipes
    waiting: list[str]  # the edited recipes that wait for the next release
    limits: list[str]  # what was not compared
    text: str  # all this in one line


_OfTheEngine = Literal["crash", "unknown", "warning"]
_OfABuild = Literal["lost", "changed", "gained", "removed", "unremoved", "missed", "unsuggested"]
FindingKind = Literal[_OfTheEngine, _OfABuild, "right", "disagreement", "doubt", "unscored", "deleted"]  # gravest first


class Finding(TypedDict):
    """One way in which some games are worse off."""

    type: str  # the name of the verdict that it falls under
    kind: FindingKind
    item: str  # the part of the build, the decision, or the engine's own words
    detail: str
    cause: Cause | None
    release: str | None  # the tag, if it is about a release's players
    allowed: bool
    games: int
    packages: list[str]  # a report leaves out the holdout's games where only the rules are the cause


class Floor(TypedDict):
    measure: str
    value: float
    floor: float
    passed: bool
    only: str  # what alone explains a value below the floor: recipe edits, gaps, new games, or gaps and new games


class Check(TypedDict):
    baseline_version: int | None
    builds_unknown: str  # why, if they are
    analyser_changed: bool
    worse: list[Finding]
    losses: list[Finding]  # what else players lose, though it fails nothing
    silenced_rules: list[str]  # the patches whose rule fired, and now fires for no game
    floors: list[Floor]
    improved: int
    new_games: int
    moved_to_holdout: list[str]
    differs: bool  # from the baseline
    coverage: Coverage
    undo: list[str]  # how to undo what fails, in sentences
    trailer: str  # the line of a commit message that would excuse all that can be excused


class Judgement(TypedDict):
    """The verdict, with what its screen needs beside it."""

    check: Check
    against: Commit | None
    files: dict[str, str]  # package -> its recipe's path, for the edited ones
    dates_missing: bool


TRAILER = "Eval-Allow"


class Releases(TypedDict):
    """Which released apps would use a recipe that they downloaded."""

    oldest: str | None
    refusal: str  # the newest release's reason, if it passes the recipe over
    shut_out: list[str]  # the releases that could use it before the edit
    needs: str  # why the release before `oldest` passes it over


class Download(TypedDict):
    """What a released app does with an edited recipe."""

    outcome: Literal["taken", "refused", "older", "skipped", "not downloaded", "unknown"]
    refusal: str | None  # why it cannot use the text, or nothing; None if it cannot say
    before: Build | None  # its players' build with the earlier text
    after: Build | None  # and with the new one
    missed: Build | None  # what the new text would give, where it is older than the bundled one
    crashes_anyway: bool  # its engine raises for this game with no recipe too


class Release(TypedDict):
    """The newest release's answers."""

    tag: str
    limit: str  # why it could not be handed the recipes, if it could not
    downloads: dict[str, Download]
    oldest: dict[str, Releases]  # only for `diff`
