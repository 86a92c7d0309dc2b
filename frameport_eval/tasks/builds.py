"""What players get from the working tree."""

from frameport_eval.schema.records import Texts
from frameport_eval.settings.options import is_own_catalog

from . import artifacts as a
from .analyses import ANALYSES, frozen_analyses
from .checkout import ENGINE
from .declare import TaskDict, action, uses
from .job import Job
from .recipes import RECIPE_TEXTS, recipe_texts


def task_builds() -> TaskDict:
    """ask the engine what each game's players get"""
    return {
        "basename": "_builds",
        "actions": [action(build_all)],
        # After the scores, since a worker with a head start builds while they are made.
        **uses(ANALYSES, a.RECIPES, RECIPE_TEXTS, ENGINE, targets=[a.BUILDS], after=["_crosscheck", "score"]),
    }


def catalog_for_engine(job: Job) -> Texts | None:
    return None if is_own_catalog(job.settings) else recipe_texts(job)


def build_all(job: Job) -> None:
    from frameport_eval.engine import builds

    with job.engine("builds") as worker:
        found = builds.all_builds(worker, frozen_analyses(job), catalog_for_engine(job), job.load(a.RECIPES))
    job.save(a.BUILDS, found)
