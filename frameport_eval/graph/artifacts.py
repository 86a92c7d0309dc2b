"""Every file that passes between steps, with what it holds."""

from typing import TypedDict

from ..records import (
    SPLITS,
    Baseline,
    Calendar,
    EngineFacts,
    Game,
    Reasons,
    Recipe,
    RecipeFile,
    Registry,
    Rules,
    Suggestion,
    Value,
)
from ..results import Census, Diff, Evaluation, FitReport, History, ScoredGame, Summary
from ..scoring.fit import Proposal
from .step import Artifact


class Lookups(TypedDict):
    """What walks of one history have found, so that it is not walked again for an id that has no date."""

    history: str
    found: dict[str, str]


class BaseRules(TypedDict):
    rules: Rules
    calendar: Calendar


class BaseCatalog(TypedDict):
    recipes: dict[str, Recipe] | None  # None if the revision does not hold the catalog
    unreadable: list[str]


class StoredBaseline(TypedDict):
    baseline: Baseline | None
    problems: list[list[Value]]


EXAMPLE_SNAPSHOT = Artifact[bytes]("_steps/example/analyses.json")
ANALYSED = Artifact[bytes]("_steps/analysed.json")
FROZEN = Artifact[bytes]("_steps/frozen.json")
GAMES = Artifact[dict[str, Game]]("_steps/games.json")
RECIPE_FILES = Artifact[dict[str, RecipeFile]]("_steps/recipe-files.json")
RECIPES = Artifact[dict[str, Recipe]]("_steps/recipes.json")
REGISTRY = Artifact[Registry]("_steps/registry.json")
ENGINE_FACTS = Artifact[EngineFacts]("_steps/engine.json")
SUGGESTIONS = Artifact[dict[str, Suggestion]]("_steps/suggestions.json")
REASONS = Artifact[dict[str, Reasons]]("_steps/reasons.json")
INTRO_DATES = Artifact[dict[str, str | None]]("_steps/patch-intro-dates.json")
LOOKUPS = Artifact[Lookups]("_steps/lookups.json")
CALENDAR = Artifact[Calendar]("_steps/calendar.json")
CENSUS = Artifact[Census]("_steps/census.json")
SCORED = {split: Artifact[list[ScoredGame]](f"_steps/scored-{split}.json") for split in ("dev", "holdout")}
SUMMARY = {split: Artifact[Summary](f"_steps/summary-{split}.json") for split in SPLITS}
PROPOSALS = Artifact[dict[str, Proposal]]("_steps/proposals.json")
WARNINGS = Artifact[dict[str, dict[str, list[str]]]]("_steps/warnings.json")
BASELINE = Artifact[StoredBaseline]("_steps/baseline.json")
BASELINE_SPLITS = Artifact[dict[str, str]]("_steps/baseline-splits.json")
BASE_RULES = Artifact[BaseRules]("_steps/base-rules.json")
BASE_CATALOG = Artifact[BaseCatalog]("_steps/base-catalog.json")

EVAL = {split: Artifact[Evaluation](f"reports/eval-{split}.json") for split in SPLITS}
FIT = Artifact[FitReport]("reports/fit-report.json")
FIT_MARKDOWN = Artifact[bytes]("reports/fit-report.md")
DIFF = Artifact[Diff]("reports/diff.json")
DIFF_MARKDOWN = Artifact[bytes]("reports/diff.md")
HISTORY = Artifact[History]("reports/history.json")
PAGE = Artifact[bytes]("reports/index.html")
