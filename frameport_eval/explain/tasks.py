"""Asking the engine about games. `explain` and the page both use this."""

from collections.abc import Collection, Mapping

from frameport_eval.builds import questions
from frameport_eval.builds.model import Builds, sketch
from frameport_eval.core.engine.catalog import RecipeSet
from frameport_eval.core.engine.rules import with_patches
from frameport_eval.core.graph.declare import Artifact, Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.records import Analysis, Registry
from frameport_eval.core.settings.project import RECIPE_MEGABYTES
from frameport_eval.core.stages.analysis_tasks import ANALYSES, GAMES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPES, recipe_texts
from frameport_eval.fit.lacking import facts_lacked
from frameport_eval.fit.model import Reading
from frameport_eval.fit.tasks import RECIPE_CONTENTS, recipe_contents
from frameport_eval.fit.tracing import TRACING, find_typos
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

# What a task must declare to call `game_stories`.
GAME_STORIES = needs(SCORE_INPUTS, ANALYSES, REASONS, RECIPE_CONTENTS, TRACING, ENGINE)

# The keys of a recipe that `RecipeDetails` leaves out of its `values`: they configure nothing.
_PROSE_KEYS = ("notes", "details", "tested_version", "source_hint")
_HEADER_KEYS = ("package", "title", "status", "engine", "xr", "verified", "updated")


def task_stories(settings: Settings) -> TaskSpec:
    """explain every game, for the page"""
    inputs = needs(GAME_STORIES, SCORED_GAMES["all"])
    return task("_stories", explain_every_game, inputs, targets=[STORIES])


def explain_every_game(job: Job) -> None:
    packages = sorted({*job.load(GAMES), *job.load(RECIPES)})
    job.save(STORIES, game_stories(job, packages, by_package(scored_games(job))))


def game_stories(
    job: Job, packages: Collection[str], scored: Mapping[str, ScoredGame]
) -> list[GameStory]:
    """Ask the engine about these games, and return all that is known of each."""
    inputs = score_inputs(job)
    reasons = job.load(REASONS)
    real_analyses = frozen_analyses(job)
    analyses = {}
    for package in packages:
        if package in real_analyses:
            analyses[package] = real_analyses[package]
        else:
            analyses[package] = sketch(inputs.recipes[package])
    readings = _trace_decisions(job, analyses, scored, inputs.rules["registry"])
    builds = questions.all_builds(job.get(ENGINE), analyses, recipe_texts(job))
    build_reasons = _ask_build_reasons(job, analyses, builds)
    recipe_files = recipe_contents(job)
    lacked: set[str] = set()
    for by_patch in readings.values():
        lacked |= facts_lacked(by_patch.values())
    typos = find_typos(job, lacked, real_analyses)

    stories = []
    for package in packages:
        answers = GameAnswers(
            picks=reasons[package]["picks"] if package in reasons else {},
            readings=readings.get(package, {}),
            builds=builds,
            build_reasons=build_reasons.get(package, {}),
            analysis=analyses[package],
            details=recipe_details(recipe_files[package]) if package in recipe_files else None,
            typos=typos,
        )
        stories.append(game_story(package, inputs, scored.get(package), answers))
    return stories


def _trace_decisions(
    job: Job, analyses: Mapping[str, Analysis], scored: Mapping[str, ScoredGame], registry: Registry
) -> dict[str, dict[str, Reading]]:
    """Run the rule behind each of these games' decisions. The result is by package, then patch."""
    patches = {}
    for package in analyses:
        if package in scored:
            decided = {decision["patch"] for decision in scored[package]["decisions"]}
            patches[package] = decided & registry.keys()
    return job.get(ENGINE).ask("rules.trace", with_patches(patches, analyses))


def _ask_build_reasons(
    job: Job, analyses: Mapping[str, Analysis], builds: Builds
) -> dict[str, dict[str, str]]:
    """Ask why each build has its patches, unless it crashes. The result is by package and patch."""
    working = {
        package: analyses[package] for package, build in builds.games.items() if not build["crash"]
    }
    engine = job.get(ENGINE).with_recipes(RecipeSet(recipe_texts(job)))
    return engine.ask("builds.reasons", working)


def recipe_details(data: bytes) -> RecipeDetails:
    """Read a recipe's notes and values from the bytes of its file, which must be valid.

    The `Recipe` that scoring uses has no prose, so that rewording a note reruns nothing.
    """
    from frameport_eval.core.inputs import values, yaml_tree  # PyYAML is slow to import

    root = yaml_tree.parse(data, RECIPE_MEGABYTES, [])
    nodes = {key: node for key, (_, node) in yaml_tree.items(root).items()}
    reader = values.Reader()
    set_values = {}
    for key, node in nodes.items():
        if key in _PROSE_KEYS or key in _HEADER_KEYS:
            continue
        value = reader.data(key, node)
        if value not in (None, "", [], {}):
            set_values[key] = value
    return {
        "notes": reader.text("notes", nodes.get("notes")).strip(),
        "details": reader.text("details", nodes.get("details")).strip(),
        "tested_version": reader.text("tested_version", nodes.get("tested_version")).strip(),
        "values": set_values,
    }
