"""`fit-report`: which patches would fit which recipes."""

from frameport_eval.core.graph.commands import (
    COPY_OUT,
    SCORING,
    Command,
    copy_out,
    on_screen,
    report_path,
    reports_line,
)
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.job import Job
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Result
from frameport_eval.core.system.files import shown

from . import screen
from .tasks import FIT, FIT_MARKDOWN


def task_fit_report() -> TaskDict:
    """report which patches would fit which recipes"""
    return {
        "basename": "fit-report",
        "actions": [action(show_fit)],
        **uses(FIT, FIT_MARKDOWN, "out", "given", COPY_OUT, always=True),
    }


def show_fit(job: Job) -> Result:
    report = job.load(FIT)
    blocks = [*screen.summary(report), reports_line(job, "fit-report.{md,json}")]
    if job.settings.out and "out" in job.settings.given:  # in the settings file, `out` names a snapshot
        copy_out(job, job.read(FIT_MARKDOWN), job.settings.out)
        blocks.append(Line(f"Wrote {shown(job.settings.out)}.", wrap=False))
    brief = screen.brief(report, report_path(job, "fit-report.json"))
    return on_screen(blocks, report)._replace(brief=brief, figures={"candidates": report["candidate_count"]})


COMMAND = Command("fit-report", task_fit_report, (*SCORING, "out"))
