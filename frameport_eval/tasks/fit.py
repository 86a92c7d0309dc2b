"""The fit report: which patches would fit which recipes."""

from collections.abc import Mapping, Sequence

from frameport_eval.inputs.catalog import names_by_package
from frameport_eval.schema.records import Rules
from frameport_eval.schema.results import RecipeEdit

from . import artifacts as a
from .analyses import ANALYSES, frozen_analyses
from .checkout import ENGINE
from .declare import TaskDict, action, uses
from .job import Job
from .recipes import RECIPE_TEXTS, recipe_texts
from .scores import SCORE_INPUTS, SOMETHING_TO_SCORE, score_inputs


def task_fit_candidates() -> TaskDict:
    """find the patches that would fit each recipe"""
    return {
        "basename": "_fit-candidates",
        "actions": [action(propose)],
        **uses(
            a.RECIPES,
            a.REGISTRY,
            a.SUGGESTIONS,
            a.REASONS,
            targets=[a.PROPOSALS],
            after=["_crosscheck", *SOMETHING_TO_SCORE],
        ),
    }


def task_fit_warnings() -> TaskDict:
    """ask the engine about each candidate"""
    return {
        "basename": "_fit-warnings",
        "actions": [action(ask_warnings)],
        **uses(
            a.PROPOSALS,
            ANALYSES,
            ENGINE,
            targets=[a.WARNINGS],
        ),
    }


def task_write_fit_report() -> TaskDict:
    """write reports/fit-report.md and .json"""
    return {
        "basename": "_fit-report",
        "actions": [action(write_report)],
        **uses(
            SCORE_INPUTS,
            a.REASONS,
            a.PROPOSALS,
            a.WARNINGS,
            a.BUILDS,
            a.REQUIRES,
            a.RECIPE_FILES,
            RECIPE_TEXTS,
            "example",
            targets=[a.FIT, a.FIT_MARKDOWN],
        ),
    }


def propose(job: Job) -> None:
    from frameport_eval.scoring.fit import proposals

    rules = Rules(registry=job.load(a.REGISTRY), suggestions=job.load(a.SUGGESTIONS))
    job.save(a.PROPOSALS, proposals(job.load(a.RECIPES), rules, job.load(a.REASONS)))


def ask_warnings(job: Job) -> None:
    from frameport_eval.engine import rules

    with job.engine() as worker:
        warnings = rules.warnings(worker, job.load(a.PROPOSALS), frozen_analyses(job))
    job.save(a.WARNINGS, warnings)


def write_report(job: Job) -> None:
    from frameport_eval.inputs import recipe_edits
    from frameport_eval.render import fit, markdown
    from frameport_eval.scoring.fit import Answers, RecipeFiles, fit_report

    names = names_by_package(job.load(a.RECIPE_FILES))
    texts = recipe_texts(job)

    def edits_to_add(package: str, additions: Mapping[str, Sequence[str]]) -> list[RecipeEdit]:
        return recipe_edits.edits_to_add(texts[names[package]].encode("latin-1"), additions)

    answers = Answers(job.load(a.REASONS), job.load(a.WARNINGS), job.load(a.BUILDS), job.load(a.REQUIRES))
    files = RecipeFiles(names, edits_to_add)
    report = fit_report(score_inputs(job), job.load(a.PROPOSALS), answers, files, job.settings.example)
    job.save(a.FIT, report)
    job.save(a.FIT_MARKDOWN, markdown.render(fit.document(report)).encode())
