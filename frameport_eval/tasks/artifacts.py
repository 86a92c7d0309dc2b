"""Every file that passes between tasks, with what it holds."""

import os
from typing import Generic, TypeVar

from frameport_eval.schema.records import EngineFacts, Game, Recipe, RecipeFile, Registry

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
REQUIRES = Artifact[dict[str, list[str]]]("requires.json")
