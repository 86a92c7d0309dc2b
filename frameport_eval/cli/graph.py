"""The commands, and the tasks behind them, for the console scripts.

dodo.py is the one list of tasks. It is not installed, so here they are found by the names of their files.
"""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from frameport_eval.core.graph.commands import Command
from frameport_eval.core.graph.declare import TaskDict
from frameport_eval.core.settings.project import PACKAGE

# The folders whose command.py has a `COMMAND`, in the order of --help.
_FEATURES = "score fit lint gate.diff gate.baseline gate history page explain watch snapshot example"
_MODULES = [import_module(f"frameport_eval.{feature}.command") for feature in _FEATURES.split()]
COMMANDS: dict[str, Command] = {module.COMMAND.name: module.COMMAND for module in _MODULES}


def _stage_creators() -> Iterator[tuple[str, Callable[[], Any]]]:
    """Yield each `task_*` function that is no command, from the files named `*tasks.py` or `command.py`."""
    commands = [command.task for command in COMMANDS.values()]
    for file in sorted(PACKAGE.rglob("*.py")):
        if file.name.endswith("tasks.py") or file.name == "command.py":
            module = import_module(".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts))
            for name, creator in vars(module).items():
                if name.startswith("task_") and creator not in commands:
                    yield name, creator


STAGES = dict(_stage_creators())


def creators(*commands: str) -> dict[str, Callable[[], Any]]:
    """Return the `task_*` functions of every stage, and of these commands."""
    return STAGES | {COMMANDS[name].task.__name__: COMMANDS[name].task for name in commands}


def stages() -> dict[str, TaskDict]:
    """Return the current session's cached tasks, by name."""
    found = {}
    for function, creator in STAGES.items():
        made = creator() or []
        for task in [made] if isinstance(made, dict) else made:
            found[task.get("basename", function.removeprefix("task_"))] = task
    return found
