"""The shape of the JSON reports that compare states. Keys here are a public promise: add, never rename."""

from typing import Literal, TypedDict

from .records import Commit, Head
from .results import Figures, Verdict

# "rules" takes in the engine.
Cause = Literal[
    "rules",
    "recipe",
    "rules and recipe",
    "analyses",
    "rules and analyses",
    "analyses and recipe",
    "rules, analyses and recipe",
    "release",
]
FindingKind = Literal[  # the gravest first
    "crash",
    "unknown",
    "warning",
    "lost",
    "changed",
    "gained",
    "removed",
    "unremoved",
    "missed",
    "unsuggested",
    "right",
    "disagreement",
    "doubt",
    "unscored",
    "deleted",
]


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
    floors: list[Floor]
    improved: int
    new_games: int
    moved_to_holdout: list[str]
    differs: bool  # from the baseline
    coverage: Coverage
    trailer: str  # the line of a commit message that would excuse all that can be excused


class Effect(TypedDict):
    before: Figures
    after: Figures
    fixed: int
    broken: int
    changed: int


class Change(TypedDict):
    decision: str
    patch: str
    before: Verdict | None
    after: Verdict | None
    effect: Literal["fixed", "broken", "neutral"]  # of the rules alone


class GameChanges(TypedDict):
    package: str
    title: str
    changes: list[Change]


class ChangedGame(GameChanges):
    cause: str
    by_name: list[str]  # the patches that fixed it only because of its package name or label


class PatchChange(TypedDict):
    patch: str
    fixed: int
    broken: int
    neutral: int


class BuildChangeGroup(TypedDict):
    """One part of a build that players of some games gain, lose or get with other parameters."""

    patch: str
    change: str
    kind: str
    games: int
    packages: list[str]  # leaves out the holdout, unless the split asks for it
    flagged: bool  # it is a finding
    cause: Cause
    value: str  # of what is gained or lost
    removal: str  # "added" or "dropped", if an entry of a remove list is; the change may then be "unchanged"


class BuildCounts(TypedDict):
    """How many games' builds were compared, and how many differ in each way."""

    unknown: str  # why none was compared
    games: int  # analysed ones
    sketches: int
    lost: int
    changed: int
    gained: int
    crashes: int
    new_warnings: int
    mended: int  # a crash or a warning has ended
    rebuilds: int | None  # None if the checkout cannot say


class Releases(TypedDict):
    """Which released apps would use a recipe that they downloaded."""

    oldest: str | None
    refusal: str  # the newest release's reason, if it passes the recipe over
    shut_out: list[str]  # the releases that could use it before the edit
    needs: str  # why the release before `oldest` passes it over


class EditedRecipe(TypedDict):
    package: str
    change: Literal["added", "changed", "deleted"]
    analysed: bool
    releases: Releases | None  # None if it is deleted, or no release can say
    newest: str | None  # what the newest release does with it
    lists: list[str]  # what an added recipe lists, sets and removes, with the values
    share: bool  # a player's share has replaced the file
    vanished: list[str]  # the keys that it no longer has


class ChangedAnalysis(TypedDict):
    package: str
    change: Literal["new", "gone", "different"]
    facts: list[str]
    build: list[str]  # what that did to its build


class RebuildCause(TypedDict):
    cause: str
    games: int
    packages: list[str]


class Contradiction(TypedDict):
    """Recipes with no analysis that a rule now certainly disagrees with."""

    patch: str
    how: str  # "does not apply", though they list it, or "fires", though they remove it
    packages: list[str]


class Members(TypedDict):
    games: int
    packages: list[str]  # as above


class HoldoutEffect(Effect):
    touched: bool


class Diff(TypedDict):
    example: bool
    base: Commit | None  # None if there is no earlier commit
    head: Head
    split: str
    catalog_compared: bool
    overall: Effect
    rules: Effect
    catalog: Effect
    own_games: Effect
    holdout: HoldoutEffect
    by_patch: list[PatchChange]
    games: list[ChangedGame]
    players: list[BuildChangeGroup]
    added: Members
    removed: Members
    moved_to_holdout: list[str]
    unreadable_at_base: list[str]
    builds: BuildCounts
    worse: list[Finding]
    worse_games: int
    recipes: list[EditedRecipe]
    holdout_shut_out: int  # always 0, since every edited recipe is named
    analyser_changed: bool
    analyses: list[ChangedAnalysis]
    analyses_effect: Effect
    rebuild_causes: list[RebuildCause]
    contradictions: list[Contradiction]
    coverage: Coverage
    scored: bool  # some game has both an analysis and a recipe
