"""`explain`: why a game or a patch scores as it does. It asks the engine each time, so that is never stale."""

from pathlib import Path

from ..inputs.intro_dates import search_for
from ..render.output import Result
from ..schema.errors import error
from ..schema.stories import PatchStory, Place
from ..scoring.decisions import by_package
from ..scoring.evaluation import Inputs, score_games
from ..scoring.split import assign, hidden, within
from ..system.files import line_at, shown
from ..tasks import artifacts as a
from ..tasks import stories
from ..tasks.analyses import frozen_analyses
from ..tasks.checkout import SOURCE_FILES
from ..tasks.declare import TaskDict, action, uses
from ..tasks.job import Job
from ..tasks.scores import score_inputs
from .common import SCORING, Command, on_screen


def task_explain() -> TaskDict:
    """show a game's decisions and build, or what a patch's rule does"""
    return {
        "actions": [action(explain)],
        "pos_arg": "words",
        **uses(stories.GAME_STORIES, "name", "split", "verbose", always=True),
    }


def explain(job: Job) -> Result:
    from ..render import explain as text
    from ..scoring.explain import find

    if not job.settings.name:
        raise error("explain needs a game or a patch", "run frameport-eval explain NAME, or doit explain name=NAME")
    given = score_inputs(job)
    kind, name = find(job.settings.name, given, hidden(job.settings.split, assign(given.games, given.recipes)))
    if kind == "game":
        [game] = stories.game_stories(job, [name], by_package(score_games(given)))
        return on_screen(text.game(game), game)
    patch = _patch_story(job, name, given)
    return on_screen(text.patch(patch, job.settings.verbose), patch)


def _patch_story(job: Job, patch: str, given: Inputs) -> PatchStory:
    from ..engine import rules
    from ..scoring.explain_patch import Evidence, patch_story

    analyses, split = frozen_analyses(job), job.settings.split
    evidence = Evidence(None, None, {}, job.load(a.REASONS), analyses)
    if patch in given.rules["registry"]:
        with job.engine() as worker:
            file, line = rules.locate(worker, patch)
            found = rules.readings(worker, dict.fromkeys(analyses, (patch,)), analyses)
        evidence = evidence._replace(
            rule=Place(file=shown(file), line=line),
            named_at=_named_elsewhere(job, patch, file),
            readings={package: one[patch] for package, one in found.items()},
        )
    games = [game for game in score_games(given) if within(split, game["split"])]
    return patch_story(patch, split, games, given, evidence)


def _named_elsewhere(job: Job, patch: str, rule_file: str) -> Place | None:
    """Patches can share one detect(), and then its line says little about this one."""
    folder, name = search_for(patch)
    python_files = (file for file in job.paths(SOURCE_FILES) if file.endswith(".py"))
    files = [file for file in python_files if Path(file).is_relative_to(job.settings.checkout / folder)]
    for file in sorted(files, key=lambda file: (file != rule_file, "patches" not in Path(file).parts)):
        if isinstance(data := job.read_file(file, 64), bytes) and (at := data.find(b'"%s"' % name)) >= 0:
            return None if file == rule_file else Place(file=shown(file), line=line_at(data, at))
    return None


COMMAND = Command("explain", task_explain, (*SCORING, "name", "split", "verbose"), positional=("name",))
