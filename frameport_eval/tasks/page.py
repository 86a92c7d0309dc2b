"""The one web page that shows it all."""

from . import artifacts as a
from .artifacts import paths
from .declare import TaskDict, action, uses
from .job import Job
from .scores import INPUTS, inputs, scored_games


def task__page() -> TaskDict:
    """write reports/index.html"""
    return {
        "actions": [action(draw_page)],
        "file_dep": paths(*INPUTS, *a.SUMMARY.values(), *a.SCORED.values(), a.REASONS, a.FIT, a.HISTORY),
        "targets": paths(a.PAGE),
        **uses("runtime_only", "split"),
    }


def draw_page(job: Job) -> None:
    from ..render import page

    totals = {str(split): job.load(artifact)["totals"] for split, artifact in a.SUMMARY.items()}
    reports = job.load(a.REASONS), job.load(a.FIT), job.load(a.HISTORY)
    results = page.Results(job.settings.split, totals, scored_games(job), inputs(job), *reports)
    job.save(a.PAGE, page.render(results).encode())
