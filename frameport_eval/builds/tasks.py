"""What players get from the working tree."""

from frameport_eval.core.graph.declare import Artifact, Job, TaskDict, task
from frameport_eval.core.graph.facts import ENGINE
from frameport_eval.core.settings.options import is_own_catalog
from frameport_eval.core.stages.analysis_tasks import ANALYSES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPE_TEXTS, RECIPES, recipe_texts

from . import questions
from .model import Builds

BUILDS = Artifact[Builds]("builds.json")


def task_builds() -> TaskDict:
    """ask the engine what each game's players get"""
    return task("_builds", build_all, ANALYSES, RECIPES, RECIPE_TEXTS, ENGINE, targets=[BUILDS], after=["_crosscheck"])


def build_all(job: Job) -> None:
    is_own = is_own_catalog(job.settings)
    with job.engine("builds") as engine:
        found = questions.all_builds(engine, frozen_analyses(job), recipe_texts(job), is_own, job.load(RECIPES))
    job.save(BUILDS, found)
