"""`check`: the gate."""

import os
from collections import Counter
from collections.abc import Iterable
from typing import TypedDict

from frameport_eval.core.errors import Problem, error, with_consequences
from frameport_eval.core.graph.commands import SCORING, Command, on_screen
from frameport_eval.core.graph.declare import Artifact, Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.past import COMMITS
from frameport_eval.core.graph.services import EARLIER_PROBLEMS
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Result
from frameport_eval.score.tasks import SOMETHING_TO_SCORE

from . import judging
from .baseline.judging import WITH_BASELINE, check_with_baseline
from .baseline.model import NO_BASELINE, BaselineResult
from .baseline.screen import advice_to_accept, floor_lines, missed_floors
from .baseline.tasks import usable_baseline
from .model import Verdict
from .push.unpushed import UNPUSHED_SPAN
from .screen import CheckScreen
from .sides.later import BEFORE_WORK_TREE_SIDE
from .sides.side import side_problems
from .sides.sources import CommitSource, commit_inputs
from .sides.spans import AGAINST_SPAN, Folder
from .verdict.case import Case
from .verdict.findings import FindingType, without_line_numbers


class Checked(TypedDict):
    """What the cached task hands to the command."""

    verdict: Verdict
    baseline: BaselineResult


CHECKED = Artifact[Checked]("check.json")

_IN_COMMIT_HOOK = (
    "A commit hook cannot see the message, so commit with --no-verify. "
    "check --push reads the trailer."
)


def task_verdict(settings: Settings) -> TaskSpec:
    """find what is worse"""
    inputs = judging.judging_inputs(settings, is_commit=bool(settings.head))
    first = [] if settings.head else [*BEFORE_WORK_TREE_SIDE]
    if settings.against or settings.head:
        work = _judge_revision
        inputs = needs(inputs, AGAINST_SPAN)
    elif os.path.lexists(settings.baseline) or "baseline" in settings.chosen:
        work = _judge_with_baseline
        inputs = needs(inputs, WITH_BASELINE)
        first += SOMETHING_TO_SCORE
    else:
        work = _judge_as_a_push
        inputs = needs(inputs, UNPUSHED_SPAN, settings.baseline)
    return task("_check", work, inputs, targets=[CHECKED], after=first)


def _judge_revision(job: Job) -> None:
    span = job.get(AGAINST_SPAN)
    case = judging.make_case(job, span, with_lint=True)
    job.save(CHECKED, Checked(verdict=judging.verdict(job, span, case), baseline=NO_BASELINE))


def _judge_as_a_push(job: Job) -> None:
    span = job.get(UNPUSHED_SPAN)
    case = judging.make_case(job, span, with_lint=True)
    _require_catalog_in_git(job, case)
    job.save(CHECKED, Checked(verdict=judging.verdict(job, span, case), baseline=NO_BASELINE))


def _judge_with_baseline(job: Job) -> None:
    judged = check_with_baseline(job, usable_baseline(job), with_lint=True)
    _require_catalog_in_git(job, judged.case)
    job.save(CHECKED, Checked(verdict=judged.verdict, baseline=judged.result))


def _require_catalog_in_git(job: Job, case: Case) -> None:
    earlier = case.comparison.earlier
    if not earlier.is_empty and not earlier.has_own_catalog:
        cause = "git does not hold the catalog, so its edits cannot be checked"
        hint = "commit it, or check only the code with --against REV (against=REV)"
        raise error("git", cause, hint, job.settings.catalog)


def task_check(settings: Settings) -> TaskSpec:
    """fail if players are worse off than before a push, at a revision, or in the baseline"""
    names = ("verbose", "given", "head", "push", "ci", "pushed", "assumed")
    inputs = needs(CHECKED, commit_inputs(settings), EARLIER_PROBLEMS, *names)
    return task("check", show_check, inputs, always=True)


