"""The `history` command."""

from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.git.revisions import require_history
from frameport_eval.core.graph.commands import (
    SCORING,
    Command,
    on_screen,
    report_path,
    reports_line,
)
from frameport_eval.core.graph.common_inputs import CHECKOUT, GIT_STATE
from frameport_eval.core.graph.declare import Job, Settings, TaskSpec, needs, task
from frameport_eval.core.output.printing import Result
from frameport_eval.score.tasks import SPLIT_GAMES, require_games

from . import screen
from .model import Skipped
from .tasks import HISTORY, NAMED_HISTORY


def task_history(settings: Settings) -> TaskSpec:
    """score the rules of past commits, or trace one game or patch through them"""
    inputs = needs(SPLIT_GAMES, CHECKOUT, GIT_STATE)
    if "name" in settings.given:  # in the settings file, `name` is for explain
        return task("history", show_named, NAMED_HISTORY, inputs, always=True)
    return task("history", show_history, HISTORY, inputs, always=True)


def show_history(job: Job) -> Result:
    history = job.load(HISTORY)
    require_games(job)
    require_history(job.settings.checkout, job.get(GIT_STATE))
    _require_a_result(len(history["points"]), history["skipped"])
    result = on_screen([*screen.scores_screen(history), reports_line(job, "history.json")], history)
    return result._replace(brief=screen.brief(history, report_path(job, "history.json")))


def show_named(job: Job) -> Result:
    history = job.load(NAMED_HISTORY)
    commits_run = history["points"]
    skipped = history["skipped"]
    if history["build"]:
        commits_run += history["build"]["points"]
        if not skipped:
            skipped = history["build"]["skipped"]
    _require_a_result(commits_run, skipped)
    lines = screen.changes_screen(history, is_shallow=bool(job.get(GIT_STATE).boundary))
    return on_screen(lines, history)._replace(brief=screen.named_brief(history))


def _require_a_result(commits_run: int, skipped: list[Skipped]) -> None:
    """Raise an error if no commit could run, with a warning for each one that was tried."""
    if commits_run:
        return
    problems = [
        Problem("warning", "cannot-run", f"skipped {commit['commit'][:8]}", commit["reason"])
        for commit in skipped
    ]
    hint = "check the settings since and points"
    problems.append(Problem("error", "nothing-to-score", "there is no commit to score", hint))
    raise EvalError(*problems)


COMMAND = Command(
    "history", task_history, (*SCORING, "name", "since", "points", "split"), positional=("name",)
)
