"""The side that is judged: the work tree's, or a commit's in its place."""

from frameport_eval.core.errors import EvalError, error, has_errors
from frameport_eval.core.git import repository
from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.declare import Fact, Job, Session, TaskDict, needs, task
from frameport_eval.core.graph.facts import CHECKOUT, GIT_STATE
from frameport_eval.core.graph.past_code import PastCode
from frameport_eval.core.records import Commit
from frameport_eval.core.wording import count
from frameport_eval.score.dates.tasks import CALENDAR, COMMIT_DATES, INTRO_DATES, commit_dates
from frameport_eval.score.model import Calendar

from .commits import commit_problems, commit_side, missing_side
from .model import Side
from .side import make_side
from .sources import COMMAND_LINE_SETTINGS, WORK_TREE, CommitSource, Source, WorkTreeSource

WORK_TREE_SIDE = needs(WORK_TREE, CALENDAR, INTRO_DATES)
JUDGED_SIDE = needs(COMMIT_DATES, "allow")
BEFORE_WORK_TREE_SIDE = ("_whole-checkout", "_crosscheck")  # for a task's `after`


def _left_out(session: Session) -> list[str]:
    settings = session.settings
    return repository.left_out(session.fact(GIT_STATE), (settings.checkout / "src", settings.catalog))


_LEFT_OUT = Fact("the sparse checkout", _left_out)


def task_whole_checkout() -> TaskDict:
    """check that a sparse checkout leaves out nothing to compare"""
    return task("_whole-checkout", _require_whole_checkout, CHECKOUT, _LEFT_OUT, despite_errors=True)


def _require_whole_checkout(job: Job) -> None:
    if missing := job.fact(_LEFT_OUT):
        files = count(len(missing), "file")
        cause = f"the checkout is sparse, and leaves out {files} to compare, such as {missing[0]}"
        hint = "run git sparse-checkout add with its folder, or judge a commit with --head"
        raise error("git", cause, hint)


def later_source(job: Job, head: Commit | None) -> Source:
    if head:
        return CommitSource(job, PastCode(job).at(head["commit"]), is_earlier=False)
    return WorkTreeSource(job)


def later_side(job: Job, source: Source, head: Commit | None) -> Side:
    """Make the later side. A commit's problems become the task's own."""
    if isinstance(source, WorkTreeSource):
        side = make_side(job, source)
        side.calendar = job.load(CALENDAR)
        side.dates = job.load(INTRO_DATES)["dates"]
        return side

    assert head
    try:
        problems = commit_problems(job, source, head)
        if has_errors(problems):
            raise EvalError(*(problem._replace(in_checkout=True) for problem in problems))
        job.problems += problems
        side = commit_side(job, source)
    except UnavailableError as failure:
        return missing_side(job, head, failure)
    side.commit = head
    patches = sorted(side.registry) if side.analyses.games else []
    side.dates = commit_dates(job, head["commit"], patches)
    side.calendar = Calendar(dates={patch: side.dates[patch] for patch in patches}, uncommitted=[])
    if "allow" in job.fact(COMMAND_LINE_SETTINGS):
        side.allow = list(job.settings.allow)
    return side
