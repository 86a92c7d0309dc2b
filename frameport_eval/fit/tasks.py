"""The fit report: which patches would fit which recipes."""

from collections.abc import Mapping, Sequence

from frameport_eval.builds.tasks import BUILDS
from frameport_eval.core.engine.client import Worker
from frameport_eval.core.engine.rules import ask
from frameport_eval.core.graph.artifacts import Artifact
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.facts import ENGINE
from frameport_eval.core.graph.job import Job
from frameport_eval.core.inputs.catalog import names_by_package
from frameport_eval.core.output import markdown
from frameport_eval.core.records import Analysis, Rules
from frameport_eval.core.stages.analysis_tasks import ANALYSES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import (
    RECIPE_FILES,
    RECIPE_TEXTS,
    RECIPES,
    REGISTRY,
    REQUIRES,
    recipe_texts,
)
from frameport_eval.score.tasks import REASONS, SCORE_INPUTS, SOMETHING_TO_SCORE, SUGGESTIONS, score_inputs

from . import screen
from .candidates import FitAnswers, RecipeFiles, fit_report, proposals
from .model import FitReport, Proposal, RecipeEdit

PROPOSALS = Artifact[dict[str, Proposal]]("proposals.json")
WARNINGS = Artifact[dict[str, dict[str, list[str]]]]("warnings.json")
FIT = Artifact[FitReport]("reports/fit-report.json")
FIT_MARKDOWN = Artifact[bytes]("reports/fit-report.md")


def task_fit_candidates() -> TaskDict:
    """find the patches that would fit each recipe"""
    return {
        "basename": "_fit-candidates",
        "actions": [action(propose)],
        **uses(
            RECIPES, REGISTRY, SUGGESTIONS, REASONS, targets=[PROPOSALS], after=["_crosscheck", *SOMETHING_TO_SCORE]
        ),
    }


def task_fit_warnings() -> TaskDict:
    """ask the engine about each candidate"""
    return {
        "basename": "_fit-warnings",
        "actions": [action(ask_warnings)],
        **uses(PROPOSALS, ANALYSES, ENGINE, targets=[WARNINGS]),
    }


def task_write_fit_report() -> TaskDict:
    """write reports/fit-report.md and .json"""
    return {
        "basename": "_fit-report",
        "actions": [action(write_report)],
        **uses(
            SCORE_INPUTS,
            REASONS,
            PROPOSALS,
            WARNINGS,
            BUILDS,
            REQUIRES,
            RECIPE_FILES,
            RECIPE_TEXTS,
            "example",
            targets=[FIT, FIT_MARKDOWN],
        ),
    }


def propose(job: Job) -> None:
    rules = Rules(registry=job.load(REGISTRY), suggestions=job.load(SUGGESTIONS))
    job.save(PROPOSALS, proposals(job.load(RECIPES), rules, job.load(REASONS)))


def ask_warnings(job: Job) -> None:
    with job.engine() as worker:
        warnings = _engine_warnings(worker, job.load(PROPOSALS), frozen_analyses(job))
    job.save(WARNINGS, warnings)


def write_report(job: Job) -> None:

    from . import edits

    names = names_by_package(job.load(RECIPE_FILES))
    texts = recipe_texts(job)

    def edits_to_add(package: str, additions: Mapping[str, Sequence[str]]) -> list[RecipeEdit]:
        return edits.edits_to_add(texts[names[package]].encode("latin-1"), additions)

    answers = FitAnswers(job.load(REASONS), job.load(WARNINGS), job.load(BUILDS), job.load(REQUIRES))
    files = RecipeFiles(names, edits_to_add)
    report = fit_report(score_inputs(job), job.load(PROPOSALS), answers, files, job.settings.example)
    job.save(FIT, report)
    job.save(FIT_MARKDOWN, markdown.render(screen.document(report)).encode())


def _engine_warnings(
    worker: Worker, proposals: Mapping[str, Proposal], analyses: Mapping[str, Analysis]
) -> dict[str, dict[str, list[str]]]:
    """Package -> candidate -> the engine's warnings for the recipe with that patch added."""
    items = {package: {**proposal, "analysis": analyses[package]} for package, proposal in proposals.items()}
    return ask(worker, "rules.warnings", items)
