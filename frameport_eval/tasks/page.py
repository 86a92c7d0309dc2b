"""The one web page that shows it all."""

from . import artifacts as a
from .declare import TaskDict, action, uses
from .facts import HEAD
from .job import Job
from .needs import needs
from .scores import SCORED_GAMES, scored_games


def task_page() -> TaskDict:
    """write reports/index.html"""
    results = needs(a.STORIES, a.REGISTRY, a.PICKED, a.PULLED_IN, a.DATASET, a.FIT, a.HISTORY)
    return {
        "basename": "_page",
        "actions": [action(draw_page)],
        **uses(
            results,
            SCORED_GAMES["all"],
            *a.SUMMARY.values(),
            "split",
            HEAD,
            targets=[a.PAGE],
        ),
    }


def draw_page(job: Job) -> None:
    from ..render import page

    results = page.Results(
        split=job.settings.split,
        head=job.fact(HEAD),
        summaries={split: job.load(artifact) for split, artifact in a.SUMMARY.items()},
        has_dates=job.load(a.DATASET)["has_intro_dates"],
        stories=job.load(a.STORIES),
        set_aside={game["package"]: game["score"]["headline_dated"]["set_aside"] for game in scored_games(job)},
        patches=list(job.load(a.REGISTRY)),
        picked=job.load(a.PICKED),
        pulled_in=job.load(a.PULLED_IN),
        fit=job.load(a.FIT),
        history=job.load(a.HISTORY),
    )
    job.save(a.PAGE, page.render(results).encode())
