"""The commands, and the tasks behind them, for the console scripts.

dodo.py is the one list of tasks. It is not installed, so here they are found by the names of their files.
"""

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from frameport_eval.core.graph.commands import Command
from frameport_eval.core.graph.declare import TaskDict
from frameport_eval.core.inputs.source import walk
from frameport_eval.core.settings.project import PACKAGE

# The folders whose command.py has a `COMMAND`, in the order of --help.
_FEATURES = "score fit lint gate.diff gate.baseline gate history page explain watch snapshot example"
_MODULES = [import_module(f"frameport_eval.{feature}.command") for feature in _FEATURES.split()]
COMMANDS: dict[str, Command] = {module.COMMAND.name: module.COMMAND for module in _MODULES}


@cache
def _stage_creators() -> dict[str, Callable[[], Any]]:
    """Return each `task_*` function that is no command, from the files named `*tasks.py` or `command.py`."""
    commands = [command.task for command in COMMANDS.values()]
    found = {}
    for file in sorted(path for _, paths in walk(PACKAGE) for path in paths):
        if file.endswith(("tasks.py", "command.py", "later.py")):
            module = import_module(os.path.relpath(file, PACKAGE.parent).removesuffix(".py").replace(os.sep, "."))
            for name, creator in vars(module).items():
                if name.startswith("task_") and creator not in commands:
                    found[name] = creator
    return found


def creators(*commands: str) -> dict[str, Callable[[], Any]]:
    """Return the `task_*` functions of every stage, and of these commands."""
    return _stage_creators() | {COMMANDS[name].task.__name__: COMMANDS[name].task for name in commands}


def stages() -> dict[str, TaskDict]:
    """Return the current session's cached tasks, by name."""
    made = (creator() or [] for creator in _stage_creators().values())
    return {task["basename"]: task for one in made for task in ([one] if isinstance(one, dict) else one)}
