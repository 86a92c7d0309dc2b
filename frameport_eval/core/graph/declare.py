"""All that a `task_*` function is written with."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from frameport_eval.core.output.printing import Result
from frameport_eval.core.settings.options import Settings

from .job import Job
from .needs import Artifact, Need, Needs, needs
from .session import ComputedInput, Session

__all__ = [
    "Artifact",
    "ComputedInput",
    "Job",
    "Need",
    "Needs",
    "Session",
    "Settings",
    "TaskCreator",
    "TaskSpec",
    "needs",
    "task",
]


class TaskSpec(NamedTuple):
    """What a task reads, does and writes. `task` explains the fields."""

    name: str
    action: Callable[[Job], Result | None]
    inputs: Needs
    targets: Sequence[Artifact[Any]]
    after: Sequence[str]
    despite_errors: bool
    remembers: Sequence[str]
    always: bool
    takes_words: bool


# A `task_*` function. Its docstring is the task's help. It returns None if the run has no
# such task.
TaskCreator = Callable[[Settings], TaskSpec | None]


def task(
    name: str,
    action: Callable[[Job], Result | None],
    *inputs: Need,
    targets: Sequence[Artifact[Any]] = (),
    after: Sequence[str] = (),
    despite_errors: bool = False,
    remembers: Sequence[str] = (),
    always: bool = False,
    takes_words: bool = False,
) -> TaskSpec:
    """Declare a task, whose action can reach only these inputs and targets.

    It comes after the tasks that make its inputs, and after those that `after` names.

    despite_errors: it runs even if the inputs have errors, so that one run lists them all.
    remembers: folders of `_steps` that `clean` deletes with its targets.
    always: it is a command, which runs every time and returns a result to show.
    takes_words: doit lets words follow its name, as in `doit explain NAME`.
    """
    return TaskSpec(
        name=name,
        action=action,
        inputs=needs(*inputs),
        targets=targets,
        after=after,
        despite_errors=despite_errors,
        remembers=remembers,
        always=always,
        takes_words=takes_words,
    )
