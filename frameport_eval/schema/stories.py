"""What `explain` knows of a game or a patch. These are its JSON too: add keys, never rename them."""

from typing import TypedDict

from .records import Build, Value
from .results import Verdict


class ExplainedDecision(Verdict):
    introduced: str | None  # a date, "unknown" or "uncommitted"; None if the checkout has no such patch
    reason: str


class Pick(TypedDict):
    patch: str
    introduced: str
    reason: str


class GameStory(TypedDict):
    kind: str  # "game"
    package: str
    title: str
    has_recipe: bool
    has_analysis: bool
    engine: str
    status: str
    split: str | None  # None, like `standing`, unless it has both a recipe and an analysis
    standing: str | None
    converted: bool
    verified: str | None
    listed: list[str]  # the patches that its recipe names
    decisions: list[ExplainedDecision]
    picks: list[Pick]  # the rules' opt-in picks
    lacking: list[str]  # facts that the rules of its decisions read, and that its analysis does not have
    build: Build | None
    build_reasons: dict[str, str]
    builds_unknown: str


class Case(TypedDict):
    package: str
    title: str
    decision: str | None
    facts: dict[str, Value] | None  # what the rule read; None if there is no such patch
    lacking: list[str]


class Group(TypedDict):
    """The games for which a patch comes out the same way, for the same reason."""

    apart: str  # why they are scored apart, if they are
    outcome: str
    reason: str
    cases: list[Case]


class Lacking(TypedDict):
    fact: str
    games: int
    everywhere: bool  # no analysis of the snapshot has it


class Place(TypedDict):
    file: str
    line: int


class PatchStory(TypedDict):
    kind: str  # "patch"
    patch: str
    split: str
    rule: Place | None  # None if the checkout has no such patch
    named_at: Place | None  # where its id stands, if that is another file
    has_rule: bool
    introduced: str
    games: int
    fires: int
    picked: bool  # the engine makes the decision for some game
    lacking: list[Lacking]
    groups: list[Group]
    fits: list[dict[str, str]]  # package and title
    inherited: bool  # by all that it fits
    unanalysed: int  # recipes that list it
