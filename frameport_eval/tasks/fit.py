"""The fit report: which patches would fit which recipes."""

from ..schema.records import Rules
from . import artifacts as a
from .analyses import ANALYSES, frozen_analyses
from .checkout import ENGINE
from .declare import TaskDict, action, uses
from .job import Job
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
            "example",
            targets=[a.FIT, a.FIT_MARKDOWN],
        ),
    }


def propose(job: Job) -> None:
    from ..scoring.fit import proposals

    rules = Rules(registry=job.load(a.REGISTRY), suggestions=job.load(a.SUGGESTIONS))
    job.save(a.PROPOSALS, proposals(job.load(a.RECIPES), rules, job.load(a.REASONS)))


def ask_warnings(job: Job) -> None:
    from ..engine import rules

    with job.engine() as worker:
        warnings = rules.warnings(worker, job.load(a.PROPOSALS), frozen_analyses(job))
    job.save(a.WARNINGS, warnings)


def write_report(job: Job) -> None:
    from ..render import fit, markdown
    from ..scoring.fit import fit_report

    proposals, warnings = job.load(a.PROPOSALS), job.load(a.WARNINGS)
    report = fit_report(score_inputs(job), job.load(a.REASONS), proposals, warnings, job.settings.example)
    job.save(a.FIT, report)
    job.save(a.FIT_MARKDOWN, markdown.render(fit.document(report)).encode())
