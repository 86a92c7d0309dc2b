"""`explain`: why a game or a patch scores as it does. It asks the engine each time, so that is never stale."""

import json
from pathlib import Path

from frameport_eval.core.errors import error
from frameport_eval.core.graph.commands import SCORING, Command, on_screen
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.facts import SOURCE_FILES
from frameport_eval.core.graph.job import Job
from frameport_eval.core.inputs.catalog import names_by_package
from frameport_eval.core.output.printing import Result
from frameport_eval.core.settings.project import SOURCE_MEGABYTES
from frameport_eval.core.stages.analysis_tasks import PLAYER_BUILDS, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPE_FILES
from frameport_eval.core.system.files import line_at, shown
from frameport_eval.score.dates.intro_dates import search_for
from frameport_eval.score.decisions import by_package
from frameport_eval.score.evaluation import Inputs, score_games
from frameport_eval.score.names import find
from frameport_eval.score.split import assign, hidden, within
from frameport_eval.score.tasks import REASONS, score_inputs

from . import game_screen, patch_screen
from . import tasks as stories
from .game import player_story
from .game_screen import game_brief
from .model import FullGameStory, PatchStory, Place
from .patch import Evidence, patch_story
from .patch_screen import patch_brief
from .questions import keys_for, locate, trace_rules

_OFFERED = 8  # games of a small snapshot, when none is named


def task_explain() -> TaskDict:
    """show a game's decisions and build, or what a patch's rule does"""
    return {
        "actions": [action(explain)],
        "pos_arg": "words",
        **uses(stories.GAME_STORIES, PLAYER_BUILDS, "name", "split", "verbose", always=True),
    }


def explain(job: Job) -> Result:
    given = score_inputs(job)
    unnamed = hidden(job.settings.split, assign(given.games, given.recipes))
    if job.settings.name:
        kind, name = find(job.settings.name, given, unnamed)
    else:
        kind = "game"
        name = _only_game(given, unnamed)
    if kind == "game":
        game = _game_story(job, name, given)
        return on_screen(game_screen.full_game(game, job.settings.verbose), game)._replace(brief=game_brief(game))
    patch = _patch_story(job, name, given)
    return on_screen(patch_screen.patch(patch, job.settings.verbose), patch)._replace(brief=patch_brief(patch))


def _only_game(given: Inputs, unnamed: set[str]) -> str:
    """A bug report is mostly about one game, which then needs no name."""
    if len(given.games) == 1:
        return next(iter(given.games))
    hint = "run frameport-eval explain NAME, or doit explain name=NAME"
    if 0 < len(given.games) <= _OFFERED:
        hint += f"; the snapshot has {', '.join(package for package in given.games if package not in unnamed)}"
    raise error("usage", "explain needs a game or a patch", hint)


def _game_story(job: Job, package: str, given: Inputs) -> FullGameStory:
    [story] = stories.game_stories(job, [package], by_package(score_games(given)))
    players = json.loads(job.read(PLAYER_BUILDS))
    player = player_story(players[package], story["build"]) if package in players else None
    return {**story, "player": player, "facts": frozen_analyses(job).get(package)}


def _patch_story(job: Job, patch: str, given: Inputs) -> PatchStory:
    analyses, split = frozen_analyses(job), job.settings.split
    evidence = Evidence(None, None, {}, job.load(REASONS), analyses)
    if patch in given.rules["registry"]:
        with job.engine() as worker:
            file, line = locate(worker, patch)
            found = trace_rules(worker, dict.fromkeys(analyses, (patch,)), analyses)
            keys = keys_for(worker, patch)
        readings = {package: one[patch] for package, one in found.items()}
        evidence = evidence._replace(
            rule=Place(file=shown(file), line=line),
            named_at=_named_elsewhere(job, patch, file),
            readings=readings,
            typos=stories.typos(job, readings.values(), analyses),
            by_key=_recipes_setting(job, keys),
        )
    games = [game for game in score_games(given) if within(split, game["split"])]
    return patch_story(patch, split, games, given, evidence)


def _recipes_setting(job: Job, keys: list[str]) -> set[str]:
    """The packages whose recipes give one of these keys a value."""
    files = job.load(RECIPE_FILES)
    with_key = [package for package, name in names_by_package(files).items() if files[name]["keys"].keys() & keys]
    if not with_key:
        return set()
    details = stories.details_of(job, with_key)
    return {package for package in with_key if any(map(details[package]["values"].get, keys))}


def _named_elsewhere(job: Job, patch: str, rule_file: str) -> Place | None:
    """Patches can share one detect(), and then its line says little about this one."""
    folder, name = search_for(patch)
    python_files = (file for file in job.paths(SOURCE_FILES) if file.endswith(".py"))
    files = [file for file in python_files if Path(file).is_relative_to(job.settings.checkout / folder)]
    files.sort(key=lambda file: (file != rule_file, "patches" not in Path(file).parts))
    for file, data in job.read_all(files, SOURCE_MEGABYTES):
        if (at := data.find(b'"%s"' % name)) >= 0:
            return None if file == rule_file else Place(file=shown(file), line=line_at(data, at))
    return None


COMMAND = Command("explain", task_explain, (*SCORING, "name", "split", "verbose"), positional=("name",))
