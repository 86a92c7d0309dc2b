"""Asking the engine why. `explain` and the page tell a game's story with this same code."""

from collections.abc import Collection, Mapping

from ..schema.results import ScoredGame
from ..schema.stories import GameStory
from . import artifacts as a
from .analyses import ANALYSES, frozen_analyses
from .builds import catalog_for_engine
from .checkout import ENGINE
from .declare import TaskDict, action, uses
from .job import Job
from .needs import needs
from .recipes import RECIPE_TEXTS
from .scores import SCORE_INPUTS, SCORED_GAMES, score_inputs, scored_games

GAME_STORIES = needs(SCORE_INPUTS, ANALYSES, a.REASONS, RECIPE_TEXTS, ENGINE)  # of `game_stories`


def task__stories() -> TaskDict:
    """explain every game, for the page"""
    return {
        "actions": [action(explain_every_game)],
        **uses(
            GAME_STORIES,
            SCORED_GAMES["all"],
            targets=[a.STORIES],
        ),
    }


def explain_every_game(job: Job) -> None:
    from ..scoring.decisions import by_package

    packages = sorted({*job.load(a.GAMES), *job.load(a.RECIPES)})
    job.save(a.STORIES, game_stories(job, packages, by_package(scored_games(job))))


def game_stories(job: Job, packages: Collection[str], scored: Mapping[str, ScoredGame]) -> list[GameStory]:
    from ..engine import builds, rules
    from ..scoring.explain import Answers, game_story

    job.require(GAME_STORIES)
    given = score_inputs(job)
    reasons = job.load(a.REASONS)
    every = frozen_analyses(job)
    analyses = {package: every[package] for package in packages if package in every}
    registry = given.rules["registry"].keys()
    patches = {p: {verdict["patch"] for verdict in scored[p]["verdicts"]} & registry for p in packages if p in scored}
    with job.engine() as worker:
        readings = rules.readings(worker, patches, analyses)
    with job.engine("builds") as worker:
        built = builds.all_builds(worker, analyses, catalog_for_engine(job))
        why = builds.reasons(worker, {p: analyses[p] for p, build in built["games"].items() if not build["crash"]})
    return [
        game_story(
            package,
            given,
            scored.get(package),
            Answers(reasons[package]["picks"] if package in reasons else {}, readings.get(package, {}), built, why),
        )
        for package in packages
    ]
