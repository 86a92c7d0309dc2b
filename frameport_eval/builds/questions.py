"""The questions that need the checkout's catalog: what players get. Ask them of a worker of their own."""

from collections.abc import Mapping
from typing import cast

from frameport_eval.core.engine.client import LOADING, Request, Worker
from frameport_eval.core.records import Analysis, Recipe, Texts

from .model import Build, Builds, sketch, unknown_builds


def why_unknown(worker: Worker) -> str:
    """Why this checkout cannot be asked, or nothing."""
    reason: str = worker.call("builds.load")
    return reason


def all_builds(
    worker: Worker, analyses: Mapping[str, Analysis], catalog: Texts | None, recipes: Mapping[str, Recipe] = {}
) -> Builds:
    """With FramePort's own catalog, or else with one of just these files. `recipes` with no analysis get a sketch."""
    if unknown := why_unknown(worker):
        return unknown_builds(unknown)
    unanalysed = {package: recipe for package, recipe in recipes.items() if package not in analyses}
    games = builds(worker, analyses, catalog)
    sketches = worker.ask("builds.build", _sketches(analyses, recipes))
    questions = {package: sketch_question(recipe) for package, recipe in unanalysed.items()}
    contradictions = {
        package: found for package, found in worker.ask("sketches.contradictions", questions).items() if found
    }
    declared = worker.call("builds.declarations")
    return cast(
        Builds, {"unknown": "", "games": games, "sketches": sketches, "contradictions": contradictions, **declared}
    )


def first_requests(analyses: Mapping[str, Analysis], recipes: Mapping[str, Recipe]) -> list[Request]:
    """What `all_builds` begins by asking, with FramePort's own catalog."""
    return [
        Request("builds.load", {LOADING: None}),
        Request("builds.use_catalog", {LOADING: None}),
        Request("builds.build", analyses),
        Request("builds.build", _sketches(analyses, recipes)),
    ]


def _sketches(analyses: Mapping[str, Analysis], recipes: Mapping[str, Recipe]) -> dict[str, Analysis]:
    return {package: sketch(recipe) for package, recipe in recipes.items() if package not in analyses}


def sketch_question(recipe: Recipe) -> dict[str, object]:
    """A recipe as the worker's questions about sketches take it."""
    listed = [patch for patch in (*recipe["add"], *recipe["settings"]) if patch not in recipe["remove"]]
    return {"sketch": sketch(recipe), "listed": listed, "removed": recipe["remove"]}


def builds(worker: Worker, analyses: Mapping[str, Analysis], catalog: Texts | None) -> dict[str, Build]:
    worker.call("builds.use_catalog", catalog, timeout_factor=10)
    return worker.ask("builds.build", analyses)


def reasons(worker: Worker, analyses: Mapping[str, Analysis]) -> dict[str, dict[str, str]]:
    """The engine's reason for each patch, for games that `builds` has just built without a crash."""
    return worker.ask("builds.reasons", analyses)
