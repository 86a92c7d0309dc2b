"""`explain`: why a game or a patch scores as it does. It asks the engine each time, so that is never stale."""

import json
from pathlib import Path

from frameport_eval.builds import questions
from frameport_eval.builds.changes import differences
from frameport_eval.builds.model import all_settings, has_patch
from frameport_eval.builds.past import PAST_BUILDS, past_builds
from frameport_eval.core.errors import error
from frameport_eval.core.git.revisions import find_commit, require_history
from frameport_eval.core.graph.commands import SCORING, Command, on_screen
from frameport_eval.core.graph.common_inputs import GIT_STATE, SOURCE_FILES
from frameport_eval.core.graph.declare import Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.job import read_all
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.inputs.catalog import names_by_package
from frameport_eval.core.output.printing import Result
from frameport_eval.core.records import Skip
from frameport_eval.core.settings.project import SOURCE_MEGABYTES
from frameport_eval.core.stages.analysis_tasks import PLAYER_BUILDS, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPE_FILES, recipe_texts
from frameport_eval.core.system.files import line_at, shown
from frameport_eval.fit.tasks import recipe_contents
from frameport_eval.fit.tracing import trace, typos
from frameport_eval.reach.checkout import describe_patches
from frameport_eval.score.dates.intro_dates import search_for
from frameport_eval.score.decisions import by_package
from frameport_eval.score.evaluation import Inputs, score_games
from frameport_eval.score.names import find
from frameport_eval.score.split import assign, hidden
from frameport_eval.score.tasks import REASONS, score_inputs

from . import game_screen, patch_screen
from .game import player_story
from .model import BuildAt, FullGameStory, GameStory, InBuilds, PatchStory, Place
from .patch import Evidence, patch_story
from .tasks import GAME_STORIES, game_stories, recipe_details

_OFFERED = 8  # games of a small snapshot, when none is named


def task_explain(settings: Settings) -> TaskSpec:
    """show a game's decisions and build, or what a patch's rule does"""
    inputs = needs(
        GAME_STORIES, PLAYER_BUILDS, PAST_BUILDS, "name", "split", "verbose", "head", "given"
    )
    return task("explain", explain, inputs, always=True, takes_words=True)


def explain(job: Job) -> Result:
    inputs = score_inputs(job)
    unnamed = hidden(job.settings.split, assign(inputs.games, inputs.recipes))
    kind, name = (
        find(job.settings.name, inputs, unnamed)
        if job.settings.name
        else _only_game(inputs, unnamed)
    )
    verbose = job.settings.verbose
    if kind == "game":
        game = _game_story(job, name, inputs)
        result = on_screen(game_screen.full_game(game, verbose), game)
        return result._replace(brief=game_screen.brief(game), recipes=[name])
    if job.settings.given.get("head"):
        raise error(
            "usage",
            "head shows the build of a game, not a patch",
            f"run frameport-eval history {name}",
        )
    patch = _patch_story(job, name, inputs)
    return on_screen(patch_screen.patch(patch, verbose), patch)._replace(
        brief=patch_screen.brief(patch)
    )


def _only_game(inputs: Inputs, unnamed: set[str]) -> tuple[str, str]:
    """Choose the snapshot's game if it has just one, as a bug report mostly does."""
    if len(inputs.games) == 1:
        return "game", next(iter(inputs.games))
    hint = "run frameport-eval explain NAME, or doit explain name=NAME"
    if 0 < len(inputs.games) <= _OFFERED:
        hint += f"; the snapshot has {', '.join(package for package in inputs.games if package not in unnamed)}"
    raise error("usage", "explain needs a game or a patch", hint)


def _game_story(job: Job, package: str, inputs: Inputs) -> FullGameStory:
    [story] = game_stories(job, [package], by_package(score_games(inputs)))
    players = json.loads(job.read(PLAYER_BUILDS))
    player = player_story(players[package], story["build"]) if package in players else None
    head = (
        _build_at_head(job, story) if job.settings.given.get("head") else None
    )  # the file's is for comparisons
    return {**story, "player": player, "facts": frozen_analyses(job).get(package), "head": head}


