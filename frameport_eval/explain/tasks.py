"""Asking the engine why. `explain` and the page tell a game's story with this same code."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from frameport_eval.builds import questions
from frameport_eval.builds.model import sketch
from frameport_eval.builds.tasks import catalog_for_engine
from frameport_eval.core.graph.artifacts import Artifact
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.facts import CHECKOUT, ENGINE, SOURCE_FILES
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.needs import needs
from frameport_eval.core.inputs.catalog import names_by_package
from frameport_eval.core.records import Analysis
from frameport_eval.core.settings.project import SOURCE, SOURCE_MEGABYTES
from frameport_eval.core.stages.analysis_tasks import ANALYSES, GAMES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPE_FILES, RECIPE_TEXTS, RECIPES, recipe_texts
from frameport_eval.score.decisions import by_package
from frameport_eval.score.model import ScoredGame
from frameport_eval.score.tasks import REASONS, SCORE_INPUTS, SCORED_GAMES, score_inputs, scored_games

from .facts import known_facts, likely_typos
from .game import GameAnswers, game_story
from .model import GameStory, Reading, RecipeDetails
from .questions import trace_rules

STORIES = Artifact[list[GameStory]]("stories.json")

DETAILS = needs(RECIPE_TEXTS, RECIPE_FILES)  # of `details_of`
TYPOS = needs(SOURCE_FILES, CHECKOUT)  # of `typos`
GAME_STORIES = needs(SCORE_INPUTS, ANALYSES, REASONS, DETAILS, TYPOS, ENGINE)  # of `game_stories`


def task_stories() -> TaskDict:
    """explain every game, for the page"""
    return {
        "basename": "_stories",
        "actions": [action(explain_every_game)],
        **uses(GAME_STORIES, SCORED_GAMES["all"], targets=[STORIES]),
    }


def explain_every_game(job: Job) -> None:
    packages = sorted({*job.load(GAMES), *job.load(RECIPES)})
    job.save(STORIES, game_stories(job, packages, by_package(scored_games(job))))


def game_stories(job: Job, packages: Collection[str], scored: Mapping[str, ScoredGame]) -> list[GameStory]:
    given = score_inputs(job)
    reasons = job.load(REASONS)
    every = frozen_analyses(job)
    analyses = {package: every.get(package) or sketch(given.recipes[package]) for package in packages}
    registry = given.rules["registry"].keys()
    patches = {p: {verdict["patch"] for verdict in scored[p]["verdicts"]} & registry for p in packages if p in scored}
    with job.engine() as worker:
        readings = trace_rules(worker, patches, analyses)
    with job.engine("builds") as worker:
        built = questions.all_builds(worker, analyses, catalog_for_engine(job))
        why = questions.reasons(worker, {p: analyses[p] for p, build in built["games"].items() if not build["crash"]})
    details = details_of(job, packages)
    misspelt = typos(job, (reading for game in readings.values() for reading in game.values()), every)
    stories = []
    for package in packages:
        answers = GameAnswers(
            picks=reasons[package]["picks"] if package in reasons else {},
            readings=readings.get(package, {}),
            builds=built,
            build_reasons=why,
            analysis=analyses[package],
            details=details.get(package),
            typos=misspelt,
        )
        stories.append(game_story(package, given, scored.get(package), answers))
    return stories


def details_of(job: Job, packages: Iterable[str]) -> dict[str, RecipeDetails]:
    """For those of the packages that have a recipe."""
    from .recipe_details import recipe_details

    names = names_by_package(job.load(RECIPE_FILES))
    texts = recipe_texts(job)
    return {p: recipe_details(texts[names[p]].encode("latin-1")) for p in packages if p in names}


def typos(job: Job, readings: Iterable[Reading], analyses: Mapping[str, Analysis]) -> dict[str, str]:
    """Misspelt fact -> the nearest one. A fact that the analyser's source names is no typo, only new."""
    lacking = {fact for reading in readings for fact in reading["lacking"]}
    suspects = likely_typos(lacking, known_facts(analyses.values()))
    if not suspects:
        return {}
    folder = job.settings.checkout / SOURCE / "analysis"
    files = (path for path in job.paths(SOURCE_FILES) if Path(path).is_relative_to(folder))
    source = b"\n".join(data for _, data in job.read_all(files, SOURCE_MEGABYTES)).decode("utf-8", "replace")
    words = set(re.findall(r"\w+", source))
    return {fact: name for fact, name in suspects.items() if fact.removeprefix("extra.") not in words}
