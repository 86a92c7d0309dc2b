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

# A task sets this value if the same inputs could give a better result next time.
TRANSIENT = "transient"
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
        self._dep_manager = dep_manager
        self._tasks = tasks_dict

    def __call__(self, task: Task, values: Values) -> bool:
        """Return whether the task is up to date, given the values that it last saved."""
        if task.name in self._run.done:
            return True
        try:
            self._reason = self._why_stale(task, values)
        except (EvalError, InputChangedError):  # the action meets the same problem, and reports it
            self._reason = "an input cannot be read"
        if self._reason:
            self._run.reasons[task.name] = self._reason
        else:
            self._run.done[task.name] = dict(values)
        return not self._reason

    def _record(self, task: Task) -> dict[str, Any]:
        """Mark a task as done, and return the digests to save with it."""
        self._run.done[task.name] = task.values
        return {
            "others": self._other_inputs(),
            "inputs": self._digests(task.file_dep),
            "targets": self._digests(task.targets),
        }

    def _digests(self, paths: list[str]) -> dict[str, str]:
        return {path: self._run.files.digest(path) for path in paths}

    def _why_stale(self, task: Task, values: Values) -> str:
        """Return the first reason to run the task, or "" if there is none."""
        if reason := self._stale_maker(task):
            return reason
        if "others" not in values:
            return "not built yet"
        if reason := self._changed_other_input(values["others"]):
            return reason
        if reason := self._changed_file(task, values["inputs"]):
            return reason
        if reason := self._changed_target(task, values["targets"]):
            return reason
        if rechecked := self._recheck(task, values):
            return rechecked
        return "it met a problem last time" if values.get(TRANSIENT) else ""

    def _stale_maker(self, task: Task) -> str:
        """Return why a task that makes one of the inputs is stale, if one is.

        `doit -s`, `info` and `list -s` ask about a task without running those first.
        """
        for maker in task.setup_tasks:
            if maker in self._run.done:
                continue
            status = self._dep_manager.get_status(self._tasks[maker], self._tasks).status
            if status != "up-to-date":
                return self._run.reasons.get(maker, f"it waits for {maker}")
        return ""

    def _changed_other_input(self, before: dict[str, str]) -> str:
        """Say which setting or computed input has changed, or return "" if none has."""
        now = self._other_inputs()
        for name in now | before:
            if now.get(name) != before.get(name):
                label = shown(name) if os.path.isabs(name) else name
                return f"{label} changed"
        return ""

    def _changed_target(self, task: Task, before: Mapping[str, str]) -> str:
        """Say which target has been deleted or edited, or return "" if none has."""
        for path, digest in self._digests(task.targets).items():
            if before.get(path) != digest:
                state = "is missing" if digest == ABSENT else "is not as written"
                return f"{shown(path)} {state}"
        return ""

    def _changed_file(self, task: Task, before: Mapping[str, str]) -> str:
        """Say which of a task's input files has changed, or return "" if none has.

        If only an earlier task's target has changed, say why that task ran. So the reason names the
        file that the user edited, and not a file in the cache.
        """
        now = self._digests(task.file_dep)
        if now == before:
            return ""
        paths = sorted(before.keys() | now.keys())
        changed = [path for path in paths if before.get(path) != now.get(path)]
        maker_of: dict[str, str] = {}  # an earlier task's target -> that task's name
        for name in task.setup_tasks:
            maker_of |= dict.fromkeys(self._tasks[name].targets, name)
        users_files = [path for path in changed if path not in maker_of]
        if users_files:
            return _describe_change(users_files, before, now)
        maker = maker_of[changed[0]]
        return self._run.reasons.get(maker, f"the result of {maker} changed")


def _describe_change(changed: list[str], before: Mapping[str, str], now: Mapping[str, str]) -> str:
    """Say what happened to the first of the changed paths, and count the others."""
    first = changed[0]
    if first not in before:
        verb = "is a new input"
    elif first in now:
        verb = "changed"
    else:
        verb = "is no longer an input"
    others = f", and {len(changed) - 1} more" if len(changed) > 1 else ""
    return f"{shown(os.path.normpath(first))} {verb}{others}"
