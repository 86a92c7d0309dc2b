"""`explain`: why a game or a patch scores as it does. It asks the engine each time, so that is never stale."""

from pathlib import Path

from ..errors import error
from ..files import line_at, shown
from ..inputs.intro_dates import search_for
from ..output import Result
from ..records import Trace
from ..render.blocks import introduced
from ..scoring.evaluation import Inputs, score_games
from ..scoring.split import assign, hidden, within
from ..tasks import artifacts as a
from ..tasks.analyses import frozen_analyses
from ..tasks.artifacts import paths
from ..tasks.declare import ENGINE, TaskDict, action, uses
from ..tasks.job import Job
from ..tasks.scores import INPUTS, inputs
from ..tasks.session import Session
from .common import SCORING, Command, on_screen


def task_explain() -> TaskDict:
    """show why a game or a patch scores as it does"""
    return {
        "actions": [action(explain)],
        "file_dep": paths(*INPUTS, a.FROZEN, a.REASONS) + Session.current.source_files,
        "pos_arg": "words",
        **uses(*ENGINE, "name", "split", "verbose", "runtime_only", always=True),
    }


def explain(job: Job) -> Result:
    from ..scoring.explain import find

    if not job.settings.name:
        raise error("explain needs a game or a patch", "run frameport-eval explain NAME, or doit explain name=NAME")
    given = inputs(job)
    kind, name = find(job.settings.name, given, hidden(job.settings.split, assign(given.games, given.recipes)))
    return _game(job, name, given) if kind == "game" else _patch(job, name, given)


def _game(job: Job, package: str, given: Inputs) -> Result:
    from ..engine import rules
    from ..render import explain as text

    picks = job.load(a.REASONS)[package]["picks"] if package in given.games else {}
    scored = next((game for game in score_games(given) if game["package"] == package), None)
    if not scored:
        return on_screen(text.unscored_game(package, given, picks), None)
    patches = {verdict["patch"] for verdict in scored["verdicts"]} & given.rules["registry"].keys()
    with job.engine() as worker:
        readings = rules.readings(worker, {package: patches}, frozen_analyses(job))[package]
    return on_screen(text.game(scored, given, picks, readings), None)


def _patch(job: Job, patch: str, given: Inputs) -> Result:
    from ..engine import rules
    from ..render import explain as text
    from ..scoring import explain, fit
    from ..scoring.dated import is_inherited

    settings, analyses = job.settings, frozen_analyses(job)
    games = [game for game in score_games(given) if within(settings.split, game["split"])]
    trace: Trace = {"file": "", "line": 0, "games": {}}
    places = ["The checkout has no such patch, though recipes list it."]
    if patch in given.rules["registry"]:
        with job.engine() as worker:
            file, line = rules.locate(worker, patch)
            found = rules.readings(worker, {game["package"]: [patch] for game in games}, analyses)
        trace = {"file": file, "line": line, "games": {package: one[patch] for package, one in found.items()}}
        places = [f"Rule: {shown(file)}:{line}", *_declared_elsewhere(job, patch, file)]
    picks = {package: reasons["picks"] for package, reasons in job.load(a.REASONS).items()}
    proposed = fit.proposals(given.recipes, given.rules, job.load(a.REASONS))
    fits = [game for game in games if game["package"] in proposed and patch in proposed[game["package"]]["additions"]]
    story = explain.patch_story(patch, games, trace, picks, given)
    facts = text.PatchFacts(
        name=patch,
        places=places,
        introduced=introduced(patch, given.calendar),
        unheard_of=[
            fact for fact in story.lacking if not any(explain.has_fact(one, fact) for one in analyses.values())
        ],
        fits=[game["title"] for game in fits],
        inherited=all(is_inherited(patch, given.recipes[game["package"]], given.rules["registry"]) for game in fits),
    )
    return on_screen(text.patch(facts, story, settings.split, settings.verbose), None)


def _declared_elsewhere(job: Job, patch: str, rule_file: str) -> list[str]:
    """Patches can share one detect(), and then its line says little about this one."""
    folder, name = search_for(patch)
    files = [f for f in job.inputs if f.endswith(".py") and Path(f).is_relative_to(job.settings.checkout / folder)]
    for file in sorted(files, key=lambda file: (file != rule_file, "patches" not in Path(file).parts)):
        if isinstance(data := job.read_file(file, 64), bytes) and (at := data.find(b'"%s"' % name)) >= 0:
            return [] if file == rule_file else [f"Named at: {shown(file)}:{line_at(data, at)}"]
    return []


COMMAND = Command("explain", task_explain, (*SCORING, "name", "split", "verbose"), positional=("name",))
