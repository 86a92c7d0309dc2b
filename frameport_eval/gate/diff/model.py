"""The JSON of `diff`. Its keys are a public promise: add, never rename."""

from typing import Literal, TypedDict

from frameport_eval.builds.changes import Cause
from frameport_eval.builds.model import BuildDifference
from frameport_eval.core.records import Commit, Head
from frameport_eval.gate.model import CodeChanges, Coverage, FindingGroup, RebuildCause
from frameport_eval.gate.releases.model import Acceptance
from frameport_eval.score.decisions import GameChanges
from frameport_eval.score.model import Figures


class Effect(TypedDict):
    """Some games' scores before and after, and how many of the games differ in each way."""

    before: Figures
    after: Figures
    fixed: int
    broken: int
    changed: int


class ChangedGame(GameChanges):
    cause: str  # any of "catalog", "rules" and "analyses", joined by "and"
    by_name: list[str]  # the patches that fixed it only because of its package name or label


class PatchChange(TypedDict):
    """How many games have a decision about one patch that was fixed, broken or merely changed."""

    patch: str
    fixed: int
    broken: int
    neutral: int


class BuildChangeGroup(TypedDict):
    """One part of a build that players of some games gain, lose or get with other parameters."""

    patch: str
    change: str
    kind: str  # why the games are not supported, or else where they get the part from
    games: int
    packages: list[str]
    flagged: bool  # it is a finding
    certain: bool  # as for a finding
    cause: Cause
    value: str  # of what is gained or lost
    # "added" or "dropped" if a remove list gained or lost the patch. `change` may be "unchanged".
    removal: str


class BuildCounts(TypedDict):
    """How many games' builds were compared, and how many differ in each way."""

    unknown: str  # why a side cannot be asked for builds; "" if both can
    games: int  # analysed ones
    sketches: int
    lost: int
    changed: int
    gained: int
    crashes: int
    new_warnings: int
    mended: int  # a crash or a warning has ended
    rebuilds: int | None  # of the analysed games; None if the checkout cannot say
    sketch_rebuilds: int | None


class EditedRecipe(TypedDict):
    package: str
    change: Literal["added", "changed", "deleted"]
    analysed: bool
    releases: Acceptance | None  # None if it is deleted, or no release can say
    newest: str | None  # what the newest release does with it
    lists: list[str]  # what an added recipe lists, sets and removes, with the values
    share: bool  # a player's share has replaced the file
    vanished: list[str]  # the keys that it no longer has


class ChangedAnalysis(TypedDict):
    package: str
    change: Literal["new", "gone", "different"]
    facts: list[str]
    build: list[str]  # what that did to its build


class Contradiction(TypedDict):
    """Recipes with no analysis that a rule now certainly disagrees with."""

    patch: str
    how: str  # "does not apply", though they list it, or "fires", though they remove it
    packages: list[str]


class Members(TypedDict):
    """The games that have joined or left the scored ones."""

    games: int
    packages: list[str]  # leaves out the holdout, unless the split asks for it


class HoldoutEffect(Effect):
    touched: bool  # its games differ, or one has a changed decision or build, or a finding


class ReleasedGame(TypedDict):
    """What a game gets with the next release, and what its players have downloaded already."""

    package: str
    title: str
    on_sketch: bool
    arrives: list[BuildDifference]
    waited: str  # why the last release does not use its edited recipe
    # That release could not be handed the recipe, so what arrives may be live already.
    may_be_live: bool
    rebuild: list[str]  # why the new release will offer one
    live: list[BuildDifference]


class ReleaseNotes(TypedDict):
    tag: str  # the last release
    games: list[ReleasedGame]  # by title
    titles: dict[str, str]  # of the games that have a recipe, and so may be named in public


class Diff(TypedDict):
    example: bool
    base: Commit | None  # None if there is no earlier commit
    head: Head
    split: str
    catalog_compared: bool
    overall: Effect
    rules: Effect
    catalog: Effect
    own_games: Effect  # as `overall`, but each side is scored on its own games
    holdout: HoldoutEffect
    by_patch: list[PatchChange]
    games: list[ChangedGame]
    players: list[BuildChangeGroup]
    added: Members
    removed: Members
    moved_to_holdout: list[str]
    unreadable_at_base: list[str]
    builds: BuildCounts
    worse: list[FindingGroup]
    worse_games: int
    undo: list[str]  # as in `Check`
    silenced_rules: list[str]
    recipes: list[EditedRecipe]
    analyser_changed: bool
    analyses: list[ChangedAnalysis]
    analyses_effect: Effect
    rebuild_causes: list[RebuildCause]
    code: CodeChanges
    contradictions: list[Contradiction]
    coverage: Coverage
    scored: bool  # some game has both an analysis and a recipe
    release: ReleaseNotes | None  # only with the setting of that name
