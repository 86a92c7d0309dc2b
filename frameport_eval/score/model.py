"""The JSON of `eval`. Its keys are a public promise: add, never rename."""

from typing import Literal, NotRequired, TypedDict

from frameport_eval.core.records import Value


class Calendar(TypedDict):
    """When each patch was introduced."""

    dates: dict[str, str | None]  # patch id -> intro date
    uncommitted: list[str]  # the patches that are in the source, but in no commit yet


Signature = dict[str, Value]  # field -> what a recipe wants, or the rules give, there
Decisions = dict[str, Value]  # a decision's name -> its value

# A patch, an absent default, a patch of the alternate build, or a switch.
Kind = Literal["add", "remove", "alt", "flag"]
SetAside = Literal["inherited", "newer"]
Outcome = Literal["right", "missed", "wrong"] | SetAside


class Decision(TypedDict):
    """How one decision of one game came out."""

    decision: str  # its name
    patch: str
    kind: Kind
    runtime: bool  # scored apart from the headline
    want: Value  # the recipe's value, or None if the recipe does not make this decision
    got: Value  # the same for the rules
    outcome: Outcome


class Counts(TypedDict):
    tp: int
    fp: int
    fn: int
    precision: float
    recall: float
    f1: float


class Score(TypedDict):
    """How the rules' decisions for one game compare with its recipe's."""

    exact: bool
    missing: Decisions  # the recipe's decisions that the rules lack, or give another value
    extra: Decisions  # the rules' decisions that the recipe lacks, or gives another value
    per_patch: dict[str, Counts]
    fields: NotRequired[dict[str, bool]]  # strict scores only: whether each field is equal
    gap: NotRequired[Decisions]  # dated scores only: the strict `extra` that is set aside
    set_aside: NotRequired[dict[str, SetAside]]  # dated scores only: why each is left out


class Scores(TypedDict):
    headline: Score
    headline_dated: Score
    runtime: Score


class ReportedGame(TypedDict):
    package: str
    title: str
    engine: str
    status: str
    split: str
    converted: bool
    shared: bool  # its recipe came from the app, and so may echo the rules' own suggestion
    analysis_version: int | None
    want: Signature
    got: Signature
    score: Scores
    platform_decisions: int  # its right `remove:` decisions, if it is flat or 32-bit


class ScoredGame(ReportedGame):
    """A game as the scorer gives it.

    The evaluation reports leave its decisions out, since `score` implies them.
    """

    decisions: list[Decision]


class Matched(TypedDict):
    matched: int
    total: int


class Total(TypedDict):
    """The sum of several games' `Score`s of one scope."""

    games: int
    exact: int
    exact_ratio: float
    exact_ratio_interval: list[float]
    f1_interval: list[float]
    patches: Counts
    per_patch: dict[str, Counts]
    fields: NotRequired[dict[str, Matched]]  # strict totals only
    gaps: NotRequired[dict[str, int]]  # dated totals only, as is the next
    inherited_gaps: NotRequired[dict[str, int]]


class Unsupported(TypedDict):
    headline: Total
    runtime: Total


class Platform(TypedDict):
    """The right decisions that flat and 32-bit games get from their platform alone."""

    games: int
    decisions: int
    f1_without: float  # the strict F1 if only those are left out


class Totals(TypedDict):
    """The `Total` of each scope, for a group of games."""

    total_games: int
    converted_games: int
    excluded_unsupported: int
    headline: Total
    headline_dated: Total
    runtime: Total
    unsupported: Unsupported
    platform: Platform


class DatasetInfo(TypedDict):
    """The part that is the same in every split's report."""

    catalog_packages: int
    snapshot_packages: int
    matched_packages: int
    split_assignments: dict[str, str]
    runtime_only: list[str]
    has_intro_dates: bool
    example: bool


class Figures(TypedDict):
    """The few totals that comparisons show."""

    games: int
    strict_exact: int
    strict_f1: float
    dated_exact: int
    dated_f1: float


class SharedRecipes(TypedDict):
    """The headline scores with, without and of only the recipes that were shared from the app."""

    included: Figures
    excluded: Figures
    only: Figures


class Evaluation(Totals, DatasetInfo):
    """The report of one split."""

    schema_version: int
    default_policy: str
    split: str
    by_engine: dict[str, Totals]
    shared_recipes: SharedRecipes
    games: list[ReportedGame]


class CatalogGap(TypedDict):
    """A decision that the rules make, and that the dated score sets aside, for some games."""

    decision: str
    patch: str
    why: SetAside
    games: int


class Disagreement(TypedDict):
    """One decision's real disagreements, over a split."""

    decision: str
    missed: int
    wrong: int
    right: int
    never_picked: bool  # the rules pick its patch for no analysed game
    # If its patch is only ever picked because others require it: those others.
    required_by: list[str]


class Summary(TypedDict):
    """The part of an evaluation that fits on a screen.

    It is not a report. It is there so that a cached run need not load the large file.
    """

    totals: Totals
    by_engine: dict[str, Totals]
    shared_recipes: SharedRecipes
    worst: list[ScoredGame]
    gaps: list[CatalogGap]
    patches: dict[str, str]  # a decision that is missed for some game -> its patch
