"""`history`: how the rules got here."""

from ..errors import EvalError, Problem
from ..inputs.revisions import require_history
from ..output import Result
from ..tasks import artifacts as a
from ..tasks.artifacts import paths
from ..tasks.declare import TaskDict, action, uses
from ..tasks.facts import HISTORY
from ..tasks.job import Job
from .common import SCORING, Command, on_screen, reports_line, require_games


def task_history() -> TaskDict:
    """score the rules of past commits"""
    return {
        "actions": [action(show_history)],
        "file_dep": paths(a.HISTORY, a.CENSUS),
        **uses("checkout", "split", HISTORY, always=True),
    }


def show_history(job: Job) -> Result:
    from ..render import history

    require_games(job)
    require_history(job.settings.checkout, job.fact(HISTORY))
    found = job.load(a.HISTORY)
    if not found["points"]:
        skipped = (Problem("warning", f"skipped {s['commit'][:8]}", s["reason"]) for s in found["skipped"])
        raise EvalError(
            *skipped, Problem("error", "there is no commit to score", "check the settings since and points")
        )
    return on_screen([*history.table(found, job.settings.split), reports_line(job, "history.json")], found)


COMMAND = Command("history", task_history, (*SCORING, "since", "points", "split"))
