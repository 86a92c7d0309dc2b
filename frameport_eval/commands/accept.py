"""`accept`: record today's results as the baseline."""

import os

from ..errors import error
from ..files import shown
from ..output import Result
from ..settings import BASELINE_MEGABYTES
from ..tasks import artifacts as a
from ..tasks.artifacts import paths
from ..tasks.declare import TaskDict, action, uses
from ..tasks.facts import HISTORY
from ..tasks.job import Job
from ..tasks.scores import INPUTS, inputs, scored_games
from ..tasks.session import Session
from .check import undated
from .common import SCORING, Command, on_screen


def task_accept() -> TaskDict:
    """write today's results to the baseline"""
    return {
        "actions": [action(accept)],
        "file_dep": [*paths(*INPUTS, *a.SCORED.values()), Session.current.settings.baseline],
        **uses("baseline", "runtime_only", HISTORY, always=True),
    }


def accept(job: Job) -> Result:
    from ..inputs import baseline
    from ..render import gate as text
    from ..scoring import gate

    path = job.settings.baseline
    there = job.read_file(path, BASELINE_MEGABYTES) if os.path.lexists(path) else b""
    if isinstance(there, str) or not baseline.may_replace(there):
        raise error("this is no baseline that this release can replace", "choose another baseline, or upgrade", path)
    accepted = gate.accept(scored_games(job), inputs(job))
    job.rewrite_file(path, baseline.encode(accepted))
    return on_screen([*undated(job), *text.accepted(accepted, shown(path), job.load(a.CALENDAR)["uncommitted"])], None)


COMMAND = Command("accept", task_accept, (*SCORING, "baseline"))
