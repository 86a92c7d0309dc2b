"""The JSON of `history`. Its keys are a public promise: add, never rename."""

from typing import TypedDict

from frameport_eval.builds.model import BuildDifference
from frameport_eval.core.records import Commit
from frameport_eval.reach.model import ChangedPiece
from frameport_eval.score.decisions import GameChanges
from frameport_eval.score.model import Figures


class Point(Commit):
    """A commit, with the scores of its rules on today's games."""

    splits: dict[str, Figures]


class Skipped(Commit):
    """A commit that cannot run."""

    reason: str


class Step(Point):
    """The commit at which an F1 score rose most, or fell most."""

    direction: str  # rise or fall
    measure: str  # strict or dated
    change: float  # in the F1 score; negative for a fall
    # How many commits could be the cause: 1, unless some just before it could not be scored.
    suspects: int


class History(TypedDict):
    """The result of `history` with no name."""

    example: bool
    commits: int  # how many changed the engine's source
    points: list[Point]  # the samples
    skipped: list[Skipped]
    split: str  # of the steps
    steps: list[Step]
    order: list[str]  # the commits of the samples and the steps, oldest first


class ChangingCommit(Commit):
    """A commit that changed some games' decisions."""

    suspects: int  # as in `Step`
    games: list[GameChanges]


class BuildCommit(Commit):
    """A commit that changed a game's build."""

    suspects: int  # as in `Step`
    edits: list[str]  # what the suspects changed: its "recipe", the "code", both or neither
    changes: list[BuildDifference]


class BuildHistory(TypedDict):
    on_sketch: bool
    points: int  # how many commits were built before any bisection
    recipe_commits: int  # how many edited the game's recipe
    changes: list[BuildCommit]
    skipped: list[Skipped]


class ChangedAction(TypedDict):
    patches: list[str]  # that changed through the same code
    changed: list[ChangedPiece]


class ActionCommit(Commit):
    """A commit that changed what some patches do."""

    actions: list[ChangedAction]


class NamedHistory(TypedDict):
    """The result of `history NAME`."""

    kind: str  # game or patch
    name: str
    split: str
    commits: int  # how many changed the engine's source
    points: int  # how many samples were scored
    changes: list[ChangingCommit]
    skipped: list[Skipped]
    scored: bool  # false for a game that lacks an analysis or a recipe
    build: BuildHistory | None  # None for a patch
    actions: list[ActionCommit]  # that changed the patch, or a patch that the game had then
