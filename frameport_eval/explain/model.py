"""The JSON of `explain`, for a game or a patch. Add keys, but never rename them."""

from typing import TypedDict

from frameport_eval.builds.model import Build, BuildDifference
from frameport_eval.core.records import Analysis, Commit, PlayerBuild, Value
from frameport_eval.fit.model import Lacking
from frameport_eval.score.model import Decision


class ExplainedDecision(Decision):
    # A date, "unknown" or "uncommitted". None if the checkout has no such patch.
    introduced: str | None
    reason: str


class Pick(TypedDict):
    """An opt-in patch that the rules suggest."""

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
    standing: str | None  # "exact", "dated-exact" or "disagrees"
    converted: bool
    verified: str | None
    updated: str | None
    listed: list[str]  # the patches that its recipe names
    decisions: list[ExplainedDecision]
    picks: list[Pick]  # the rules' opt-in picks
    lacking: list[str]  # facts that its decisions' rules read, and its analysis does not have
    build: Build | None
    build_reasons: dict[str, str]
    builds_unknown: str  # why no build could be made, or ""
    recipe: RecipeDetails | None
    version: str  # of the game that was analysed
    sketch: SketchBuild | None  # only if it has no analysis
    misspelt: dict[str, str]  # a fact of `lacking` that looks like a typo -> the nearest one


class Difference(TypedDict):
    """One item of a build: a patch, `alt:<patch>` or a flag. None means that it is absent."""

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
    """A game's story, with the keys that only `explain` shows. The page must not hold them."""

    facts: Analysis | None
    player: Player | None  # None unless the snapshot is a bug report
    head: BuildAt | None


class PatchCase(TypedDict):
    """One game in a `Group`."""

    package: str
    title: str
    decision: str | None  # its name; None if the game has no scored decision on the patch
    facts: dict[str, Value] | None  # what the rule read; None if there is no such patch
    lacking: list[str]


class Group(TypedDict):
    """The games for which a patch comes out the same way, for the same reason."""

    apart: str  # why they are scored apart: "unsupported", "runtime", or "" if they are not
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
    listing: int  # how many of those recipes list the patch
    listed_by: list[dict[str, str]]  # package and title


class TellingFact(TypedDict):
    """A statement about a fact that is true more often in one group of games than in another."""

    fact: str  # the statement, such as "has libvlc.so"
    same_as: list[str]  # other statements that are true of just the same games
    first: list[int]  # of the first group's games: how many it is true of, and known for
    second: list[int]
    lacking: int  # the games whose analysis does not say
    chance: float  # how often some statement does as well when the games are shuffled
    beats_chance: bool


class Contrast(TypedDict):
    """What tells two groups of games apart."""

    # "need": the games that need the patch, and the others. "pick": the right and the wrong picks.
    between: str
    first: int  # the size of each group
    second: int
    tried: int  # how many statements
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
    named_at: Place | None  # where the source has its id, if that is not in the rule's file
    has_rule: bool  # false if the patch is missing, or its detect() does nothing for any game
    introduced: str
    games: int  # the split's supported games
    fires: int  # for how many of those its detect() recommends it
    picked: bool  # the engine makes the decision for some game
    lacking: list[Lacking]
    outcomes: dict[str, int]  # how many games have each outcome, less those scored apart
    groups: list[Group]
    fits: list[dict[str, str]]  # package and title where it is a candidate, and not scored wrong
    fits_elsewhere: int  # the recipes outside the split that it fits; the fit report has those too
    contrasts: list[Contrast]
    inherited: bool  # every recipe that it fits gets it without listing it
    unanalysed: int  # how many recipes list it but have no analysis
    unanalysed_by_engine: list[EngineEvidence]
    analyses: int  # in the snapshot
    in_builds: InBuilds | None  # None if the checkout has no such patch
