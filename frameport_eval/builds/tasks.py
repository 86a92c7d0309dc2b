"""What players get from the working tree."""

from frameport_eval.core.graph.artifacts import Artifact
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.facts import ENGINE
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.session import Session
from frameport_eval.core.records import Texts
from frameport_eval.core.settings.options import is_own_catalog
from frameport_eval.core.stages.analysis_tasks import ANALYSES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPE_TEXTS, RECIPES, recipe_texts

from . import questions
from .head_start import begin_builds
from .model import Builds

BUILDS = Artifact[Builds]("builds.json")


def task_builds() -> TaskDict:
    """ask the engine what each game's players get"""
    Session.current.on_edit = begin_builds
    return {
        "basename": "_builds",
        "actions": [action(build_all)],
        # After the scores, since a worker with a head start builds while they are made.
        **uses(ANALYSES, RECIPES, RECIPE_TEXTS, ENGINE, targets=[BUILDS], after=["_crosscheck", "score"]),
    }


def catalog_for_engine(job: Job) -> Texts | None:
    return None if is_own_catalog(job.settings) else recipe_texts(job)


def build_all(job: Job) -> None:
    with job.engine("builds") as worker:
        found = questions.all_builds(worker, frozen_analyses(job), catalog_for_engine(job), job.load(RECIPES))
    job.save(BUILDS, found)
