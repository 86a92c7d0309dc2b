"""Every file that passes between tasks, with what it holds."""

import os
from typing import Generic, TypedDict, TypeVar

from frameport_eval.schema.records import (
    SPLITS,
    Calendar,
    EngineFacts,
    Game,
    Reasons,
    Recipe,
    RecipeFile,
    Registry,
    Suggestion,
)
from frameport_eval.schema.results import DatasetInfo, Evaluation, ScoredGame, Summary

from .session import Session

T = TypeVar("T")


class Artifact(Generic[T]):
    """A file in the cache. `T` is what it holds: bytes to `read`, else JSON to `load`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_report = name.startswith("reports/")
        self._relative = os.path.normpath(name if self.is_report else f"_steps/{name}")

    @property
    def path(self) -> str:
        return os.path.join(Session.current.settings.cache, self._relative)


class IntroDates(TypedDict):
    dates: dict[str, str | None]
    absent: list[str]  # the patches that no commit names


EXAMPLE_SNAPSHOT = Artifact[bytes]("example/analyses.json")
ANALYSED = Artifact[bytes]("analysed.json")
FROZEN = Artifact[bytes]("frozen.json")
GAMES = Artifact[dict[str, Game]]("games.json")
FROM_APP = Artifact[bool]("from-app.json")
PLAYER_BUILDS = Artifact[bytes]("player-builds.json")
RECIPE_FILES = Artifact[dict[str, RecipeFile]]("recipe-files.json")
RECIPES = Artifact[dict[str, Recipe]]("recipes.json")
REGISTRY = Artifact[Registry]("registry.json")
ENGINE_FACTS = Artifact[EngineFacts]("engine.json")
SUGGESTIONS = Artifact[dict[str, Suggestion]]("suggestions.json")
REASONS = Artifact[dict[str, Reasons]]("reasons.json")
PICKED = Artifact[list[str]]("picked.json")
REQUIRES = Artifact[dict[str, list[str]]]("requires.json")
PULLED_IN = Artifact[dict[str, list[str]]]("pulled-in.json")
INTRO_DATES = Artifact[IntroDates]("intro-dates.json")
CALENDAR = Artifact[Calendar]("calendar.json")
DATASET = Artifact[DatasetInfo]("dataset.json")
SCORED = {split: Artifact[list[ScoredGame]](f"scored-{split}.json") for split in ("dev", "holdout")}
SUMMARY = {split: Artifact[Summary](f"summary-{split}.json") for split in SPLITS}
BASELINE_SPLITS = Artifact[dict[str, str]]("baseline-splits.json")

EVAL = {split: Artifact[Evaluation](f"reports/eval-{split}.json") for split in SPLITS}
