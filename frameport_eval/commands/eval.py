"""`eval`: the scores."""

from typing import Any

from ..render import evaluation
from ..render.output import Result
from ..scoring.split import moved_to_holdout
from ..tasks import artifacts as a
from ..tasks.artifacts import Artifact, paths
from ..tasks.declare import TaskDict, action, uses
from ..tasks.job import Job
from ..tasks.scores import scored_games
from .common import SCORING, Command, on_screen, report_path, require_games

READS: list[Artifact[Any]] = [*a.EVAL.values(), *a.SUMMARY.values(), *a.SCORED.values()]
READS += [a.DATASET, a.CALENDAR, a.PICKED, a.BASELINE_SPLITS]
SETTINGS = ("split", "verbose", "format")


def task_eval() -> TaskDict:
    """score the rules against the catalog"""
    return {"actions": [action(show_scores)], "file_dep": paths(*READS), **uses(*SETTINGS, always=True)}


def show_scores(job: Job) -> Result:
    require_games(job)
    split, dataset = job.settings.split, job.load(a.DATASET)
    summaries = {str(name): job.load(artifact) for name, artifact in a.SUMMARY.items()}
    moved = moved_to_holdout(job.load(a.BASELINE_SPLITS), dataset["split_assignments"])
    screen = evaluation.Screen(
        split=split,
        summaries=summaries,
        dataset=dataset,
        calendar=job.load(a.CALENDAR),
        picked=job.load(a.PICKED),
        moved=moved,
        reports=report_path(job, "eval-{dev,holdout,all}.json"),
        games=scored_games(job, split) if job.settings.verbose else None,
    )
    data = evaluation.as_data(screen, job.load(a.EVAL[split])) if job.settings.format == "json" else None
    return on_screen(evaluation.screen(screen), data)._replace(figures=evaluation.figures(screen))


COMMAND = Command("eval", task_eval, (*SCORING, "split", "verbose", "baseline"))
