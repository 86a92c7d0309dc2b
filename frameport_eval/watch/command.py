"""`watch`: rerun a command on each save."""

from frameport_eval.core.errors import error
from frameport_eval.core.graph.commands import Command
from frameport_eval.core.graph.declare import Job, Settings, TaskSpec, task
from frameport_eval.core.output.printing import Result
from frameport_eval.core.settings.options import OPTIONS
from frameport_eval.core.wording import nearest

WATCHABLE = ("eval", "fit-report", "lint", "diff", "explain", "check", "history", "report")


def task_watch(settings: Settings) -> TaskSpec:
    """rerun eval, or another command, on each save"""
    return task(
        "watch", watch, "command", "given", "folder", "clone", always=True, takes_words=True
    )


def watch(job: Job) -> Result:
    from . import loop

    settings = job.settings
    command, *name = settings.command.split(maxsplit=1)
    if command not in WATCHABLE:
        hint = nearest(command, WATCHABLE, f"choose from {', '.join(WATCHABLE)}")
        raise error("usage", f"cannot watch {command}", hint)
    if name and command not in ("explain", "history", "fit-report"):
        raise error("usage", f"unexpected argument {name[0]}", "see --help")
    given = {key: value for key, value in settings.given.items() if key != "command"}
    if name:
        given["name"] = name[0]
    loop.run(
        loop.WatchRequest(
            command, given, str(settings.folder), str(settings.cache), str(settings.clone or "")
        )
    )
    return Result("", None, bare=True)


_OF_OTHERS = ("out", "portable", "dir", "add", "push", "remote", "url")
COMMAND = Command(
    "watch", task_watch, tuple(name for name in OPTIONS if name not in _OF_OTHERS), ("command",)
)
