"""The fit report: which patches would fit which recipes."""

from collections.abc import Mapping, Sequence

from frameport_eval.builds.tasks import BUILDS
from frameport_eval.engine.client import Worker
from frameport_eval.engine.rules import ask
from frameport_eval.inputs.catalog import names_by_package
from frameport_eval.schema.records import Analysis, Rules
from frameport_eval.score.tasks import REASONS, SCORE_INPUTS, SOMETHING_TO_SCORE, SUGGESTIONS, score_inputs
from frameport_eval.tasks import artifacts as a
from frameport_eval.tasks.analyses import ANALYSES, frozen_analyses
from frameport_eval.tasks.artifacts import Artifact
from frameport_eval.tasks.checkout import ENGINE
from frameport_eval.tasks.declare import TaskDict, action, uses
from frameport_eval.tasks.job import Job
from frameport_eval.tasks.recipes import RECIPE_TEXTS, recipe_texts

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
            a.RECIPES,
            a.REGISTRY,
            SUGGESTIONS,
            REASONS,
            targets=[PROPOSALS],
            after=["_crosscheck", *SOMETHING_TO_SCORE],
        ),
    }


def task_fit_warnings() -> TaskDict:
    """ask the engine about each candidate"""
    return {
        "basename": "_fit-warnings",
        "actions": [action(ask_warnings)],
        **uses(
            PROPOSALS,
            ANALYSES,
            ENGINE,
            targets=[WARNINGS],
        ),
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
            a.REQUIRES,
            a.RECIPE_FILES,
            RECIPE_TEXTS,
            "example",
            targets=[FIT, FIT_MARKDOWN],
        ),
    }


def propose(job: Job) -> None:
    from .candidates import proposals

    rules = Rules(registry=job.load(a.REGISTRY), suggestions=job.load(SUGGESTIONS))
    job.save(PROPOSALS, proposals(job.load(a.RECIPES), rules, job.load(REASONS)))


def ask_warnings(job: Job) -> None:
    with job.engine() as worker:
        warnings = _engine_warnings(worker, job.load(PROPOSALS), frozen_analyses(job))
    job.save(WARNINGS, warnings)


def write_report(job: Job) -> None:
    from frameport_eval.render import markdown

    from . import edits, screen
    from .candidates import FitAnswers, RecipeFiles, fit_report

    names = names_by_package(job.load(a.RECIPE_FILES))
    texts = recipe_texts(job)

    def edits_to_add(package: str, additions: Mapping[str, Sequence[str]]) -> list[RecipeEdit]:
        return edits.edits_to_add(texts[names[package]].encode("latin-1"), additions)

    answers = FitAnswers(job.load(REASONS), job.load(WARNINGS), job.load(BUILDS), job.load(a.REQUIRES))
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
