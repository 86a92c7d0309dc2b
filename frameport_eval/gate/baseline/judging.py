"""A plain `check` with a baseline: its commit, its floors and what it has accepted."""

from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.git import revisions
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.repository import State
from frameport_eval.core.graph.common_inputs import GIT_STATE
from frameport_eval.core.graph.declare import ComputedInput, Job, Session, needs
from frameport_eval.core.records import Commit
from frameport_eval.core.settings.project import SHIPPED_FOLDERS
from frameport_eval.gate import judging
from frameport_eval.gate.model import Verdict
from frameport_eval.gate.push.unpushed import UNPUSHED_SPAN
from frameport_eval.gate.sides.spans import Span, require_unshallow, span_from
from frameport_eval.gate.verdict.case import Case
from frameport_eval.score.split import moved_to_holdout

from .floors import check_floors
from .model import NO_BASELINE, Baseline, BaselineResult
from .record import accepted_findings, record
from .tasks import STORED_BASELINE


def _unpushed_span_if_in_git(session: Session) -> Span:
    """Return the span of a push. Outside git it is empty, since the floors can still be checked."""
    if session.computed(GIT_STATE).is_absent:
        return span_from(None, None, [])
    span: Span = session.computed(UNPUSHED_SPAN)
    return span


_PUSH_SPAN = ComputedInput(UNPUSHED_SPAN.name, _unpushed_span_if_in_git)
WITH_BASELINE = needs(STORED_BASELINE, _PUSH_SPAN, GIT_STATE, "baseline", "chosen")


class BaselineCheck(NamedTuple):
    """The work tree, judged with a baseline."""

    verdict: Verdict
    result: BaselineResult
    case: Case


def check_with_baseline(
    job: Job, baseline: Baseline | None, with_lint: bool = False
) -> BaselineCheck:
    """Judge the work tree from the baseline's commit. With no baseline, as a push would."""
    span = _span_to_judge(job, baseline)
    case = judging.make_case(job, span, with_lint)
    if not baseline:
        return BaselineCheck(judging.verdict(job, span, case), NO_BASELINE, case)

    case.allowed = case.allowed._replace(findings=accepted_findings(baseline, case))
    verdict = judging.verdict(job, span, case)
    today = record(case, _commit_to_record(job, baseline))
    verdict["check"]["moved_to_holdout"] = moved_to_holdout(baseline["splits"], today["splits"])
    result = BaselineResult(
        baseline_version=baseline["version"],
        floors=check_floors(baseline, case),
        differs=today != baseline,
    )
    return BaselineCheck(verdict, result, case)


def _span_to_judge(job: Job, baseline: Baseline | None) -> Span:
    """Return the span from the baseline's commit, or that of a push if there is no such commit."""
    span = job.get(_PUSH_SPAN)
    if not baseline or not span.tips:
        return span
    start = _baseline_commit(job, baseline)
    if start:
        return require_unshallow(
            job.settings.checkout, job.get(GIT_STATE), span._replace(start=start)
        )
    cause = "no commit of this branch holds the baseline, so only its floors are used"
    file = str(job.settings.baseline)
    job.problems.append(Problem("note", "no-baseline", cause, "run accept", file))
    return span


def new_baseline(job: Job, baseline: Baseline | None, judged: Case) -> Baseline:
    """Return what `accept` writes in place of a baseline. `judged` is the case of its `check`."""
    commit = _commit_to_record(job, baseline)
    earlier = judged.comparison.earlier.commit
    if not commit or (earlier and earlier["commit"] == commit):
        return record(judged, commit)
    # Only the findings since the new commit are recorded, so the work tree is judged from there.
    start = revisions.find_commit(job.settings.checkout, commit)
    span = job.get(_PUSH_SPAN)._replace(start=start)
    return record(judging.make_case(job, span), commit)


def _baseline_commit(job: Job, baseline: Baseline) -> Commit | None:
    """Return the commit that the file names if `HEAD` holds it, else the last that changed it."""
    state: State = job.get(GIT_STATE)
    git = Git(job.settings.checkout)
    path = job.settings.baseline
    if _is_held(job, baseline["commit"]):
        return revisions.find_commit(git.folder, baseline["commit"])
    last_change = None
    if path.is_relative_to(state.top):
        commits = git.commits("-1", state.head, "--", f":(literal){path}")
        last_change = commits[0] if commits else None
    # The first commit of a shallow clone only seems to have changed the file.
    is_cut_off = last_change and last_change["commit"] in state.boundary
    may_hide_commit = state.boundary and baseline["commit"]
    if is_cut_off or may_hide_commit:
        cause = "the clone is too shallow to hold the baseline's commit"
        raise error("git", cause, revisions.UNSHALLOW, path)
    return last_change


def _is_held(job: Job, commit: str) -> bool:
    """Whether `HEAD`, or a merge that is under way, holds a commit."""
    git = Git(job.settings.checkout)
    if not commit or not git.resolve(f"{commit}^{{commit}}"):
        return False
    return any(git.is_ancestor(commit, tip) for tip in job.get(_PUSH_SPAN).tips)


def _commit_to_record(job: Job, baseline: Baseline | None) -> str:
    """Return `HEAD`, or the baseline's own commit if nothing that is compared has changed since.

    Otherwise, committing the file would itself be a reason to write it again.
    """
    state: State = job.get(GIT_STATE)
    if not baseline or not state.head or not _is_held(job, baseline["commit"]):
        return state.head
    settings = job.settings
    inputs = [settings.checkout / folder for folder in SHIPPED_FOLDERS]
    inputs += [path for path in (settings.catalog, settings.snapshot, settings.file) if path]
    paths = [f":(literal){path}" for path in inputs if path.is_relative_to(state.top)]
    git = Git(Path(state.top))
    changed = git.run("diff-tree", "-r", baseline["commit"], state.head, "--", *paths)
    return state.head if changed else baseline["commit"]
