"""What every `task_*` function is written with: `uses` declares its other inputs, and `action` holds it to them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from doit.exceptions import BaseFail, TaskError, TaskFailed
from doit.task import Task

from ..freshness.uptodate import TRANSIENT, Unchanged
from ..freshness.view import InputChangedError
from ..render.output import Result, as_problems
from ..schema.errors import has_errors
from ..system.files import digest
from .artifacts import Artifact
from .cleaning import Clean
from .facts import INTERPRETER
from .job import TOOL, Job
from .session import Fact, Session

TaskDict = dict[str, Any]
ENGINE = ("checkout", INTERPRETER)  # what a task uses if it runs the checkout's code


def uses(
    *inputs: str | Fact,
    after: Sequence[str] = (),
    despite_errors: bool = False,
    remembers: Sequence[str] = (),
    always: bool = False,
) -> TaskDict:
    """The rest of a task's dict, given the settings (by name) and the facts that it uses.

    `after` names tasks that must come first, though this one reads no file of theirs. A task that runs
    `despite_errors` in the inputs lets one run list them all. It `remembers` work item by item in these folders of
    `_steps`. A command runs `always`.
    """
    session, declared = Session.current, _Declared(inputs, after, despite_errors, always)
    checks = [] if always else [Unchanged(session.run, declared.fingerprints, declared.recheck)]
    return {
        "uptodate": [declared, *checks],
        "meta": {"uses": declared},
        "clean": [] if always else [Clean(remembers)],
        "teardown": [lambda: session.when_done()],  # whichever reporter is chosen
        "io": {"capture": False},
    }


def action(work: Callable[[Job], Result | None]) -> Callable[..., Any]:
    """A doit action that gives `work` a `Job`. A command returns its result, which is shown if the run succeeds."""

    def run(task: Task, words: object = None) -> dict[str, Any] | BaseFail:
        session, declared = Session.current, task.meta["uses"]
        session.run.done.pop(task.name, None)
        # doit goes on after a failure in `setup`, which is all that `-s` leaves of a task's dependencies.
        if session.changed_input or not all(maker in session.run.done for maker in task.setup_tasks):
            return TaskError("an input is not up to date")
        if not declared.despite_errors and has_errors(session.problems()):
            return TaskError("the inputs have errors")
        job = Job(session, task, declared.settings, declared.facts)
        try:
            declared.fingerprints()  # look at every input before the action can act on what it was
            for path in task.file_dep:
                job.digest(path)
            result = work(job)
        except InputChangedError as moved:
            session.changed_input = str(moved)
            return TaskError(f"{moved} changed during the run")
        except Exception as failure:
            session.failures += (*job.problems, *as_problems(failure))
            return TaskError("see the messages")
        if result is None:
            session.ran.append(task.name)
            return {"problems": [list(p) for p in job.problems], "reads": job.reads, TRANSIENT: job.transient}
        session.results[task.name] = result
        session.run.done[task.name] = {"problems": job.problems}
        return {} if not result.code else TaskFailed("a gate failed") if result.code == 1 else TaskError("bad input")

    return run


class _Declared:
    """A task's `uptodate` object for what `uses` was told. `doit info` prints it."""

    def __init__(self, inputs: Sequence[str | Fact], after: Sequence[str], despite_errors: bool, always: bool) -> None:
        self.settings = list(dict.fromkeys(item for item in inputs if isinstance(item, str)))
        self.facts = list(dict.fromkeys(item for item in inputs if isinstance(item, Fact)))
        self.despite_errors, self._after, self._always = despite_errors, after, always
        self._session = Session.current

    def __repr__(self) -> str:
        names = [*(f"the setting {name}" for name in self.settings), *(fact.name for fact in self.facts), TOOL]
        return ", ".join(names) + ("; it is a command, so it always runs" if self._always else "")

    def __call__(self) -> bool | None:
        return False if self._always else None

    def configure_task(self, task: Task) -> None:
        """doit's hook. The tasks that make this one's inputs go into `setup` too, since `-s` empties `task_dep`."""
        self._task, first = task, list(self._after)
        if self._session.settings.built_in and "checkout" in self.settings and task.name != "_example":
            first.insert(0, "_example")
        makers = (maker for path, maker in _makers(self._session) if path in task.file_dep)
        task.setup_tasks += dict.fromkeys([*first, *makers])
        task.task_dep += task.setup_tasks

    def fingerprints(self) -> dict[str, str]:
        session = self._session
        values = {f"the setting {name}": getattr(session.settings, name) for name in self.settings}
        values |= {fact.name: session.fact(fact) for fact in self.facts}
        return {TOOL: session.tool} | {name: digest(ascii(value).encode()) for name, value in values.items()}

    def recheck(self, values: Mapping[str, Any]) -> str | None:
        reads = values.get("reads", {})
        if more := sorted({subject for seen in reads.values() for subject in seen} - self._task.file_dep):
            self._task.meta["also read"] = more  # for `doit info`
        changed = self._session.observer.first_change(reads)
        return changed and f"{changed} changed"


@cache
def _makers(session: Session) -> list[tuple[str, str]]:
    return [(artifact.path, artifact.made_by) for artifact in Artifact.every]
