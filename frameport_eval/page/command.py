"""`report`: write the page, and say where it is."""

from frameport_eval.core.graph.commands import SCORING, Command, on_screen, report_path
from frameport_eval.core.graph.common_inputs import HEAD
from frameport_eval.core.graph.declare import Artifact, Job, Settings, TaskSpec, needs, task
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Result
from frameport_eval.core.stages.catalog_tasks import REGISTRY
from frameport_eval.explain.tasks import STORIES
from frameport_eval.fit.tasks import FIT
from frameport_eval.history.tasks import HISTORY
from frameport_eval.score import tasks as score

PAGE = Artifact[bytes]("reports/index.html")


def task_report(settings: Settings) -> TaskSpec:
    """write one web page with all the results"""
    return task("report", show_path, PAGE, score.SPLIT_GAMES, always=True)


def show_path(job: Job) -> Result:
    score.require_games(job)
    page = report_path(job, "index.html")
    return on_screen([Line(f"Open {page} in a browser.", wrap=False)], {"file": page})


def task_page(settings: Settings) -> TaskSpec:
    """write reports/index.html"""
    results = needs(STORIES, REGISTRY, score.PICKED, score.PULLED_IN, score.DATASET, FIT, HISTORY)
    scores = needs(score.SCORED_GAMES["all"], *score.SUMMARY.values())
    return task("_page", draw_page, results, scores, "split", HEAD, targets=[PAGE])


def draw_page(job: Job) -> None:
    from . import html  # Jinja2 is slow to import
    from .model import Results

    set_aside = {}
    for game in score.scored_games(job):
        set_aside[game["package"]] = game["score"]["headline_dated"]["set_aside"]
    results = Results(
        split=job.settings.split,
        head=job.get(HEAD),
        summaries={split: job.load(artifact) for split, artifact in score.SUMMARY.items()},
        has_dates=job.load(score.DATASET)["has_intro_dates"],
        stories=job.load(STORIES),
        set_aside=set_aside,
        patches=list(job.load(REGISTRY)),
        picked=job.load(score.PICKED),
        pulled_in=job.load(score.PULLED_IN),
        fit=job.load(FIT),
        history=job.load(HISTORY),
    )
    job.save(PAGE, html.render(results).encode())


COMMAND = Command("report", task_report, (*SCORING, "since", "points", "split"))
