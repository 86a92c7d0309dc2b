"""The one web page that shows it all."""

from ..inputs.catalog import names_by_package
from . import artifacts as a
from .declare import TaskDict, action, uses
from .facts import HEAD
from .job import Job
from .needs import needs


def task__page() -> TaskDict:
    """write reports/index.html"""
    results = needs(a.STORIES, a.PICKED, a.DATASET, a.RECIPE_FILES, a.FIT, a.HISTORY)
    return {
        "actions": [action(draw_page)],
        **uses(
            results,
            *a.SUMMARY.values(),
            "split",
            HEAD,
            targets=[a.PAGE],
        ),
    }


def draw_page(job: Job) -> None:
    from ..render import page

    files = job.load(a.RECIPE_FILES)
    results = page.Results(
        split=job.settings.split,
        head=job.fact(HEAD),
        summaries={split: job.load(artifact) for split, artifact in a.SUMMARY.items()},
        has_dates=job.load(a.DATASET)["has_intro_dates"],
        stories=job.load(a.STORIES),
        picked=job.load(a.PICKED),
        files={package: (name, files[name]["keys"]) for package, name in names_by_package(files).items()},
        fit=job.load(a.FIT),
        history=job.load(a.HISTORY),
    )
    job.save(a.PAGE, page.render(results).encode())
