"""The task that reads the baseline."""

import os

from frameport_eval.core.errors import EvalError, Problem, error
from frameport_eval.core.graph.declare import Artifact, Job, Settings, TaskSpec, needs, task
from frameport_eval.core.settings.project import BASELINE_MEGABYTES
from frameport_eval.core.system.files import UnreadableError
from frameport_eval.score.tasks import ACCEPTED_SPLITS

from .model import Baseline, StoredBaseline

STORED_BASELINE = Artifact[StoredBaseline]("baseline.json")


def task_baseline(settings: Settings) -> TaskSpec:
    """read the baseline"""
    inputs = needs(settings.baseline, "baseline")
    targets = (STORED_BASELINE, ACCEPTED_SPLITS)
    return task("_baseline", read_baseline, inputs, targets=targets, despite_errors=True)


def read_baseline(job: Job) -> None:
    """Store the baseline, or else why its file cannot be used."""
    path = job.settings.baseline
    baseline = None
    problems = []
    try:
        if os.path.lexists(path):
            from .file import parse

            baseline = parse(read_bytes(job))
    except EvalError as failure:  # an error for `check`, but no reason to withhold the scores
        problems = [problem._replace(file=str(path)) for problem in failure.problems]
        cause = f"the baseline is not used ({problems[0].cause})"
        job.problems.append(problems[0]._replace(level="note", cause=cause))
    as_json = [list(problem) for problem in problems]
    job.save(STORED_BASELINE, StoredBaseline(baseline=baseline, problems=as_json))
    job.save(ACCEPTED_SPLITS, baseline["splits"] if baseline else {})


def read_bytes(job: Job) -> bytes:
    """Read the baseline's file."""
    path = job.settings.baseline
    try:
        return job.read_file(path, BASELINE_MEGABYTES)
    except UnreadableError as why:
        cause = f"cannot read the baseline ({why})"
        raise error("cannot-read", cause, "check the setting baseline", path) from None


def usable_baseline(job: Job) -> Baseline | None:
    """Return the baseline, or None if the project has none. Raise if it is broken or missing."""
    stored = job.load(STORED_BASELINE)
    if stored["problems"]:
        raise EvalError(*(Problem(*fields) for fields in stored["problems"]))
    if not stored["baseline"] and "baseline" in job.settings.chosen:
        hint = "run accept and commit the file, or correct the setting baseline"
        raise error("no-baseline", "there is no such baseline", hint, job.settings.baseline)
    return stored["baseline"]
