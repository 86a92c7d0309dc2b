"""`check`: the gate."""

import os
import sys
from collections.abc import Iterator

from frameport_eval.render.blocks import Block
from frameport_eval.render.output import Result
from frameport_eval.schema.errors import EvalError, Problem, error
from frameport_eval.tasks import artifacts as a
from frameport_eval.tasks.declare import TaskDict, action, uses
from frameport_eval.tasks.job import Job
from frameport_eval.tasks.references import AGAINST, BASELINE, Judgement, Reference
from frameport_eval.tasks.session import Session

from .common import SCORING, Command, on_screen

NAMED = 10  # games for each finding, unless verbose


def _reference() -> Reference:
    settings = Session.current.settings
    return AGAINST if settings.against or settings.head else BASELINE


def task_check() -> TaskDict:
    """fail if anything is worse than at a revision, before a push, or than in the baseline"""
    reference = _reference()
    baseline = [a.BASELINE] if reference is BASELINE else []
    lint = [] if Session.current.settings.head else ["_lint"]  # a commit's side brings its own
    settings = ("baseline", "verbose", "given", "head", "push", "pushed")
    return {
        "actions": [action(check)],
        **uses(reference.verdict, *baseline, *settings, after=lint, always=True),
    }


def undated(judgement: Judgement) -> list[Block]:
    """In CI's usual shallow clone the dated score is harsher, and that must not read as the rules' fault."""
    from frameport_eval.render import gate

    return [gate.undated()] if judgement["dates_missing"] else []


def named_limit(job: Job) -> int:
    return sys.maxsize if job.settings.verbose else NAMED


def check(job: Job) -> Result:
    from frameport_eval.render import gate as text
    from frameport_eval.scoring import gate

    if "push" in job.settings.given and not job.settings.pushed and job.settings.push:
        raise error("usage", "push is only for a hook", "run frameport-eval check --push, not under doit or watch")
    reference = _reference()
    if reference is BASELINE:
        _require_baseline(job)
    judgement = job.load(reference.verdict)
    found = judgement["check"]
    limit = named_limit(job)
    warnings = len({problem for problem in job.earlier_problems if problem.level == "warning"})
    passed = gate.passes(found) and not warnings
    data = {"passed": passed, "against": judgement["against"], "lint_warnings": warnings, **found}
    is_commit = bool(job.settings.head)
    blocks = list(text.checked(found, judgement["against"], warnings, limit, job.settings.pushed, is_commit))
    if found["trailer"] and not is_commit and _is_commit_hook():
        blocks.append(text.before_the_message())
    blocks += undated(judgement)
    figures = {"check": "passed" if passed else "failed", "findings": sum(not f["allowed"] for f in found["worse"])}
    result = on_screen(blocks, data, int(not passed))
    return result._replace(annotations=list(_annotations(judgement, limit)), figures=figures)


def _is_commit_hook() -> bool:
    """git tells the hooks of a commit who its author is."""
    return "GIT_AUTHOR_DATE" in os.environ


def _require_baseline(job: Job) -> None:
    stored = job.load(a.BASELINE)
    path = job.settings.baseline
    if stored["problems"]:
        raise EvalError(*(Problem(*fields) for fields in stored["problems"]))
    if not stored["baseline"]:
        hint = "run accept and commit the file, or check against a revision with against=REV (--against REV)"
        raise error("no-baseline", "there is no baseline to check against", hint, path)


def _annotations(judgement: Judgement, limit: int) -> Iterator[Problem]:
    """What a recipe edit did is shown on that recipe."""
    from frameport_eval.render import findings, gate
    from frameport_eval.scoring.harms import type_of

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
        Problem("error", "below-floor", gate.shortfall(floor), otherwise)
        for floor in found["floors"]
        if not floor["passed"]
    )


_OPTIONS = (*SCORING, "baseline", "against", "head", "push", "remote", "url", "allow", "split", "verbose")
COMMAND = Command("check", task_check, _OPTIONS)
