"""doit's `uptodate` for all that `file_dep` and `targets` leave unchecked."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from doit.dependency import Dependency, UptodateCalculator
from doit.task import Task

from frameport_eval.core.errors import EvalError, InputChangedError
from frameport_eval.core.system.files import shown
from frameport_eval.core.worker.shared import ABSENT

from .run import Run

TRANSIENT = (
    "transient"  # a task sets this value if the same inputs could give a better result next time
)
Values = Mapping[str, Any]


class Unchanged(UptodateCalculator):  # type: ignore[misc]
    """True while a task's inputs and targets all have the digests that it last recorded.

    The tasks in `setup` are taken to be those that make this one's inputs.
    """

    def __init__(
        self,
        run: Run,
        other_inputs: Callable[[], dict[str, str]],
        recheck: Callable[[Task, Values], str | None],
    ) -> None:
        """`other_inputs` gives the digests of the inputs that are no files, by name.

        `recheck` is given the task's saved values, and may return another reason to run it.
        """
        super().__init__()
        self._run = run
        self._other_inputs = other_inputs
        self._recheck = recheck
        self._reason = ""

    def __repr__(self) -> str:
        return self._reason  # `doit info` prints it

    def configure_task(self, task: Task) -> None:
        """doit's hook: save the digests with the task's values, once it has succeeded."""
        task.value_savers.append(lambda: self._record(task))

    def setup(self, dep_manager: Dependency, tasks_dict: dict[str, Task]) -> None:
        """doit's hook: it is called before each check."""
        self._status: Callable[[str], str] = lambda name: (
            dep_manager.get_status(tasks_dict[name], tasks_dict).status
        )
        self._tasks = tasks_dict

    def __call__(self, task: Task, values: Values) -> bool:
        if task.name in self._run.done:
            return True
        try:
            self._reason = self._why_stale(task, values) or ""
        except (EvalError, InputChangedError):  # the action meets the same problem, and reports it
            self._reason = "an input cannot be read"
        if self._reason:
            self._run.reasons[task.name] = self._reason
        else:
            self._run.done[task.name] = dict(values)
        return not self._reason

    def _record(self, task: Task) -> dict[str, Any]:
        self._run.done[task.name] = task.values
        return {
            "others": self._other_inputs(),
            "inputs": self._digests(task.file_dep),
            "targets": self._digests(task.targets),
        }

    def _digests(self, paths: list[str]) -> dict[str, str]:
        return {path: self._run.files.digest(path) for path in paths}

    def _why_stale(self, task: Task, values: Values) -> str | None:
        # `doit -s`, `info` and `list -s` ask about a task without bringing its inputs up to date first.
        for maker in task.setup_tasks:
            if maker not in self._run.done and self._status(maker) != "up-to-date":
                return self._run.reasons.get(maker, f"it waits for {maker}")
        if "others" not in values:
            return "not built yet"
        others = self._other_inputs()
        for name in others | values["others"]:
            if others.get(name) != values["others"].get(name):
                return f"{shown(name) if os.path.isabs(name) else name} changed"
        inputs = self._digests(task.file_dep)
        if inputs != values["inputs"]:
            return self._describe(task, values["inputs"], inputs)
        for path, now in self._digests(task.targets).items():
            if values["targets"].get(path) != now:
                return f"{shown(path)} {'is missing' if now == ABSENT else 'is not as written'}"
        if change := self._recheck(task, values):
            return change
        return "it met a problem last time" if values.get(TRANSIENT) else None

    def _describe(self, task: Task, before: Mapping[str, str], now: Mapping[str, str]) -> str:
        """Name the user's own file behind a change, where this run knows it."""
        changed = sorted(
            path for path in before.keys() | now.keys() if before.get(path) != now.get(path)
        )
        makers = {target: name for name in task.setup_tasks for target in self._tasks[name].targets}
        own = [path for path in changed if path not in makers]
        if not own:
            maker = makers[changed[0]]
            return self._run.reasons.get(maker) or f"the result of {maker} changed"
        first = own[0]
        if first not in before:
            verb = "is a new input"
        elif first in now:
            verb = "changed"
        else:
            verb = "is no longer an input"
        others = f", and {len(own) - 1} more" if len(own) > 1 else ""
        return f"{shown(os.path.normpath(first))} {verb}{others}"
