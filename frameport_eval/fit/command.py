"""`fit-report`: which patches would fit which recipes."""

import os

from frameport_eval.core.errors import Problem
from frameport_eval.core.graph import commands
from frameport_eval.core.graph.commands import COPY_OUT, SCORING, Command, on_screen
from frameport_eval.core.graph.declare import Job, TaskDict, needs, task
from frameport_eval.core.output import markdown
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Result
from frameport_eval.core.stages.catalog_tasks import REGISTRY
from frameport_eval.core.system.files import from_repository, shown
from frameport_eval.score.names import find
from frameport_eval.score.tasks import SCORE_INPUTS, score_inputs

from . import screen
from .candidates import by_list, narrowed
from .edits import edits_to_add, unified_diff
from .model import FitReport
from .tasks import FIT, FIT_MARKDOWN, RECIPE_CONTENTS, recipe_contents


def task_fit_report() -> TaskDict:
    """report which patches would fit which recipes, or one patch or game"""
    inputs = needs(FIT, FIT_MARKDOWN, SCORE_INPUTS, RECIPE_CONTENTS, COPY_OUT)
    return task("fit-report", show_fit, inputs, "catalog", "name", "diff", "out", "given", always=True)


def show_fit(job: Job) -> Result:
    typed = job.settings.given  # in the settings file, `name` is for explain and `out` for snapshot
    report = job.load(FIT)
    blocks = [*screen.summary(report), commands.reports_line(job, "fit-report.{md,json}")]
    document = job.read(FIT_MARKDOWN)
    if "name" in typed and job.settings.name:
        kind, name = find(job.settings.name, score_inputs(job), unnamed=())
        report = narrowed(report, kind, name)
        blocks = list(screen.one_name(report, kind, name))
        document = markdown.render(blocks, report["example"]).encode()
    if "out" in typed and job.settings.out:
        commands.copy_out(job, document, job.settings.out)
        blocks.append(Line(f"Wrote {shown(job.settings.out)}.", wrap=False))
    result = on_screen(blocks, report)
    if job.settings.diff:
        patch = _edits_as_diff(job, report)
        result = Result(patch, {**report, "diff": patch}, bare=True)
    brief = screen.brief(report, commands.report_path(job, "fit-report.json"))
    return result._replace(brief=brief, figures={"candidates": report["candidate_count"]})


def _edits_as_diff(job: Job, report: FitReport) -> str:
    """Return all the edits that need action as one patch, and warn of those that it cannot hold."""
    contents = recipe_contents(job)
    parts = []
    for game in report["games"]:
        file = os.path.realpath(job.settings.catalog / game["file"])
        data = contents[game["package"]]
        added = (patch for one in game["candidates"] if one["edits"] for patch in (one["patch"], *one["requires"]))
        lists = by_list(dict.fromkeys(added), job.load(REGISTRY))
        edits = edits_to_add(data, lists) if lists else []
        if edits:
            parts.append(unified_diff(from_repository(file), data, edits))
        for one in game["candidates"]:
            if one["needs_action"] and not (one["edits"] and edits):
                why = one["why_no_edits"] or "its edit does not fit beside the others"
                cause = f"the diff leaves out {one['patch']}, since {why}"
                job.problems.append(Problem("warning", "no-edit", cause, "add it by hand", file))
    if not report["action_count"]:
        job.problems.append(Problem("note", "no-edit", "no candidate needs action", "there is nothing to apply"))
    return "".join(parts)


COMMAND = Command("fit-report", task_fit_report, (*SCORING, "name", "diff", "out"), positional=("name",))
