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

    name: a leading underscore, as in "_registry", hides the task from `doit list` and from the
        line that says what ran.
    inputs: what the action reads. A change to any of them makes the task run again. Each is one of
        - a string, which names a setting: "catalog" allows `job.settings.catalog`;
        - an `Artifact`, which is another task's target. That task runs first;
        - a `Path`, or a set of `Files`;
        - a `ComputedInput` or a `Service`, for `job.get`;
        - several of these, combined by `needs`.
    targets: the artifacts that the action writes with `job.save`.
    after: the names of other tasks that must run first, even if it reads no target of theirs.
    despite_errors: run even if an earlier task has reported an error in the user's inputs, such as
        a broken recipe. Other tasks then fail without running. The tasks that check the inputs
        set it, so that one run lists every error.
    remembers: folders of the cache's `_steps` that `clean` deletes along with the targets.
    always: the task is a command, which runs every time and returns a `Result` to show. Any other
        task is a *stage*, which runs only when it is stale.
    takes_words: doit lets words follow the task's name, as in `doit explain NAME`.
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
