"""`clean` for the console script. doit has its own, which calls the same code task by task."""

from collections.abc import Iterable

from ..render.output import Result
from ..schema.errors import count
from ..tasks.cleaning import remove
from ..tasks.declare import TaskDict


def clean(tasks: Iterable[TaskDict]) -> Result:
    """delete the generated results and reports"""
    cleanable = [task for task in tasks if task["clean"]]
    targets = [path for task in cleanable for path in task.get("targets", ())]
    removed = remove(targets, [folder for task in cleanable for folder in task["clean"][0].folders])
    lines = [*(f"removing {path}" for path in removed), f"Removed {count(len(removed), 'file')}.\n"]
    return Result("\n".join(lines), {"removed": removed}, bare=True)
