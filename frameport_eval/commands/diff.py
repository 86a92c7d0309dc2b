"""`diff`: what an edit did."""

import sys

from frameport_eval.render.output import Result
from frameport_eval.tasks import artifacts as a
from frameport_eval.tasks.declare import TaskDict, action, uses
from frameport_eval.tasks.job import Job

from .common import SCORING, Command, on_screen, report_path, reports_line

ROWS = 20


def task_diff() -> TaskDict:
    """compare the working tree, or a commit, with a git revision"""
    return {
        "actions": [action(show_diff)],
        **uses(a.DIFF, a.DIFF_MARKDOWN, "verbose", always=True),
    }


def show_diff(job: Job) -> Result:
    from frameport_eval.render import diff

    found = job.load(a.DIFF)
    if diff.is_clean(found) and not job.settings.verbose:
        result = on_screen(diff.clean_screen(found), found)
    else:
        limit = sys.maxsize if job.settings.verbose else ROWS
        result = on_screen([*diff.document(found, limit), reports_line(job, "diff.{md,json}")], found)
    overall = found["overall"]
    return result._replace(
        brief=diff.brief(found, report_path(job, "diff.json")),
        figures={"worse": found["worse_games"], "fixed": overall["fixed"], "broken": overall["broken"]},
    )


COMMAND = Command("diff", task_diff, (*SCORING, "base", "head", "allow", "split", "verbose"))
