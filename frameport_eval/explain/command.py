"""`explain`: why a game or a patch scores as it does.

It asks the engine on every run, so its answer is never stale.
"""

import json

from frameport_eval.builds import questions
from frameport_eval.builds.changes import differences
from frameport_eval.builds.model import Build, all_settings
from frameport_eval.builds.past import PAST_BUILDS, past_builds
from frameport_eval.core.errors import error
from frameport_eval.core.git.revisions import find_commit, require_history
from frameport_eval.core.graph.commands import SCORING, Command, on_screen
from frameport_eval.core.graph.common_inputs import GIT_STATE
from frameport_eval.core.graph.declare import Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.output.printing import Result
from frameport_eval.core.records import Skip
from frameport_eval.core.stages.analysis_tasks import PLAYER_BUILDS, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import recipe_texts
from frameport_eval.score.decisions import by_package
from frameport_eval.score.evaluation import Inputs, score_games
from frameport_eval.score.names import find
from frameport_eval.score.split import assign, hidden
from frameport_eval.score.tasks import score_inputs

from . import game_screen, patch_screen
from .evidence import gather_evidence
from .game import player_story
from .model import BuildAt, FullGameStory, GameStory
from .patch import patch_story
from .tasks import GAME_STORIES, game_stories

_MOST_GAMES_IN_HINT = 8


def task_explain(settings: Settings) -> TaskSpec:
    """show a game's decisions and build, or what a patch's rule does"""
    inputs = needs(
        GAME_STORIES, PLAYER_BUILDS, PAST_BUILDS, "name", "split", "verbose", "head", "given"
    )
    return task("explain", explain, inputs, always=True, takes_words=True)


def explain(job: Job) -> Result:
    inputs = score_inputs(job)
    hidden_games = hidden(job.settings.split, assign(inputs.games, inputs.recipes))
    if not job.settings.name:
        return _explain_game(job, _only_game(inputs, hidden_games), inputs)
    kind, name = find(job.settings.name, inputs, hidden_games)
    if kind == "game":
        return _explain_game(job, name, inputs)
    return _explain_patch(job, name, inputs, hidden_games)


def _only_game(inputs: Inputs, hidden_games: set[str]) -> str:
    """Return the package of the snapshot's one game, as in most bug reports, or else raise."""
    if len(inputs.games) == 1:
        return next(iter(inputs.games))
    hint = "run frameport-eval explain NAME, or doit explain name=NAME"
    if 0 < len(inputs.games) <= _MOST_GAMES_IN_HINT:
        packages = [package for package in inputs.games if package not in hidden_games]
        hint += f"; the snapshot has {', '.join(packages)}"
    raise error("usage", "explain needs a game or a patch", hint)


def _explain_game(job: Job, package: str, inputs: Inputs) -> Result:
    [story] = game_stories(job, [package], by_package(score_games(inputs)))
    full_story: FullGameStory = {
        **story,
        "player": None,
        "facts": frozen_analyses(job).get(package),
        "head": None,
    }
    player_builds = json.loads(job.read(PLAYER_BUILDS))
    if package in player_builds:
        full_story["player"] = player_story(player_builds[package], story["build"])
    if _is_head_typed(job):
        full_story["head"] = _build_at_head(job, story)
    result = on_screen(game_screen.full_game(full_story, job.settings.verbose), full_story)
    return result._replace(brief=game_screen.brief(full_story), recipes=[package])


def _is_head_typed(job: Job) -> bool:
    """Whether the command line sets `head`. One in the settings file is not meant for `explain`."""
    return bool(job.settings.given.get("head"))


def _build_at_head(job: Job, story: GameStory) -> BuildAt:
    """Build the game at the commit that `head` names, and compare that with today's build."""
    package = story["package"]
    require_history(job.settings.checkout, job.get(GIT_STATE))
    commit = find_commit(job.settings.checkout, job.settings.head)
    analysis = story["sketch"]["analysis"] if story["sketch"] else frozen_analyses(job)[package]
    [(_, past)] = past_builds(job, package, analysis, [commit])
    if isinstance(past, Skip):
        cause = f"{commit['commit'][:8]} cannot build it: {past.reason}"
        raise error("cannot-run", cause, "choose another revision")
    changes = None
    if not story["builds_unknown"]:
        today = questions.builds(job.get(ENGINE), {package: analysis}, recipe_texts(job))[package]
        changes = differences(past["build"], today, on_sketch=bool(story["sketch"]))
    build: Build = {**past["build"], "settings": all_settings(past["build"])}
    return {**commit, **past, "build": build, "since": changes}


def _explain_patch(job: Job, patch: str, inputs: Inputs, hidden_games: set[str]) -> Result:
    if _is_head_typed(job):
        cause = "head shows the build of a game, not a patch"
        raise error("usage", cause, f"run frameport-eval history {patch}")
    evidence = gather_evidence(job, patch, inputs, hidden_games)
    story = patch_story(patch, job.settings.split, inputs, evidence)
    result = on_screen(patch_screen.patch(story, job.settings.verbose), story)
    return result._replace(brief=patch_screen.brief(story))


COMMAND = Command(
    "explain", task_explain, (*SCORING, "name", "split", "verbose", "head"), positional=("name",)
)
