"""`report`: the web page."""

from ..render.blocks import Line
from ..render.output import Result
from ..tasks import artifacts as a
from ..tasks.declare import TaskDict, action, uses
from ..tasks.job import Job
from .common import SCORING, SPLIT_GAMES, Command, on_screen, report_path, require_games


def task_report() -> TaskDict:
    """write one web page with all the results"""
    return {"actions": [action(show_path)], **uses(a.PAGE, SPLIT_GAMES, always=True)}


def show_path(job: Job) -> Result:
    require_games(job)
    page = report_path(job, "index.html")
    return on_screen([Line(f"Open {page} in a browser.", wrap=False)], {"file": page})


COMMAND = Command("report", task_report, (*SCORING, "since", "points", "split"))
