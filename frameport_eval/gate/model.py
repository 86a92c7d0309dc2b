"""The JSON of `check`. Its keys are a public promise: add, never rename."""

from typing import Literal, TypedDict

from frameport_eval.builds.changes import Cause
from frameport_eval.core.records import Commit, Value
from frameport_eval.reach.model import ChangedPiece

TRAILER = "Eval-Allow"

AnalyserState = Literal["same", "measured", "not measured", "unknown"]

# The gravest come first.
FindingKind = Literal[
    "crash",
    "unknown",
    "warning",
    "retired",
    "lost",
    "changed",
    "gained",
    "removed",
    "unremoved",
    "missed",
    "right",
    "disagreement",
    "doubt",
    "unscored",
    "deleted",
]


class Coverage(TypedDict):
    """What a verdict covers."""

    recipes: int
    on_analysis: int
    on_sketch: int
    without_recipe: int  # analysed games
    analyser: AnalyserState
    release: str | None  # the tag that was asked about the edited recipes
    waiting: list[str]  # the edited recipes that wait for the next release
    limits: list[str]  # what was not compared
    text: str  # all this in one line


class FindingGroup(TypedDict):
    """One finding, with all the games that have it."""

    type: str  # the name of its `FindingType`
    kind: FindingKind
    item: str  # the part of the build, the decision, or the engine's own words
    detail: str
    cause: Cause | None
    release: str | None  # the tag, if the finding is about a release's players
    fresh_install: bool  # it affects only the players who never downloaded the earlier recipe
    certain: bool  # false on a sketch, where the rules could give the real game the same thing
    allowed: bool
    games: int
    packages: list[str]  # for a worse decision, holdout games are counted but may be left out here


class RebuildCause(TypedDict):
    """One reason why FramePort will offer a rebuild."""

    cause: str
    games: int  # analysed ones
    packages: list[str]
    sketches: list[str]


class PatchUpdate(TypedDict):
    """A patch whose action, revision or pins (its `package_revisions`) have changed."""

    patch: str
    changed: list[ChangedPiece]  # of its action
    old_revision: int
    revision: int
    packages: list[str]  # the games whose build has the patch
    # Those games, by what happens for a player who has installed them.
    rebuilt: list[str]  # a rebuild is offered
    reconfigured: list[str]  # the game is configured again, with no rebuild
    pinned: list[str]  # no update, since `package_revisions` holds the new revision back
    kept: list[str]  # no update, for any other reason


class GameToTry(TypedDict):
    """A working game on which to try the changed patches in a headset."""

    package: str
    title: str
    engine: str
    analysed: bool
    patches: list[str]  # the changed ones that it has


class UnexercisedEdit(TypedDict):
    """An edit of some rules, which gives no analysed game another suggestion or build."""

    patches: list[str]
    changed: list[ChangedPiece]
    fires: int  # on this many of the analyses
    analyses: int


class CodeChanges(TypedDict):
    """What the code's change reaches, where no build can show it. None of it fails `check`."""

    updates: list[PatchUpdate]
    to_try: list[GameToTry]
    artifacts: list[str]  # the changed files below `artifacts/` that no patch names
    unexercised: list[UnexercisedEdit]
    analysis_version_kept: bool  # though the analyser changed


class Check(TypedDict):
    """What `check` says of a comparison, apart from lint's warnings and a baseline's floors."""

    builds_unknown: str  # why a side cannot be asked for builds; "" if both can
    analyser_changed: bool
    worse: list[FindingGroup]
    losses: list[FindingGroup]  # what else players lose, though it fails nothing
    gains: list[FindingGroup]  # what the code newly gives to games with no recipe
    rebuild_causes: list[RebuildCause]
    code: CodeChanges
    # Package -> the keys of its recipe whose text was lost when a player's share replaced the file.
    wiped_notes: dict[str, list[str]]
    silenced_rules: list[str]  # the patches whose rule fired, and now fires for no game
    improved: int  # how many games have a decision that the code has fixed
    new_games: int  # how many are scored now, and were not before
    moved_to_holdout: list[str]
    coverage: Coverage
    undo: list[str]  # how to undo what fails, in sentences
    trailer: str  # the line of a commit message that would excuse all that fails


class Verdict(TypedDict):
    """The result of a comparison, with what its screen needs beside it."""

    check: Check
    against: Commit | None  # the earlier side
    files: dict[str, str]  # package -> its recipe's path, for the edited ones
    dates_missing: bool  # some patches have no intro date, since the git history is not whole
    old_warnings: list[list[Value]]  # about the earlier side's code: the fields of each `Problem`
    is_behind: bool  # the earlier side has commits that the later one lacks
