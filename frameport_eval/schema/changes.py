"""The shape of the JSON reports that compare states. Keys here are a public promise: add, never rename."""

from typing import Literal, TypedDict

from .records import Commit, Head
from .results import Figures, Verdict

Cause = Literal["rules", "recipe", "rules and recipe"]  # "rules" takes in the engine
FindingKind = Literal[
    "crash",
    "unknown",
    "warning",
    "lost",
    "changed",
    "gained",
    "unsuggested",
    "right",
    "disagreement",
    "unscored",
    "deleted",
]


class Finding(TypedDict):
    """One way in which some games are worse off."""

    kind: FindingKind
    item: str  # the part of the build, the decision, or the engine's own words
    detail: str
    cause: Cause | None
    allowed: bool
    games: int
    packages: list[str]  # a report leaves out the holdout, unless the split asks for it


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


class BuildCounts(TypedDict):
    """How many games' builds were compared, and how many differ in each way."""

    unknown: str  # why none was compared
    games: int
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


class EditedRecipe(TypedDict):
    package: str
    change: Literal["added", "changed", "deleted"]
    analysed: bool
    releases: Releases | None  # None if it is deleted, or no release can say


class Members(TypedDict):
    games: int
    packages: list[str]  # as above


class HoldoutEffect(Effect):
    touched: bool


class Diff(TypedDict):
    example: bool
    base: Commit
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
    recipes: list[EditedRecipe]  # leaves out the holdout, as `packages` does
    holdout_shut_out: int  # how many of those left out shut out a release
    analyser_changed: bool


class Point(Commit):
    splits: dict[str, Figures]


class Skipped(Commit):
    reason: str


class Step(Point):
    """The commit of a largest rise or fall."""

    direction: str
    measure: str
    change: float
    suspects: int  # 1, unless commits just before it could not be scored


class History(TypedDict):
    example: bool
    commits: int
    points: list[Point]  # the samples
    skipped: list[Skipped]
    split: str  # of the steps
    steps: list[Step]
    order: list[str]  # the commits of the samples and the steps, oldest first


class ChangingCommit(Commit):
    suspects: int
    games: list[GameChanges]


class NamedHistory(TypedDict):
    kind: str  # game or patch
    name: str
    split: str
    commits: int
    points: int  # how many samples were scored
    changes: list[ChangingCommit]
    skipped: list[Skipped]
