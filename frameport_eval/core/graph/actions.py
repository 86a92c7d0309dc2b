"""Running a task's action, and telling doit how it went."""

from collections.abc import Callable
from typing import Any, TypeAlias

from doit.exceptions import BaseFail, TaskError, TaskFailed
from doit.task import Task

from frameport_eval.core.engine.client import AccidentError
from frameport_eval.core.errors import InputChangedError, has_errors
from frameport_eval.core.output.printing import Result, as_problems
from frameport_eval.core.system.files import working_folder
from frameport_eval.core.worker.shared import is_accident

from .declare import TaskSpec
from .freshness.uptodate import TRANSIENT
from .job import Job
from .session import Session

# Keys of the values that doit saves for a task.
POSTPONED = "postponed"
READS = "reads"

_RETRYING_COMMANDS = {"check", "diff", "accept"}  # a killed worker must not decide a verdict

DoitResult: TypeAlias = dict[str, Any] | BaseFail


def run_action(
    session: Session, spec: TaskSpec, task: Task, digest_other_inputs: Callable[[], object]
) -> DoitResult:
    """Give the action a `Job`, and return the values for doit to save, or a failure."""
    session.run.done.pop(task.name, None)
    # Under `doit -s`, the earlier tasks run only as `setup`, and doit goes on even if one fails.
    inputs_are_made = all(maker in session.run.done for maker in task.setup_tasks)
    if session.changed_input or not inputs_are_made:
        return TaskError("an input is not up to date")
    if not spec.despite_errors and has_errors(session.problems()):
        return TaskError("the inputs have errors")

    job = Job(session, task, spec.inputs)
    try:
        working_folder()  # raises once it has been removed
        # Every digest is taken first, so that what is recorded is what the action was given.
        digest_other_inputs()
        for path in task.file_dep:
            job.digest(path)
        try:
            result = spec.action(job)
        except Exception as failure:
            if not _should_retry(failure, session):
                raise
            _release_frames(failure)
            job = Job(session, task, spec.inputs)
            result = spec.action(job)
    except InputChangedError as changed:
        session.changed_input = str(changed)
        return TaskError(f"{changed} changed during the run")
    except Exception as failure:
        return _record_failure(session, job, failure)

    if result is None:
        return _record_stage(session, task, job)
    return _record_command(session, task, job, result)


def _should_retry(failure: Exception, session: Session) -> bool:
    """Whether to run the action once more: after an accident, under a command that compares."""
    is_by_accident = isinstance(failure, AccidentError) or is_accident(failure)
    return is_by_accident and not _RETRYING_COMMANDS.isdisjoint(session.commands)


def _release_frames(failure: Exception) -> None:
    """Free all that an exception keeps alive, since saying what happened takes memory too."""
    failure.__traceback__ = None
    failure.__context__ = None


def _record_failure(session: Session, job: Job, failure: Exception) -> DoitResult:
    """Add the problems of an action that has raised to the session, and return doit's failure."""
    if isinstance(failure, MemoryError):
        _release_frames(failure)
    only_file = job.files_read.pop() if len(job.files_read) == 1 else ""
    session.failures += job.problems
    session.failures += as_problems(failure, only_file)
    return TaskError("see the messages")


def _record_stage(session: Session, task: Task, job: Job) -> DoitResult:
    """Return what doit must save of a stage that has run."""
    session.ran.add(task.name)
    return {
        "problems": [list(problem) for problem in job.problems],
        READS: job.reads,
        TRANSIENT: job.transient,
        POSTPONED: job.postponed,
    }


def _record_command(session: Session, task: Task, job: Job, result: Result) -> DoitResult:
    """Keep a command's result to show when the run ends, and tell doit if it has failed."""
    session.results[task.name] = result
    session.run.done[task.name] = {"problems": job.problems}
    if result.code == 1:
        return TaskFailed("a gate failed")
    if result.code:
        return TaskError("bad input")
    return {}
