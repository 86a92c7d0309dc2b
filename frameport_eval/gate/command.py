"""`check`: the gate."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from frameport_eval.core.errors import Problem, error, with_consequences
from frameport_eval.core.graph.commands import SCORING, Command, on_screen
from frameport_eval.core.graph.declare import Job, Session, TaskDict, needs, task
from frameport_eval.core.graph.facts import GIT_STATE, REPOSITORY
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Result
from frameport_eval.gate.baseline.screen import BaselineScreen
from frameport_eval.gate.baseline.tasks import RECORD, STORED_BASELINE, check_stored, require_baseline
from frameport_eval.gate.rules.harms import fault
from frameport_eval.gate.sides.recipe_texts import recipe_path
from frameport_eval.gate.sides.references import AGAINST, BASELINE, Reference
from frameport_eval.gate.sides.tasks import commit_inputs, earlier_problems
from frameport_eval.score.tasks import SOMETHING_TO_SCORE

from . import verdict
from .model import Judgement
from .screen import CheckScreen
from .tasks import comparing, make_case

_IN_COMMIT_HOOK = "A commit hook cannot see the message, so commit with --no-verify. check --push reads the trailer."


def _reference() -> Reference:
    settings = Session.current.settings
    return AGAINST if settings.against or settings.head else BASELINE


def task_check() -> TaskDict:
    """fail if anything is worse than at a revision, before a push, or than in the baseline"""
    reference = _reference()
    earlier = needs(STORED_BASELINE) if reference is BASELINE else needs(reference.side, commit_inputs())
    lint = [] if Session.current.settings.head else ["_lint"]  # a commit's side brings its own
    settings = ("baseline", "verbose", "given", "head", "push", "ci", "pushed", "assumed")
    return task("check", check, reference.verdict, earlier, *settings, after=lint, always=True)


def check(job: Job) -> Result:
    for name in ("push", "ci"):
        if name in job.settings.given and getattr(job.settings, name) and not job.settings.pushed:
            hint = f"run frameport-eval check --{name}, not under doit or watch"
            raise error("usage", f"{name} is only for {'a hook' if name == 'push' else 'a job of CI'}", hint)
    reference = _reference()
    if reference is BASELINE:
        require_baseline(job)
    judgement = job.load(reference.verdict)
    found = judgement["check"]
    screen = (BaselineScreen if reference is BASELINE else CheckScreen)(judgement, job.settings.verbose)
    every_warning = {problem for problem in job.earlier_problems if problem.level == "warning"}
    old = _old_warnings(job, every_warning) if every_warning and reference is AGAINST else 0
    warnings = len(every_warning) - old
    passed = verdict.passes(found) and not warnings
    counts = {"lint_warnings": warnings, "old_lint_warnings": old}
    data = {"passed": passed, "against": judgement["against"], **counts, **found}
    is_commit = bool(job.settings.head)
    lines = list(screen.lines(warnings, old, job.settings.pushed, is_commit, job.settings.ci))
    if job.settings.pushed:
        data |= {"branch": job.settings.pushed, "assumed": job.settings.assumed}
    if job.settings.assumed:
        judged = f"{job.settings.head[:8]}, the tip here, was judged as if it were pushed to {job.settings.pushed}"
        lines.insert(1, Line(f"git's lines did not arrive, so {judged}.", wrap=False))
    if found["trailer"] and not is_commit and "GIT_AUTHOR_DATE" in os.environ:  # git sets that for a commit's hooks
        lines.append(Line(_IN_COMMIT_HOOK))
    figures = {"check": "passed" if passed else "failed", "findings": len(screen.failing)}
    result = on_screen(lines + screen.missing_dates(), data, int(not passed))
    return result._replace(annotations=list(screen.annotations()), figures=figures)


def _old_warnings(job: Job, warnings: Iterable[Problem]) -> int:
    """Count the warnings that the earlier side has too, for the same file and the same cause."""

    def causes(problems: Iterable[Problem]) -> Counter[tuple[str, str]]:
        return Counter((os.path.basename(one.file), fault(one.cause)) for one in problems if one.level == "warning")

    earlier = with_consequences(earlier_problems(job, job.load(AGAINST.side)))
    return (causes(warnings) & causes(set(earlier))).total()


_SIDES = ("baseline", "against", "head", "push", "ci", "remote", "url")
_OPTIONS = (*SCORING, *_SIDES, "allow", "require_trailer", "split", "verbose")


def task_checks() -> Iterator[TaskDict]:
    """find what is worse"""
    inputs = needs(comparing(AGAINST), REPOSITORY, "catalog", "split")
    yield task("_check:against", partial(judge, AGAINST), inputs, targets=[AGAINST.verdict])
    inputs = needs(comparing(BASELINE), STORED_BASELINE, RECORD, REPOSITORY, "catalog", "split")
    work = partial(judge, BASELINE)
    yield task("_check:baseline", work, inputs, targets=[BASELINE.verdict], after=SOMETHING_TO_SCORE)


def judge(reference: Reference, job: Job) -> None:
    case, allowed = make_case(job, reference)
    comparison = case.comparison
    is_baseline = reference is BASELINE
    found = check_stored(job, case, allowed) if is_baseline else verdict.check(case, allowed, job.settings.split)
    recipes = comparison.later["catalog"]
    assert recipes
    top = job.fact(REPOSITORY).top
    edited = (package for package in comparison.replay["edited"] if package in recipes["names"])
    undated = bool(comparison.now) and not all(comparison.new.calendar["dates"].values())
    judgement = Judgement(
        check=found,
        against=comparison.earlier["commit"],
        files={package: recipe_path(recipes, package, top, job.settings.catalog) for package in edited},
        dates_missing=undated and not job.fact(GIT_STATE).is_whole,
    )
    job.save(reference.verdict, judgement)


COMMAND = Command("check", task_check, _OPTIONS)
