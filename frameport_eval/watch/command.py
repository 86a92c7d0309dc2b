"""`watch`: rerun a command on each save."""

from frameport_eval.core.errors import error
from frameport_eval.core.graph.commands import Command
from frameport_eval.core.graph.declare import Job, Settings, TaskSpec, needs, task
from frameport_eval.core.output.printing import Result
from frameport_eval.core.settings.options import OPTIONS
from frameport_eval.core.wording import nearest

WATCHABLE = ("eval", "fit-report", "lint", "diff", "explain", "check", "history", "report")
_TAKING_A_NAME = ("explain", "history", "fit-report")
_UNWATCHABLE_OPTIONS = ("out", "portable", "dir", "add", "push", "remote", "url")


def task_watch(settings: Settings) -> TaskSpec:
    """rerun eval, or another command, on each save"""
    inputs = needs("command", "given", "folder", "clone")
    return task("watch", watch, inputs, always=True, takes_words=True)


def watch(job: Job) -> Result:
    """Rerun the chosen command on each save, until Ctrl-C or until nobody reads the output."""
    from . import loop

    settings = job.settings
    command, name = _command_and_name(settings.command)
    given = {key: value for key, value in settings.given.items() if key != "command"}
    if name:
        given["name"] = name
    tool_clone = str(settings.clone) if settings.clone else ""
    request = loop.WatchRequest(
        command=command,
        given=given,
        folder=str(settings.folder),
        cache=str(settings.cache),
        tool_clone=tool_clone,
    )
    loop.run(request)
    # The loop has printed each result. `bare` leaves out even the example's banner.
    return Result(text="", data=None, bare=True)


def _command_and_name(text: str) -> tuple[str, str]:
    """Split words such as "explain quiet orchard" into a command and a name, which may be empty."""
    words = text.split(maxsplit=1)
    command = words[0]
    name = words[1] if len(words) > 1 else ""
    if command not in WATCHABLE:
        hint = nearest(command, WATCHABLE, f"choose from {', '.join(WATCHABLE)}")
        raise error("usage", f"cannot watch {command}", hint)
    if name and command not in _TAKING_A_NAME:
        raise error("usage", f"unexpected argument {name}", "see --help")
    return command, name


_OPTIONS = tuple(name for name in OPTIONS if name not in _UNWATCHABLE_OPTIONS)
COMMAND = Command("watch", task_watch, _OPTIONS, positional=("command",))
