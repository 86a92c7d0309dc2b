"""Every file that passes between tasks, with what it holds and the task that makes it."""

import os
from typing import Any, ClassVar, Generic, TypedDict, TypeVar

from ..schema.changes import Check, Diff, History, NamedHistory, Releases
from ..schema.records import (
    SPLITS,
    Baseline,
    Builds,
    Calendar,
    Edits,
    EngineFacts,
    Game,
    Proposal,
    Reasons,
    Recipe,
    RecipeFile,
    Reference,
    Registry,
    Suggestion,
    Value,
)
from ..schema.results import DatasetInfo, Evaluation, FitReport, ScoredGame, Summary
from ..schema.stories import GameStory
from .session import Session

T = TypeVar("T")
REFERENCES = ("base", "against", "baseline")  # the settings that name a state to compare with


class Artifact(Generic[T]):
    """A file in the cache. `T` is what it holds: bytes to `read`, else JSON to `load`."""

    every: ClassVar[list["Artifact[Any]"]] = []

    def __init__(self, name: str, made_by: str) -> None:
        self.name, self.made_by = name, made_by
        self.is_report = name.startswith("reports/")
        self._relative = os.path.normpath(name if self.is_report else f"_steps/{name}")
        Artifact.every.append(self)

    @property
    def path(self) -> str:
        return os.path.join(Session.current.settings.cache, self._relative)


def paths(*artifacts: Artifact[Any]) -> list[str]:
    """For a task's `file_dep` or `targets`."""
    return [artifact.path for artifact in artifacts]


class IntroDates(TypedDict):
    dates: dict[str, str | None]
    absent: list[str]  # the patches that no commit names


class StoredBaseline(TypedDict):
    baseline: Baseline | None
    problems: list[list[Value]]


EXAMPLE_SNAPSHOT = Artifact[bytes]("example/analyses.json", "_example")
ANALYSED = Artifact[bytes]("analysed.json", "_analyse")
FROZEN = Artifact[bytes]("frozen.json", "freeze")
GAMES = Artifact[dict[str, Game]]("games.json", "freeze")
FROM_APP = Artifact[bool]("from-app.json", "freeze")
RECIPE_FILES = Artifact[dict[str, RecipeFile]]("recipe-files.json", "catalog")
RECIPES = Artifact[dict[str, Recipe]]("recipes.json", "catalog")
REGISTRY = Artifact[Registry]("registry.json", "_registry")
ENGINE_FACTS = Artifact[EngineFacts]("engine.json", "_registry")
SUGGESTIONS = Artifact[dict[str, Suggestion]]("suggestions.json", "suggest")
REASONS = Artifact[dict[str, Reasons]]("reasons.json", "suggest")
PICKED = Artifact[list[str]]("picked.json", "suggest")
INTRO_DATES = Artifact[IntroDates]("intro-dates.json", "intro-dates")
CALENDAR = Artifact[Calendar]("calendar.json", "_calendar")
DATASET = Artifact[DatasetInfo]("dataset.json", "score")
SCORED = {split: Artifact[list[ScoredGame]](f"scored-{split}.json", "score") for split in ("dev", "holdout")}
SUMMARY = {split: Artifact[Summary](f"summary-{split}.json", f"eval:{split}") for split in SPLITS}
PROPOSALS = Artifact[dict[str, Proposal]]("proposals.json", "_fit-candidates")
WARNINGS = Artifact[dict[str, dict[str, list[str]]]]("warnings.json", "_fit-warnings")
BASELINE = Artifact[StoredBaseline]("baseline.json", "_baseline")
BASELINE_SPLITS = Artifact[dict[str, str]]("baseline-splits.json", "_baseline")
BUILDS = Artifact[Builds]("builds.json", "_builds")
REFERENCE = {name: Artifact[Reference](f"reference-{name}.json", f"_reference:{name}") for name in REFERENCES}
EDITS = {name: Artifact[Edits](f"edits-{name}.json", f"_edits:{name}") for name in REFERENCES}
CHECK = {name: Artifact[Check](f"check-{name}.json", f"_check:{name}") for name in ("against", "baseline")}
STORIES = Artifact[list[GameStory]]("stories.json", "_stories")
NAMED_HISTORY = Artifact[NamedHistory]("named-history.json", "_named-history")
RELEASES = Artifact[dict[str, Releases]]("releases.json", "_releases")

EVAL = {split: Artifact[Evaluation](f"reports/eval-{split}.json", f"eval:{split}") for split in SPLITS}
FIT = Artifact[FitReport]("reports/fit-report.json", "_fit-report")
FIT_MARKDOWN = Artifact[bytes]("reports/fit-report.md", "_fit-report")
DIFF = Artifact[Diff]("reports/diff.json", "_diff")
DIFF_MARKDOWN = Artifact[bytes]("reports/diff.md", "_diff")
HISTORY = Artifact[History]("reports/history.json", "_history")
PAGE = Artifact[bytes]("reports/index.html", "_page")
