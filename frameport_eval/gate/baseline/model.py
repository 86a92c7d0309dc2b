"""What a baseline holds."""

from typing import NotRequired, TypedDict

from frameport_eval.builds.model import Build
from frameport_eval.core.records import Registry, Suggestion, Value


class BaselineGame(TypedDict):
    split: str  # empty for a game with no recipe
    right: list[str]
    disagreements: list[str]
    gaps: list[str]
    given: NotRequired[list[str]]  # version 1 only; the rest is in version 2 only
    recipe: NotRequired[str]
    suggestion: NotRequired[Suggestion]
    build: NotRequired[Build]


class Baseline(TypedDict):
    version: int
    floors: dict[str, float]
    patches: Registry
    unanalysed: list[str]  # the recipes that had no analysis
    games: dict[str, BaselineGame]


class StoredBaseline(TypedDict):
    baseline: Baseline | None
    problems: list[list[Value]]


def baseline_splits(baseline: Baseline) -> dict[str, str]:
    return {package: game["split"] for package, game in baseline["games"].items() if game["split"]}
