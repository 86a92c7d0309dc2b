"""Every `task_*` function and every command, for the console scripts. dodo.py imports the same functions by name."""

from collections.abc import Callable
from typing import Any

from ..tasks import (
    analyses,
    baseline,
    builds,
    commit_sides,
    comparison,
    dates,
    fit,
    intent,
    later_side,
    newest_release,
    page,
    recipes,
    releases,
    replay,
    rules,
    scores,
    stories,
)
from ..tasks import history as history_tasks
from ..tasks import lint as lint_tasks
from ..tasks.declare import TaskDict
from . import accept, check, diff, eval, example, explain, fit_report, history, lint, report, snapshot, watch

_SCORING = (analyses, recipes, rules, dates, scores, fit)
_COMPARING = (later_side, baseline, commit_sides, replay, intent, newest_release, releases, comparison)
_STAGES = (*_SCORING, builds, lint_tasks, *_COMPARING, history_tasks, stories, page)
_COMMANDS = (eval, fit_report, lint, diff, accept, check, history, report, explain, watch, snapshot, example)

COMMANDS = {module.COMMAND.name: module.COMMAND for module in _COMMANDS}
STAGES: dict[str, Callable[[], Any]] = {
    name: creator for module in _STAGES for name, creator in vars(module).items() if name.startswith("task_")
}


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
