"""The commands, and the tasks behind them, for the console scripts.

dodo.py is the one list of tasks. It is not installed, so here they are found by the names of their files.
"""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from frameport_eval.core.graph.declare import TaskDict
from frameport_eval.core.settings.project import PACKAGE
from frameport_eval.example.command import COMMAND as EXAMPLE
from frameport_eval.explain.command import COMMAND as EXPLAIN
from frameport_eval.fit.command import COMMAND as FIT_REPORT
from frameport_eval.gate.baseline.command import COMMAND as ACCEPT
from frameport_eval.gate.command import COMMAND as CHECK
from frameport_eval.gate.diff.command import COMMAND as DIFF
from frameport_eval.history.command import COMMAND as HISTORY
from frameport_eval.lint.command import COMMAND as LINT
from frameport_eval.page.command import COMMAND as REPORT
from frameport_eval.score.command import COMMAND as EVAL
from frameport_eval.snapshot.command import COMMAND as SNAPSHOT
from frameport_eval.watch.command import COMMAND as WATCH

_IN_HELP_ORDER = (EVAL, FIT_REPORT, LINT, DIFF, ACCEPT, CHECK, HISTORY, REPORT, EXPLAIN, WATCH, SNAPSHOT, EXAMPLE)
COMMANDS = {command.name: command for command in _IN_HELP_ORDER}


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
    """What a dodo file with just these commands would hold."""
    return STAGES | {COMMANDS[name].task.__name__: COMMANDS[name].task for name in commands}


def stages() -> dict[str, TaskDict]:
    """The current session's cached tasks, by name."""
    found = {}
    for function, creator in STAGES.items():
        made = creator() or []
        for task in [made] if isinstance(made, dict) else made:
            found[task.get("basename", function.removeprefix("task_"))] = task
    return found
