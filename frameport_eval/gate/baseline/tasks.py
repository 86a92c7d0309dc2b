"""The baseline, read and made into a side."""

import os

from frameport_eval.builds.model import unknown_builds
from frameport_eval.core.errors import EvalError, Problem, error
from frameport_eval.core.graph.declare import Artifact, Job, Session, TaskDict, needs, task
from frameport_eval.core.settings.project import BASELINE_MEGABYTES
from frameport_eval.core.system.files import UnreadableError
from frameport_eval.gate.model import Check
from frameport_eval.gate.rules.harms import Allowed
from frameport_eval.gate.rules.worse import Case
from frameport_eval.gate.sides.model import Side, empty_catalog, empty_side
from frameport_eval.gate.sides.recipe_texts import abridged_texts
from frameport_eval.gate.sides.references import BASELINE, WORK_SIDE
from frameport_eval.score.tasks import ACCEPTED_SPLITS, SCORE_INPUTS, SCORED_GAMES, score_inputs, scored_games

from . import version_1
from .model import Baseline, StoredBaseline, baseline_splits
from .verdict import check_baseline, check_without_floors, record

STORED_BASELINE = Artifact[StoredBaseline]("baseline.json")
RECORD = needs(WORK_SIDE.side, SCORE_INPUTS, SCORED_GAMES["all"])  # what `record_today` needs


def task_baseline() -> TaskDict:
    """read the accepted results"""
    path = Session.current.settings.baseline
    inputs = needs(path, "baseline")
    return task("_baseline", read_baseline, inputs, targets=[STORED_BASELINE, ACCEPTED_SPLITS], despite_errors=True)


def task_baseline_side() -> TaskDict:
    """unpack the baseline"""
    return task("_side:baseline", unpack_baseline, STORED_BASELINE, targets=[BASELINE.side])


def read_baseline(job: Job) -> None:
    path = job.settings.baseline
    stored: StoredBaseline = {"baseline": None, "problems": []}
    try:
        if os.path.lexists(path):
            from .file import parse

            stored["baseline"] = parse(read_bytes(job))
    except EvalError as failure:  # an error for `check`, but no reason to withhold the scores
        problems = [problem._replace(file=str(path)) for problem in failure.problems]
        stored["problems"] = [list(problem) for problem in problems]
        job.problems.append(problems[0]._replace(level="note", cause=f"the baseline is not used ({problems[0].cause})"))
    job.save(STORED_BASELINE, stored)
    job.save(ACCEPTED_SPLITS, baseline_splits(stored["baseline"]) if stored["baseline"] else {})


def read_bytes(job: Job) -> bytes:
    """Read the baseline's file."""
    path = job.settings.baseline
    try:
        return job.read_file(path, BASELINE_MEGABYTES)
    except UnreadableError as why:
        raise error("cannot-read", f"cannot read the baseline ({why})", "check the setting baseline", path) from None


def unpack_baseline(job: Job) -> None:
    job.save(BASELINE.side, as_side(job.load(STORED_BASELINE)["baseline"]))


def as_side(baseline: Baseline | None) -> Side:
    """Return the baseline as a side, which is empty unless the baseline is of version 2."""
    from frameport_eval.core.inputs.recipe import parse_recipe

    stored = baseline["games"] if baseline else {}
    games = {package: game for package, game in stored.items() if "suggestion" in game}
    texts = {package: game["recipe"].encode() for package, game in games.items() if "recipe" in game}
    parsed = {package: parse_recipe(text)["recipe"] for package, text in texts.items()}
    builds = {package: game["build"] for package, game in games.items() if "build" in game}
    skipped = {package for package, build in builds.items() if not build["has_recipe"]}
    return {
        **empty_side(),
        "rules": {
            "registry": baseline["patches"] if baseline else {},
            "suggestions": {package: game["suggestion"] for package, game in games.items()},
        },
        "catalog": {
            **empty_catalog(),
            "recipes": {package: recipe for package, recipe in parsed.items() if recipe},
            "texts": {package: "" if package in skipped else text.decode("latin-1") for package, text in texts.items()},
            "abridged": True,
        },
        "builds": {**unknown_builds("" if builds else "the baseline holds none"), "games": builds},
    }


def record_today(job: Job) -> Baseline:
    """Return the baseline that `accept` would write."""
    side = job.load(WORK_SIDE.side)
    assert side["catalog"]
    abridged = abridged_texts(side["catalog"])
    texts = {package: text.encode("latin-1").decode() for package, text in abridged.items()}
    return record(scored_games(job), score_inputs(job), side["builds"]["games"], texts)


def require_baseline(job: Job) -> None:
    """Raise if the baseline is missing or cannot be read."""
    stored = job.load(STORED_BASELINE)
    if stored["problems"]:
        raise EvalError(*(Problem(*fields) for fields in stored["problems"]))
    if not stored["baseline"]:
        hint = "check against a revision with --against REV (against=REV), or run accept and commit the file"
        raise error("no-baseline", "there is no baseline to check against", hint, job.settings.baseline)


def check_stored(job: Job, case: Case, allowed: Allowed) -> Check:
    """Judge a case against the stored baseline. With none, that leaves the crashes, for `accept` to list."""
    baseline = job.load(STORED_BASELINE)["baseline"]
    if not baseline:
        return check_without_floors(case, allowed, job.settings.split)
    if baseline["version"] == 1:
        return version_1.check(baseline, case, allowed, job.settings.split)
    return check_baseline(case, allowed, job.settings.split, baseline, record_today(job))
