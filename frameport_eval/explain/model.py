"""What `explain` knows of a game or a patch. These are its JSON too: add keys, never rename them."""

from typing import TypedDict

from frameport_eval.builds.model import Build, BuildDifference
from frameport_eval.core.records import Analysis, Commit, PlayerBuild, Value
from frameport_eval.fit.model import Lacking
from frameport_eval.score.model import Decision


class ExplainedDecision(Decision):
    introduced: (
        str | None
    )  # a date, "unknown" or "uncommitted"; None if the checkout has no such patch
    reason: str


class Pick(TypedDict):
    patch: str
    introduced: str
    reason: str


class RecipeDetails(TypedDict):
    notes: str
    details: str
    tested_version: str
    values: dict[str, Value]  # what it lists and sets, by the file's own keys


class SketchBuild(TypedDict):
    """What the engine builds from only what a recipe declares. It is not the real game's build."""

    analysis: Analysis
    build: Build | None
    reasons: dict[str, str]


class GameStory(TypedDict):
    """All that `explain GAME` and the page say of a game."""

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
    updated: str | None
    listed: list[str]  # the patches that its recipe names
    decisions: list[ExplainedDecision]
    picks: list[Pick]  # the rules' opt-in picks
    lacking: list[
        str
    ]  # facts that the rules of its decisions read, and that its analysis does not have
    build: Build | None
    build_reasons: dict[str, str]
    builds_unknown: str
    recipe: RecipeDetails | None
    version: str  # of the game that was analysed
    sketch: SketchBuild | None  # only if it has no analysis
    misspelt: dict[str, str]  # a fact of `lacking` that looks like a typo -> the nearest one


class Difference(TypedDict):
    """One item of a build: a patch, `alt:<patch>` or a flag. A side that lacks it is None."""

    item: str
    player: Value
    today: Value


class Player(TypedDict):
    """What a bug report says of a game."""

    build: PlayerBuild | None  # None if the report has none that can be read
    differences: list[Difference] | None  # None unless both builds are known


class BuildAt(Commit):
    """A game's build at the commit that the setting `head` names."""

    build: Build
    reasons: dict[str, str]
    since: list[BuildDifference] | None  # how today's differs; None if that is unknown


class FullGameStory(GameStory):
    """What `explain` adds, and the page must not hold."""

    facts: Analysis | None
    player: Player | None  # None unless the snapshot is a bug report
    head: BuildAt | None


class PatchCase(TypedDict):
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
    games: int
    cases: list[PatchCase]


class Place(TypedDict):
    file: str
    line: int


class EngineEvidence(TypedDict):
    """The recipes that declare one engine and have no analysis."""

    engine: str  # empty for those that declare none
    recipes: int
    listing: int
    listed_by: list[dict[str, str]]  # package and title


class TellingFact(TypedDict):
    """A fact that is commoner in one group of games than in another."""

    fact: str
    same_as: list[str]  # other facts that are true of just the same games
    first: list[
        int
    ]  # how many games of the first group it is true of, and for how many it is known
    second: list[int]
    lacking: int  # the games whose analysis does not say
    chance: float  # how often some fact does as well when the games are shuffled
    beats_chance: bool


class Contrast(TypedDict):
    between: str  # "need": the games that need the patch, and the others; "pick": the right picks, and the wrong ones
    first: int
    second: int
    tried: int  # facts
    facts: list[TellingFact]  # the best first


class InBuilds(TypedDict):
    """A patch's revision, and the games whose build has it."""

    revision: int
    pins: dict[str, int]  # its `package_revisions`
    unknown: str  # why no build could be made
    games: int
    named: list[dict[str, str]]  # package and title, for those that the split does not hide


class PatchStory(TypedDict):
    """All that `explain PATCH` says."""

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
    outcomes: dict[str, int]  # the games of the groups, apart from those that are scored apart
    groups: list[Group]
    fits: list[dict[str, str]]  # package and title of its candidates, but for the wrong ones
    fits_elsewhere: int  # the recipes outside the split that it fits; the fit report has those too
    contrasts: list[Contrast]
    inherited: bool  # by all that it fits
    unanalysed: int  # recipes that list it
    unanalysed_by_engine: list[EngineEvidence]
    analyses: int  # in the snapshot
    in_builds: InBuilds | None  # None if the checkout has no such patch