def show_check(job: Job) -> Result:
    """Return the screen, the JSON and the exit code of `check`."""
    settings = job.settings
    _refuse_push_and_ci(settings)
    checked = job.load(CHECKED)
    baseline = checked["baseline"]
    screen = _make_screen(job, checked)

    lines = [*screen.lines(), *advice_to_accept(screen, baseline)]
    if settings.assumed:
        judged = f"{settings.head[:8]}, the tip here, was judged as if it were pushed"
        text = f"git's lines did not arrive, so {judged} to {settings.pushed}."
        lines.insert(1, Line(text, wrap=False))
    is_commit_hook = "GIT_AUTHOR_DATE" in os.environ  # git sets it for the hooks of a commit
    if is_commit_hook and screen.trailer and not settings.head:
        lines.append(Line(_IN_COMMIT_HOOK))

    data = {
        "passed": screen.passed,
        "against": screen.verdict["against"],
        "lint_warnings": screen.new_warnings,
        "old_lint_warnings": screen.old_warnings,
        **baseline,
        **screen.check,
        "trailer": screen.trailer,
    }
    if settings.pushed:
        data |= {"branch": settings.pushed, "assumed": settings.assumed}
    annotations = list(screen.annotations())
    for text in screen.other_failures:
        annotations.append(Problem("error", "below-floor", text, "if it is meant, run accept"))
    figures = {"check": "passed" if screen.passed else "failed", "findings": len(screen.failing)}
    result = on_screen(lines, data, code=0 if screen.passed else 1)
    return result._replace(annotations=annotations, figures=figures)


def _refuse_push_and_ci(settings: Settings) -> None:
    """Raise if `push` or `ci` is given anywhere but to the console script, which resolves them."""
    if settings.pushed:
        return
    for name, place in (("push", "a hook"), ("ci", "a job of CI")):
        if name in settings.given and getattr(settings, name):
            hint = f"run frameport-eval check --{name}, not under doit or watch"
            raise error("usage", f"{name} is only for {place}", hint)


def _make_screen(job: Job, checked: Checked) -> CheckScreen:
    settings = job.settings
    verdict = checked["verdict"]
    baseline = checked["baseline"]
    warnings = {problem for problem in job.get(EARLIER_PROBLEMS) if problem.level == "warning"}
    old_warnings = _count_old_warnings(job, warnings, verdict)
    return CheckScreen(
        verdict,
        verbose=settings.verbose,
        new_warnings=len(warnings) - old_warnings,
        old_warnings=old_warnings,
        other_failures=missed_floors(baseline),
        remarks=list(floor_lines(baseline, has_commit=bool(verdict["against"]))),
        is_commit=bool(settings.head),
        branch=settings.pushed,
        is_hook=bool(settings.pushed) and not settings.ci,
    )


def _count_old_warnings(job: Job, warnings: set[Problem], verdict: Verdict) -> int:
    """Count the warnings that the earlier side has too, for the same file and the same cause."""
    commit = verdict["against"]
    types = [finding["type"] for finding in verdict["check"]["worse"]]
    if not warnings or not commit or FindingType.NOT_COMPARABLE in types:
        return 0
    with job.get(COMMITS).at(commit["commit"], Folder.EARLIER) as past:
        earlier = with_consequences(side_problems(CommitSource(job, past), commit))
    earlier += [Problem(*fields) for fields in verdict["old_warnings"]]
    in_both = _tally_warnings(warnings) & _tally_warnings(set(earlier))
    return in_both.total()


def _tally_warnings(problems: Iterable[Problem]) -> Counter[tuple[str, str]]:
    """Count the warnings by their file's name and their cause."""
    tally: Counter[tuple[str, str]] = Counter()
    for problem in problems:
        if problem.level == "warning":
            tally[os.path.basename(problem.file), without_line_numbers(problem.cause)] += 1
    return tally


_SIDES = ("baseline", "against", "head", "push", "ci", "remote", "url")
COMMAND = Command("check", task_check, (*SCORING, *_SIDES, "allow", "split", "verbose"))
