"""The side that is judged: the work tree's, or a commit's in its place."""

from collections.abc import Iterator
from contextlib import contextmanager

from frameport_eval.core.errors import EvalError, Problem, error, has_errors
from frameport_eval.core.git import repository
from frameport_eval.core.git.checkouts import UnavailableError
from frameport_eval.core.graph.common_inputs import CHECKOUT, GIT_STATE
from frameport_eval.core.graph.declare import (
    ComputedInput,
    Job,
    Session,
    Settings,
    TaskSpec,
    needs,
    task,
)
from frameport_eval.core.graph.past import COMMITS
from frameport_eval.core.records import Commit
from frameport_eval.core.wording import count
from frameport_eval.reach.model import ARTIFACTS
from frameport_eval.score.dates.tasks import (
    CALENDAR,
    COMMIT_DATES,
    INTRO_DATES,
    commit_dates,
    work_tree_dates,
)
from frameport_eval.score.model import Calendar

from .model import Side
from .side import engine_problems, input_problems, make_side, missing_side, side_problems
from .sources import WORK_TREE, CommitSource, Source, WorkTreeSource
from .spans import Folder

COMMIT_SIDE = needs(COMMIT_DATES)  # what a later side needs if it is a commit
BEFORE_WORK_TREE_SIDE = ("_whole-checkout", "_crosscheck")  # for a task's `after`


def _absent_files(session: Session) -> list[str]:
    """List the source files and recipes that a sparse checkout leaves out."""
    folders = (session.settings.checkout / "src", session.settings.catalog)
    return repository.left_out(session.computed(GIT_STATE), folders)


def _absent_artifacts(session: Session) -> list[str]:
    """List the files of `artifacts/` that a sparse checkout leaves out."""
    state = session.computed(GIT_STATE)
    paths = repository.left_out(state, [session.settings.checkout / ARTIFACTS])
    return [path.removeprefix(state.prefix) for path in paths]


_ABSENT_FILES = ComputedInput("the sparse checkout", _absent_files)
_ABSENT_ARTIFACTS = ComputedInput("the sparse checkout's artifacts", _absent_artifacts)
WORK_TREE_SIDE = needs(WORK_TREE, CALENDAR, INTRO_DATES, _ABSENT_ARTIFACTS)


def task_whole_checkout(settings: Settings) -> TaskSpec:
    """check that a sparse checkout leaves out nothing to compare"""
    return task(
        "_whole-checkout", _require_whole_checkout, CHECKOUT, _ABSENT_FILES, despite_errors=True
    )


def _require_whole_checkout(job: Job) -> None:
    if missing := job.get(_ABSENT_FILES):
        files = count(len(missing), "file")
        cause = f"the checkout is sparse, and leaves out {files} to compare, such as {missing[0]}"
        hint = "run git sparse-checkout add with its folder, or judge a commit with --head"
        raise error("git", cause, hint)


@contextmanager
def later_source(job: Job, head: Commit | None) -> Iterator[Source]:
    """Open the commit `head`, or the work tree if there is none."""
    if not head:
        yield WorkTreeSource(job)
        return
    with job.get(COMMITS).at(head["commit"], Folder.LATER) as past:
        yield CommitSource(job, past, is_earlier=False)


def later_side(job: Job, source: Source, head: Commit | None, with_lint: bool) -> Side:
    """Make the later side, without its dates, and add its problems to the job's.

    A commit is always linted, since no other task has looked at its files.
    """
    if head:
        return _commit_side(job, source, head)
    side = make_side(job, source)
    side.absent_artifacts = job.get(_ABSENT_ARTIFACTS)
    job.problems += side.warnings
    if with_lint:
        job.problems += engine_problems(source)
    return side


def _commit_side(job: Job, source: Source, head: Commit) -> Side:
    """Make and lint the side of a judged commit. Raise if its files have errors."""
    try:
        _raise_if_errors(input_problems(source))
        side = make_side(job, source)
        problems = side_problems(source, head)
    except UnavailableError as failure:
        return missing_side(job, head, failure)
    _raise_if_errors(problems)
    job.problems += (*problems, *side.warnings)
    side.commit = head
    return side


def add_dates(job: Job, side: Side) -> None:
    """Give the later side the intro dates of its patches.

    `calendar` gets those of the patches that it has. `dates` also keeps those of deleted patches,
    which the earlier side may need.
    """
    if not side.commit:
        side.calendar = job.load(CALENDAR)
        side.dates = work_tree_dates(job)
        return
    patches = sorted(side.registry) if side.analyses.games else []  # only scores need dates
    side.dates = commit_dates(job, side.commit["commit"], patches)
    side.calendar = Calendar(dates={patch: side.dates[patch] for patch in patches}, uncommitted=[])


def _raise_if_errors(problems: list[Problem]) -> None:
    """If any problem is an error, raise them all as faults of the commit."""
    if has_errors(problems):
        raise EvalError(*(problem._replace(in_checkout=True) for problem in problems))
