"""`fit-report`: which patches would fit which recipes."""

import os
from collections.abc import Collection

from frameport_eval.core.errors import Problem
from frameport_eval.core.graph import commands
from frameport_eval.core.graph.commands import COPY_OUT, SCORING, Command, on_screen
from frameport_eval.core.graph.declare import Job, Settings, TaskSpec, needs, task
from frameport_eval.core.output import markdown
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Result
from frameport_eval.core.stages.analysis_tasks import ANALYSES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import REGISTRY
from frameport_eval.core.system.files import from_repository, shown
from frameport_eval.score.names import find
from frameport_eval.score.tasks import SCORE_INPUTS, score_inputs

from . import screen
from .candidates import by_list, narrowed
from .edits import edits_to_add, unified_diff
from .lacking import lacking_facts, lacking_line
from .model import ADDABLE, Candidate, FitGame, FitReport, Lacking, Need
from .tasks import FIT, FIT_MARKDOWN, RECIPE_CONTENTS, recipe_contents
from .tracing import TRACING, trace, typos


def task_fit_report(settings: Settings) -> TaskSpec:
    """report which patches would fit which recipes, or one patch or game"""
    inputs = needs(FIT, FIT_MARKDOWN, SCORE_INPUTS, RECIPE_CONTENTS, ANALYSES, TRACING, COPY_OUT)
    return task(
        "fit-report", show_fit, inputs, "catalog", "name", "diff", "out", "given", always=True
    )


def show_fit(job: Job) -> Result:
    typed = job.settings.given  # in the settings file, `name` is for explain and `out` for snapshot
    report = job.load(FIT)
    blocks = [*screen.summary(report), commands.reports_line(job, "fit-report.{md,json}")]
    document = job.read(FIT_MARKDOWN)
    kind = ""
    lacking: list[Lacking] = []
    if "name" in typed and job.settings.name:
        kind, name = find(job.settings.name, score_inputs(job), unnamed=())
        report = narrowed(report, kind, name)
        blocks = list(screen.one_name(report, kind, name))
        if kind == "patch":
            lacking, lines = _about_rule(job, name, report)
            blocks += lines
        document = markdown.render(blocks, report["example"]).encode()
    if "out" in typed and job.settings.out:
        commands.copy_out(job, document, job.settings.out)
        blocks.append(Line(f"Wrote {shown(job.settings.out)}.", wrap=False))
    data = {**report, "lacking": lacking} if kind == "patch" else {**report}
    result = on_screen(blocks, data)
    if job.settings.diff:
        patch = _edits_as_diff(job, report, ADDABLE if kind == "game" else ("action",))
        result = Result(patch, {**data, "diff": patch}, bare=True)
    brief = screen.brief(report, commands.report_path(job, "fit-report.json"))
    return result._replace(brief=brief, figures={"candidates": report["candidate_count"]})


def _about_rule(job: Job, patch: str, report: FitReport) -> tuple[list[Lacking], list[Line]]:
    """Return the facts that the patch's rule lacks, and lines on those and on finding nothing."""
    registry = job.load(REGISTRY)
    if patch not in registry:
        return [], [Line("The checkout has no such patch, though recipes list it.")]
    if registry[patch]["default_on"]:
        return [], [Line("It is on by default, so no recipe needs to list it.")]
    analyses = frozen_analyses(job)
    readings = trace(job, patch, analyses).values()
    lacking = lacking_facts(readings, analyses, typos(job, readings, analyses))
    lines = [lacking_line(one) for one in lacking]
    if not report["candidate_count"]:
        lines.insert(0, screen.no_candidate_line(readings))
    return lacking, lines


def _edits_as_diff(job: Job, report: FitReport, wanted: Collection[Need]) -> str:
    """Return the edits of the candidates with these needs, as one patch."""
    contents = recipe_contents(job)
    parts = []
    for game in report["games"]:
        if chosen := [one for one in game["candidates"] if one["need"] in wanted]:
            parts.append(_recipe_diff(job, game, chosen, contents[game["package"]]))
    if not parts:
        cause = "no candidate needs action"
        job.problems.append(Problem("note", "no-edit", cause, "there is nothing to apply"))
    return "".join(parts)


def _recipe_diff(job: Job, game: FitGame, chosen: list[Candidate], data: bytes) -> str:
    """Return one recipe's patch. Warn of what it cannot hold, and of what needs no action."""
    file = os.path.realpath(job.settings.catalog / game["file"])
    added = [patch for one in chosen if one["edits"] for patch in (one["patch"], *one["requires"])]
    lists = by_list(dict.fromkeys(added), job.load(REGISTRY))
    edits = edits_to_add(data, lists) if lists else []
    for one in chosen:
        if not (one["edits"] and edits):
            why = one["why_no_edits"] or "its edit does not fit beside the others"
            cause = f"the diff leaves out {one['patch']}, since {why}"
            job.problems.append(Problem("warning", "no-edit", cause, "add it by hand", file))
        elif not one["needs_action"]:
            cause = f"the diff adds {one['patch']}, which is not known to be newer than the recipe"
            hint = "try it in the game first"
            job.problems.append(Problem("warning", "not-newer", cause, hint, file))
    return unified_diff(from_repository(file), data, edits) if edits else ""


COMMAND = Command(
    "fit-report", task_fit_report, (*SCORING, "name", "diff", "out"), positional=("name",)
)
