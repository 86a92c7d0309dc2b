"""`check`: the gate."""

import os
import sys
from collections.abc import Iterator

from ..inputs.catalog import names_by_package
from ..render.blocks import Block
from ..render.output import Result
from ..schema.changes import Check
from ..schema.errors import EvalError, Problem, error
from ..tasks import artifacts as a
from ..tasks import facts
from ..tasks.declare import TaskDict, action, uses
from ..tasks.facts import GIT_STATE
from ..tasks.job import Job
from ..tasks.needs import Need
from ..tasks.references import AGAINST, BASELINE, Reference
from ..tasks.session import Session
from .common import SCORING, SPLIT_GAMES, Command, on_screen, unnamed_games

NAMED = 10  # games for each finding, unless verbose


def task_check() -> TaskDict:
    """fail if anything is worse than in the baseline, or than at a revision"""
    against = Session.current.settings.against
    verdict: list[Need] = [AGAINST.verdict, facts.AGAINST] if against else [BASELINE.verdict, a.BASELINE]
    return {
        "actions": [action(check)],
        **uses(
            *verdict,
            SPLIT_GAMES,
            a.CALENDAR,
            a.RECIPE_FILES,
            "against",
            "baseline",
            "catalog",
            "verbose",
            GIT_STATE,
            after=["_lint"],
            always=True,
        ),
    }


def undated(job: Job) -> list[Block]:
    """In CI's usual shallow clone the dated score is harsher, and that must not read as the rules' fault."""
    from ..render import gate

    return [] if job.fact(GIT_STATE).is_whole or all(job.load(a.CALENDAR)["dates"].values()) else [gate.undated()]


def verdict_for_screen(job: Job, reference: Reference) -> tuple[Check, int]:
    """The verdict without the holdout's names, and how many games a finding may name."""
    from ..scoring import worse

    found = job.load(reference.verdict)
    named = worse.without(found["worse"], unnamed_games(job) - set(found["moved_to_holdout"]))
    return {**found, "worse": named}, sys.maxsize if job.settings.verbose else NAMED


def check(job: Job) -> Result:
    from ..render import gate as text
    from ..scoring import gate

    against = job.fact(facts.AGAINST) if job.settings.against else None
    if not against:
        _require_baseline(job)
    found, limit = verdict_for_screen(job, AGAINST if against else BASELINE)
    warnings = len({problem for problem in job.earlier_problems if problem.level == "warning"})
    passed = gate.passes(found) and not warnings
    data = {"passed": passed, "against": against, "lint_warnings": warnings, **found}
    result = on_screen([*text.checked(found, against, warnings, limit), *undated(job)], data, int(not passed))
    figures = {"check": "passed" if passed else "failed", "findings": sum(not f["allowed"] for f in found["worse"])}
    return result._replace(annotations=list(_annotations(job, found, limit)), figures=figures)


def _require_baseline(job: Job) -> None:
    stored, path = job.load(a.BASELINE), job.settings.baseline
    if stored["problems"]:
        raise EvalError(*(Problem("error", cause, hint, str(path), line) for cause, hint, line in stored["problems"]))
    if not stored["baseline"]:
        hint = "run accept and commit the file, or check against a revision with against=REV (--against REV)"
        raise error("there is no baseline to check against", hint, path)


def _annotations(job: Job, found: Check, limit: int) -> Iterator[Problem]:
    """What a recipe edit did is shown on that recipe."""
    from ..render import findings, gate
    from ..scoring.worse import NEVER_ALLOWED

    files = names_by_package(job.load(a.RECIPE_FILES))
    otherwise = "if that is meant, " + ("use the setting allow" if job.settings.against else "run accept")
    for finding in (finding for finding in found["worse"] if not finding["allowed"]):
        dated = findings.date_hint([finding])
        if dated:
            hint = findings.DATE_IT
        else:
            hint = "fix the code or the recipe" if finding["kind"] in NEVER_ALLOWED else otherwise
        edited = [files[package] for package in finding["packages"] if dated and package in files]
        for file in [os.path.join(job.settings.catalog, name) for name in edited] or [""]:
            yield Problem("error", findings.sentence(finding, limit, not job.settings.against), hint, file)
    yield from (Problem("error", gate.shortfall(floor), otherwise) for floor in found["floors"] if not floor["passed"])


COMMAND = Command("check", task_check, (*SCORING, "baseline", "against", "allow", "split", "verbose"))
