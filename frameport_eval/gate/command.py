"""`check`: the gate."""

import os
from collections.abc import Iterator
from functools import partial

from frameport_eval.core.errors import EvalError, Problem, error
from frameport_eval.core.graph.commands import SCORING, Command, on_screen
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.facts import GIT_STATE, REPOSITORY
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.needs import needs
from frameport_eval.core.graph.session import Session
from frameport_eval.core.output.printing import Result
from frameport_eval.gate.baseline import version_1
from frameport_eval.gate.baseline.tasks import STORED_BASELINE, record_today
from frameport_eval.gate.baseline.verdict import check_baseline
from frameport_eval.gate.rules.harms import type_of
from frameport_eval.gate.sides.later_tasks import later_side
from frameport_eval.gate.sides.references import AGAINST, BASELINE, Reference
from frameport_eval.score.tasks import SOMETHING_TO_SCORE

from . import findings, screen, verdict
from .model import Judgement
from .tasks import comparing, make_case, named_limit, undated


def _reference() -> Reference:
    settings = Session.current.settings
    return AGAINST if settings.against or settings.head else BASELINE


def task_check() -> TaskDict:
    """fail if anything is worse than at a revision, before a push, or than in the baseline"""
    reference = _reference()
    baseline = [STORED_BASELINE] if reference is BASELINE else []
    lint = [] if Session.current.settings.head else ["_lint"]  # a commit's side brings its own
    settings = ("baseline", "verbose", "given", "head", "push", "pushed")
    return {"actions": [action(check)], **uses(reference.verdict, *baseline, *settings, after=lint, always=True)}


def check(job: Job) -> Result:
    if "push" in job.settings.given and not job.settings.pushed and job.settings.push:
        raise error("usage", "push is only for a hook", "run frameport-eval check --push, not under doit or watch")
    reference = _reference()
    if reference is BASELINE:
        _require_baseline(job)
    judgement = job.load(reference.verdict)
    found = judgement["check"]
    limit = named_limit(job)
    warnings = len({problem for problem in job.earlier_problems if problem.level == "warning"})
    passed = verdict.passes(found) and not warnings
    data = {"passed": passed, "against": judgement["against"], "lint_warnings": warnings, **found}
    is_commit = bool(job.settings.head)
    blocks = list(screen.checked(found, judgement["against"], warnings, limit, job.settings.pushed, is_commit))
    if found["trailer"] and not is_commit and _is_commit_hook():
        blocks.append(screen.before_the_message())
    blocks += undated(judgement)
    figures = {"check": "passed" if passed else "failed", "findings": sum(not f["allowed"] for f in found["worse"])}
    result = on_screen(blocks, data, int(not passed))
    return result._replace(annotations=list(_annotations(judgement, limit)), figures=figures)


def _is_commit_hook() -> bool:
    """git tells the hooks of a commit who its author is."""
    return "GIT_AUTHOR_DATE" in os.environ


def _require_baseline(job: Job) -> None:
    stored = job.load(STORED_BASELINE)
    path = job.settings.baseline
    if stored["problems"]:
        raise EvalError(*(Problem(*fields) for fields in stored["problems"]))
    if not stored["baseline"]:
        hint = "run accept and commit the file, or check against a revision with against=REV (--against REV)"
        raise error("no-baseline", "there is no baseline to check against", hint, path)


def _annotations(judgement: Judgement, limit: int) -> Iterator[Problem]:
    """What a recipe edit did is shown on that recipe."""
    found = judgement["check"]
    is_baseline = bool(found["baseline_version"])
    otherwise = "if that is meant, " + (
        "run accept" if is_baseline else f"commit it with the trailer {found['trailer']}"
    )
    for finding in (finding for finding in found["worse"] if not finding["allowed"]):
        hint = findings.advice(finding, is_baseline)
        if not hint:
            hint = "fix the code or the recipe" if type_of(finding).excuse == "nothing" else otherwise
        files = []
        if finding["cause"] in ("recipe", "release"):
            files = [judgement["files"][package] for package in finding["packages"] if package in judgement["files"]]
        for file in files or [""]:
            yield Problem("error", "finding", findings.sentence(finding, limit, is_baseline), hint, file)
    yield from (
        Problem("error", "below-floor", screen.shortfall(floor), otherwise)
        for floor in found["floors"]
        if not floor["passed"]
    )


_OPTIONS = (*SCORING, "baseline", "against", "head", "push", "remote", "url", "allow", "split", "verbose")


def task_checks() -> Iterator[TaskDict]:
    for reference in (AGAINST, BASELINE):
        yield {
            "basename": f"_check:{reference.name}",
            "doc": "find what is worse",
            "actions": [action(partial(judge, reference))],
            **uses(
                comparing(reference),
                needs(STORED_BASELINE) if reference is BASELINE else needs(),
                REPOSITORY,
                "catalog",
                "split",
                targets=[reference.verdict],
                after=SOMETHING_TO_SCORE if reference is BASELINE else (),
            ),
        }


def judge(reference: Reference, job: Job) -> None:
    case, allowed = make_case(job, reference)
    comparison = case.comparison
    split = job.settings.split
    baseline = job.load(STORED_BASELINE)["baseline"] if reference is BASELINE else None
    if not baseline:  # with no baseline to read, that leaves the crashes, for `accept` to list
        found = verdict.check(case, allowed, split)
    elif baseline["version"] == 1:
        found = version_1.check(baseline, comparison, allowed, split)
    else:
        found = check_baseline(case, allowed, split, baseline, record_today(job))
    recipes = later_side(reference)(job).catalog()
    folder = os.path.join(job.fact(REPOSITORY).top, recipes["folder"]) if recipes["folder"] else job.settings.catalog
    edited = (package for package in comparison.replay["edited"] if package in recipes["names"])
    undated = bool(comparison.now) and not all(comparison.new.calendar["dates"].values())
    judgement = Judgement(
        check=found,
        against=comparison.earlier["commit"],
        files={package: os.path.normpath(os.path.join(folder, recipes["names"][package])) for package in edited},
        dates_missing=undated and not job.fact(GIT_STATE).is_whole,
    )
    job.save(reference.verdict, judgement)


COMMAND = Command("check", task_check, _OPTIONS)