def _build_at_head(job: Job, story: GameStory) -> BuildAt:
    package = story["package"]
    require_history(job.settings.checkout, job.get(GIT_STATE))
    commit = find_commit(job.settings.checkout, job.settings.head)
    analysis = story["sketch"]["analysis"] if story["sketch"] else frozen_analyses(job)[package]
    [(_, then)] = past_builds(job, package, analysis, [commit])
    if isinstance(then, Skip):
        raise error(
            "cannot-run",
            f"{commit['commit'][:8]} cannot build it: {then.reason}",
            "choose another revision",
        )
    today = None
    if not story["builds_unknown"]:
        today = questions.builds(job.get(ENGINE), {package: analysis}, recipe_texts(job))[package]
    since = today and differences(then["build"], today, on_sketch=bool(story["sketch"]))
    return {
        **commit,
        **then,
        "build": {**then["build"], "settings": all_settings(then["build"])},
        "since": since,
    }


def _patch_story(job: Job, patch: str, inputs: Inputs) -> PatchStory:
    analyses = frozen_analyses(job)
    evidence = Evidence(job.load(REASONS), analyses)
    if patch in inputs.rules["registry"]:
        rule = job.get(ENGINE).ask("rules.describe", {patch: patch})[patch]
        rule_file = str(job.settings.checkout / rule["file"])
        readings = trace(job, patch, analyses)
        evidence = evidence._replace(
            rule=Place(file=shown(rule_file), line=rule["line"]),
            named_at=_named_elsewhere(job, patch, rule_file),
            readings=readings,
            typos=typos(job, readings.values(), analyses),
            by_key=_recipes_setting(job, rule["keys"]),
            in_builds=_in_builds(job, patch, inputs),
        )
    return patch_story(patch, job.settings.split, inputs, evidence)


def _in_builds(job: Job, patch: str, inputs: Inputs) -> InBuilds:
    engine = job.get(ENGINE)
    description = describe_patches(engine)["patches"][patch]
    builds = questions.all_builds(engine, frozen_analyses(job), recipe_texts(job), inputs.recipes)
    packages = sorted(
        package for package, build in builds.by_package().items() if has_patch(build, patch)
    )
    unnamed = hidden(job.settings.split, assign(inputs.games, inputs.recipes)) & inputs.games.keys()
    titles = {package: game["label"] for package, game in inputs.games.items()}
    titles |= {package: recipe["title"] for package, recipe in inputs.recipes.items()}
    return InBuilds(
        revision=description["revision"],
        pins=description["pins"],
        unknown=builds.unknown,
        games=len(packages),
        named=[
            {"package": package, "title": titles[package]}
            for package in packages
            if package not in unnamed
        ],
    )


def _recipes_setting(job: Job, keys: list[str]) -> set[str]:
    """Return the packages whose recipes give one of these keys a value."""
    files = job.load(RECIPE_FILES)
    with_key = [
        package
        for package, name in names_by_package(files).items()
        if files[name]["keys"].keys() & keys
    ]
    contents = recipe_contents(job) if with_key else {}
    return {
        package
        for package in with_key
        if any(map(recipe_details(contents[package])["values"].get, keys))
    }


def _named_elsewhere(job: Job, patch: str, rule_file: str) -> Place | None:
    """Find the patch's id, if it is not in its rule's file: patches can share one detect()."""
    folder, name = search_for(patch)
    files = [
        file
        for file in job.paths(SOURCE_FILES, job.settings.checkout / folder)
        if file.endswith(".py")
    ]
    files.sort(key=lambda file: (file != rule_file, "patches" not in Path(file).parts))
    for file, data in read_all(job, files, SOURCE_MEGABYTES):
        if (at := data.find(b'"%s"' % name)) >= 0:
            return None if file == rule_file else Place(file=shown(file), line=line_at(data, at))
    return None


COMMAND = Command(
    "explain", task_explain, (*SCORING, "name", "split", "verbose", "head"), positional=("name",)
)
