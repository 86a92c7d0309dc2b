"""All that a `task_*` function is written with. `task` declares its inputs, and holds its action to them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from doit.exceptions import BaseFail, TaskError, TaskFailed
from doit.task import Task

from frameport_eval.core.engine.client import AccidentError
from frameport_eval.core.errors import InputChangedError, has_errors
from frameport_eval.core.graph.freshness.lock import lock
from frameport_eval.core.graph.freshness.uptodate import TRANSIENT, Unchanged
from frameport_eval.core.output.printing import Result, as_problems, exit_on_error, request
from frameport_eval.core.system.files import digest, shown, working_folder
from frameport_eval.core.worker.shared import is_accident

from .job import TOOL, Job
from .needs import Artifact, Need, Needs, needs
from .own_files import Clean
from .session import Fact, Session

__all__ = ["Artifact", "Fact", "Job", "Need", "Needs", "Session", "TaskDict", "needs", "task"]

TaskDict = dict[str, Any]
_POSTPONED = "postponed"
_GATES = {"check", "diff", "accept"}  # their verdict must not depend on luck, so an accident gets one more try


def task(
    name: str,
    work: Callable[[Job], Result | None],
    *parts: Need,
    targets: Sequence[Artifact[Any]] = (),
    after: Sequence[str] = (),
    despite_errors: bool = False,
    remembers: Sequence[str] = (),
    always: bool = False,
) -> TaskDict:
    """Return doit's dict for a task whose `work` can reach only these files, settings and facts, and its targets.

    `after` names tasks that must come first, though this one reads no file of theirs. A task that runs
    `despite_errors` in the inputs lets one run list them all. It `remembers` work item by item in these folders of
    `_steps`. A command runs `always`.
    """
    session = Session.current
    declared = _Declared(needs(*parts), targets, after, despite_errors, always)
    unchanged = Unchanged(session.run, declared.fingerprints, declared.recheck)
    return {
        "basename": name,
        "actions": [_action(work)],
        "file_dep": declared.file_dep,
        "targets": declared.targets,
        "uptodate": [declared] if always else [declared, unchanged],
        "clean": [] if always else [Clean(remembers)],
        "meta": {"uses": declared},
        "teardown": [lambda: session.when_done()],  # whichever reporter is chosen
        "io": {"capture": False},
    }


def _action(work: Callable[[Job], Result | None]) -> Callable[..., Any]:
    """Wrap `work` as a doit action that gives it a `Job`. A command returns its result, shown if the run succeeds."""

    def run(task: Task, words: object = None) -> dict[str, Any] | BaseFail:
        session = Session.current
        declared = task.meta["uses"]
        session.run.done.pop(task.name, None)
        # doit goes on after a failure in `setup`, which is all that `-s` leaves of a task's dependencies.
        if session.changed_input or not all(maker in session.run.done for maker in task.setup_tasks):
            return TaskError("an input is not up to date")
        if not declared.despite_errors and has_errors(session.problems()):
            return TaskError("the inputs have errors")
        job = Job(session, task, declared.needs)
        try:
            working_folder()  # raises once it has been removed
            declared.fingerprints()  # look at every input before the action can act on what it was
            for path in task.file_dep:
                job.digest(path)
            try:
                result = work(job)
            except Exception as failure:
                if not _deserves_another_try(failure):
                    raise
                _release_frames(failure)
                job = Job(session, task, declared.needs)
                result = work(job)
        except InputChangedError as changed:
            session.changed_input = str(changed)
            return TaskError(f"{changed} changed during the run")
        except Exception as failure:
            if isinstance(failure, MemoryError):
                _release_frames(failure)
            only_file = job.files_read.pop() if len(job.files_read) == 1 else ""
            session.failures += (*job.problems, *as_problems(failure, only_file))
            return TaskError("see the messages")
        if result is None:
            session.ran.append(task.name)
            problems = [list(problem) for problem in job.problems]
            return {"problems": problems, "reads": job.reads, TRANSIENT: job.transient, _POSTPONED: job.postponed}
        session.results[task.name] = result
        session.run.done[task.name] = {"problems": job.problems}
        if result.code == 1:
            return TaskFailed("a gate failed")
        return TaskError("bad input") if result.code else {}

    return run


def _deserves_another_try(failure: Exception) -> bool:
    is_luck = isinstance(failure, AccidentError) or is_accident(failure)
    return is_luck and not _GATES.isdisjoint(request.commands)


def _release_frames(failure: Exception) -> None:
    """Free all that an exception keeps alive, since saying what happened takes memory too."""
    failure.__traceback__ = None
    failure.__context__ = None


class _Declared:
    """A task's `uptodate` object for what `task` was told. `doit info` prints it."""

    def __init__(
        self, uses: Needs, targets: Sequence[Artifact[Any]], after: Sequence[str], despite_errors: bool, always: bool
    ) -> None:
        self._session = Session.current
        self.needs = uses
        self.file_dep = uses.file_dep(self._session)
        self.targets = [artifact.path for artifact in targets]
        self.despite_errors = despite_errors
        self._after = after
        self._always = always
        self._makers: dict[str, int] = {}  # a task that makes an input -> that input's place in `file_dep`

    def __repr__(self) -> str:
        names = [f"the setting {name}" for name in self.needs.settings] + [fact.name for fact in self.needs.facts]
        return ", ".join([*names, TOOL]) + ("; it is a command, so it always runs" if self._always else "")

    def __call__(self) -> bool | None:
        """Wait for any other run of this cache. doit calls it before it reads a task's state."""
        if self._always:
            return False
        with exit_on_error():
            lock(self._session.settings.steps)
        return None

    def configure_task(self, task: Task) -> None:
        """Order this task against those loaded so far. doit calls it; a file's maker may load before or after."""
        self._task = task
        self._order()
        for earlier in self._session.tasks:
            other = earlier.meta["uses"]
            self._follow(earlier.name, other.targets)
            other._follow(task.name, self.targets)
        self._session.tasks.append(task)

    def _follow(self, maker: str, targets: Sequence[str]) -> None:
        """Come after another task, if one of its targets is an input of this one."""
        if made := self._task.file_dep.intersection(targets):
            self._makers[maker] = min(map(self.file_dep.index, made))
            self._order()

    def _order(self) -> None:
        """List the tasks that come first. They go into `setup` too, since `doit -s` empties `task_dep`."""
        first = list(dict.fromkeys([*self._after, *sorted(self._makers, key=self._makers.__getitem__)]))
        self._task.setup_tasks = first
        self._task.task_dep = list(first)

    def fingerprints(self) -> dict[str, str]:
        """Return a digest of each declared setting and fact, by name."""
        session = self._session
        values = {f"the setting {name}": getattr(session.settings, name) for name in self.needs.settings}
        values |= {fact.name: session.fact(fact) for fact in self.needs.facts if not fact.is_by_file}
        found = {TOOL: session.tool} | {name: digest(ascii(value).encode()) for name, value in values.items()}
        for fact in self.needs.facts:
            found |= session.fact(fact) if fact.is_by_file else {}
        return found

    def recheck(self, values: Mapping[str, Any]) -> str | None:
        """Return why the task is stale, if something that its action turned out to read has changed."""
        if values.get(_POSTPONED) and not self._session.read_only:
            return "check, diff or lint left a file to write"
        reads = values.get("reads", {})
        if more := sorted(reads.keys() - self._task.file_dep):
            self._task.meta["also read"] = more  # for `doit info`
        for path, then in reads.items():
            if self._session.run.files.digest(path) != then:
                return f"{shown(path)} changed"
        return None
