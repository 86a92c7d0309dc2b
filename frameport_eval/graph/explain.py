"""The command `explain`. It asks the engine what a rule reads each time, so that is never stale."""

from pathlib import Path

from ..errors import error
from ..files import line_at, shown
from ..inputs.intro_dates import search_for
from ..records import Analysis, Trace
from ..render import explain as text
from ..render.blocks import introduced
from ..scoring import explain
from ..scoring.dated import is_inherited
from ..scoring.evaluation import Inputs
from ..scoring.split import hidden
from . import artifacts as a
from .input_steps import frozen_analyses
from .job import Job
from .score_steps import INPUTS, inputs, scored_games
from .step import Shown, View
from .views import example_line, on_screen, require_games


def _explain(job: Job) -> Shown:
    if not job.settings.name:
        raise error("explain needs a game or a patch", "run frameport-eval explain NAME, or doit explain name=NAME")
    given = inputs(job)
    kind, name = explain.find(
        job.settings.name, given, hidden(job.settings.split, job.load(a.CENSUS)["split_assignments"])
    )
    return _game(job, name, given) if kind == "game" else _patch(job, name, given)


def _trace(job: Job, patches: set[str], analyses: dict[str, Analysis]) -> dict[str, Trace]:
    from ..engine import rules

    with job.engine() as worker:
        return {patch: rules.trace(worker, patch, analyses) for patch in sorted(patches)}


def _game(job: Job, package: str, given: Inputs) -> Shown:
    picks = job.load(a.REASONS)[package]["picks"] if package in given.games else {}
    scored = next((game for game in scored_games(job) if game["package"] == package), None)
    if not scored:
        return on_screen([*text.unscored_game(package, given, picks), *example_line(job)])
    patches = {verdict["patch"] for verdict in scored["verdicts"]} & given.rules["registry"].keys()
    analysis = {package: frozen_analyses(job)[package]}
    readings = {patch: trace["games"][package] for patch, trace in _trace(job, patches, analysis).items()}
    return on_screen([*text.game(scored, given, picks, readings), *example_line(job)])


def _patch(job: Job, patch: str, given: Inputs) -> Shown:
    require_games(job)
    settings, games = job.settings, scored_games(job, job.settings.split)
    analyses = frozen_analyses(job)
    trace: Trace = {"file": "", "line": 0, "games": {}}
    places = ["The checkout has no such patch, though recipes list it."]
    if patch in given.rules["registry"]:
        trace = _trace(job, {patch}, {game["package"]: analyses[game["package"]] for game in games})[patch]
        places = [f"Rule: {shown(trace['file'])}:{trace['line']}", *_declared_elsewhere(job, patch, trace["file"])]
    picks = {package: reasons["picks"] for package, reasons in job.load(a.REASONS).items()}
    proposed = job.load(a.PROPOSALS)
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
    return on_screen([*text.patch(facts, story, settings.split, settings.verbose), *example_line(job)])


def _declared_elsewhere(job: Job, patch: str, rule_file: str) -> list[str]:
    """Patches can share one detect(), and then its line says little about this one."""
    folder, name = search_for(patch)
    quoted = b'"%s"' % name
    files = [file for file in job.outside.source.digests if Path(file).is_relative_to(job.settings.checkout / folder)]
    for file in sorted(files, key=lambda file: (file != rule_file, "patches" not in Path(file).parts)):
        if file.endswith(".py") and (at := (data := Path(file).read_bytes()).find(quoted)) >= 0:
            return [] if file == rule_file else [f"Named at: {shown(file)}:{line_at(data, at)}"]
    return []


VIEW = View(
    "explain",
    "show why a game or a patch scores as it does",
    _explain,
    reads=(*INPUTS, *a.SCORED.values(), a.CENSUS, a.FROZEN, a.REASONS, a.PROPOSALS),
    positional=("name",),
    options=("split", "verbose"),
)
