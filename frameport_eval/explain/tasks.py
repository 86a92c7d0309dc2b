"""Asking the engine why. `explain` and the page tell a game's story with this same code."""

from collections.abc import Collection, Mapping

from frameport_eval.builds import questions
from frameport_eval.builds.model import sketch
from frameport_eval.core.engine.catalog import RecipeSet
from frameport_eval.core.engine.rules import with_patches
from frameport_eval.core.graph.declare import Artifact, Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.settings.project import RECIPE_MEGABYTES
from frameport_eval.core.stages.analysis_tasks import ANALYSES, GAMES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPES, recipe_texts
from frameport_eval.fit.tasks import RECIPE_CONTENTS, recipe_contents
from frameport_eval.fit.tracing import TRACING, typos
from frameport_eval.score.decisions import by_package
from frameport_eval.score.model import ScoredGame
from frameport_eval.score.tasks import (
    REASONS,
    SCORE_INPUTS,
    SCORED_GAMES,
    score_inputs,
    scored_games,
)

from .game import GameAnswers, game_story
from .model import GameStory, RecipeDetails

STORIES = Artifact[list[GameStory]]("stories.json")

# Of `game_stories`.
GAME_STORIES = needs(SCORE_INPUTS, ANALYSES, REASONS, RECIPE_CONTENTS, TRACING, ENGINE)

_PROSE = ("notes", "details", "tested_version", "source_hint")
_HEADER = ("package", "title", "status", "engine", "xr", "verified", "updated")


def task_stories(settings: Settings) -> TaskSpec:
    """explain every game, for the page"""
    return task(
        "_stories", explain_every_game, GAME_STORIES, SCORED_GAMES["all"], targets=[STORIES]
    )


def explain_every_game(job: Job) -> None:
    packages = sorted({*job.load(GAMES), *job.load(RECIPES)})
    job.save(STORIES, game_stories(job, packages, by_package(scored_games(job))))


def game_stories(
    job: Job, packages: Collection[str], scored: Mapping[str, ScoredGame]
) -> list[GameStory]:
    """Ask the engine about these games, and return all that is known of each."""
    inputs = score_inputs(job)
    reasons = job.load(REASONS)
    every = frozen_analyses(job)
    analyses = {
        package: every.get(package) or sketch(inputs.recipes[package]) for package in packages
    }
    registry = inputs.rules["registry"].keys()
    patches = {
        p: {verdict["patch"] for verdict in scored[p]["decisions"]} & registry
        for p in packages
        if p in scored
    }
    engine = job.get(ENGINE)
    readings = engine.ask("rules.trace", with_patches(patches, analyses))
    built = questions.all_builds(engine, analyses, recipe_texts(job))
    working = {
        package: analyses[package] for package, build in built.games.items() if not build["crash"]
    }
    why = engine.with_recipes(RecipeSet(recipe_texts(job))).ask("builds.reasons", working)
    contents = recipe_contents(job)
    misspelt = typos(
        job, (reading for game in readings.values() for reading in game.values()), every
    )
    stories = []
    for package in packages:
        answers = GameAnswers(
            picks=reasons[package]["picks"] if package in reasons else {},
            readings=readings.get(package, {}),
            builds=built,
            build_reasons=why,
            analysis=analyses[package],
            details=recipe_details(contents[package]) if package in contents else None,
            typos=misspelt,
        )
        stories.append(game_story(package, inputs, scored.get(package), answers))
    return stories


def recipe_details(data: bytes) -> RecipeDetails:
    """Read a checked recipe's file for people. Scoring keeps less of it, so that rewording a note reruns nothing."""
    from frameport_eval.core.inputs import values, yaml_tree  # only now is PyYAML worth loading

    reader = values.Reader()
    nodes = {
        key: value
        for key, (_, value) in yaml_tree.items(yaml_tree.parse(data, RECIPE_MEGABYTES, [])).items()
    }
    held = {
        key: reader.data(key, node) for key, node in nodes.items() if key not in (*_PROSE, *_HEADER)
    }
    return {
        "notes": reader.text("notes", nodes.get("notes")).strip(),
        "details": reader.text("details", nodes.get("details")).strip(),
        "tested_version": reader.text("tested_version", nodes.get("tested_version")).strip(),
        "values": {key: value for key, value in held.items() if value not in (None, "", [], {})},
    }
