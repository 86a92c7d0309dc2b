"""`fit-report`: which patches would fit which recipes."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from frameport_eval.builds import questions
from frameport_eval.core.errors import Problem
from frameport_eval.core.graph import commands
from frameport_eval.core.graph.commands import COPY_OUT, SCORING, Command, on_screen
from frameport_eval.core.graph.declare import Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.output import markdown
from frameport_eval.core.output.blocks import Block, Line
from frameport_eval.core.output.printing import Result
from frameport_eval.core.records import Value
from frameport_eval.core.stages.analysis_tasks import ANALYSES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import REGISTRY, recipe_texts
from frameport_eval.core.system.files import from_repository, shown
from frameport_eval.score.names import find
from frameport_eval.score.tasks import SCORE_INPUTS, score_inputs

from . import screen
from .candidates import narrowed
from .diff import Additions, AskWarnings, chosen_candidates, combined_edits, without_new_warnings
from .edits import edited_file, unified_diff
from .lacking import facts_lacked, lacking_facts, lacking_line
from .model import FitReport, Lacking
from .tasks import FIT, FIT_MARKDOWN, RECIPE_CONTENTS, recipe_contents
from .tracing import TRACING, find_typos, trace


class _Output(NamedTuple):
    """The whole report, or its part about one game or patch, in each form of output."""

    report: FitReport
    blocks: list[Block]  # for the terminal
    markdown: bytes
    data: dict[str, Value]  # for programs
    is_one_game: bool = False


def task_fit_report(settings: Settings) -> TaskSpec:
    """report which patches would fit which recipes, or one patch or game"""
    inputs = needs(FIT, FIT_MARKDOWN, SCORE_INPUTS, RECIPE_CONTENTS, ANALYSES, TRACING, COPY_OUT)
    return task(
        "fit-report",
        show_fit,
        inputs,
        ENGINE,
        "catalog",
        "name",
        "diff",
        "out",
        "given",
        always=True,
    )


def show_fit(job: Job) -> Result:
    # In the settings file, `name` is for explain and `out` is for snapshot. Only typed ones count.
    settings = job.settings
    output = _whole_report(job)
    if "name" in settings.given and settings.name:
        output = _narrowed_report(job, output.report)
    if "out" in settings.given and settings.out:
        commands.copy_out(job, output.markdown, settings.out)
        output.blocks.append(Line(f"Wrote {shown(settings.out)}.", wrap=False))
    if settings.diff:
        diff = _edits_as_diff(job, output.report, output.is_one_game)
        result = Result(diff, {**output.data, "diff": diff}, bare=True)
    else:
        result = on_screen(output.blocks, output.data)
    brief = screen.brief(output.report, commands.report_path(job, "fit-report.json"))
    return result._replace(brief=brief, figures={"candidates": output.report["candidate_count"]})


def _whole_report(job: Job) -> _Output:
    report = job.load(FIT)
    blocks = [*screen.summary(report), commands.reports_line(job, "fit-report.{md,json}")]
    return _Output(report, blocks, job.read(FIT_MARKDOWN), dict(report))


def _narrowed_report(job: Job, whole: FitReport) -> _Output:
    """Narrow the report to the game or the patch that the user has named."""
    kind, name = find(job.settings.name, score_inputs(job), unnamed=())
    report = narrowed(whole, kind, name)
    blocks = list(screen.one_name(report, kind, name))
    data = dict(report)
    if kind == "patch":
        lacking, lines = _about_rule(job, name, report)
        data["lacking"] = lacking
        blocks += lines
    document = markdown.render(blocks, report["example"]).encode()
    return _Output(report, blocks, document, data, is_one_game=kind == "game")


def _about_rule(job: Job, patch: str, report: FitReport) -> tuple[list[Lacking], list[Line]]:
    """Return the facts that a patch's rule reads and analyses lack, and the lines to show.

    If the patch has no candidate, the first line says why.
    """
    registry = job.load(REGISTRY)
    if patch not in registry:
        return [], [Line("The checkout has no such patch, though recipes list it.")]
    if registry[patch]["default_on"]:
        return [], [Line("It is on by default, so no recipe needs to list it.")]
    analyses = frozen_analyses(job)
    readings = trace(job, patch, analyses).values()
    typos = find_typos(job, facts_lacked(readings), analyses)
    lacking = lacking_facts(readings, analyses, typos)
    lines = [lacking_line(fact) for fact in lacking]
    if not report["candidate_count"]:
        lines.insert(0, screen.no_candidate_line(readings))
    return lacking, lines


def _edits_as_diff(job: Job, report: FitReport, is_one_game: bool) -> str:
    """Return one diff that adds the report's candidates to their recipes."""
    file_names = {game["package"]: game["file"] for game in report["games"]}
    additions = {}
    for game in report["games"]:
        if candidates := chosen_candidates(game, is_one_game):
            additions[game["package"]] = candidates
    if not additions:
        cause = "no candidate needs action"
        job.problems.append(Problem("note", "no-edit", cause, "there is nothing to apply"))
        return ""
    if not questions.why_unknown(job.get(ENGINE)):
        additions = without_new_warnings(additions, _warnings_asker(job, file_names))

    contents = recipe_contents(job)
    diffs = []
    for package, candidates in additions.items():
        file = os.path.realpath(job.settings.catalog / file_names[package])
        edits, problems = combined_edits(candidates, file, contents[package], job.load(REGISTRY))
        job.problems += problems
        if edits:
            diffs.append(unified_diff(from_repository(file), contents[package], edits))
    return "".join(diffs)


def _warnings_asker(job: Job, file_names: Mapping[str, str]) -> AskWarnings:
    """Return a function that builds games with additions to their recipes, for their warnings."""
    engine = job.get(ENGINE)
    registry = job.load(REGISTRY)
    unedited = recipe_texts(job)
    all_analyses = frozen_analyses(job)

    def ask(additions: Additions) -> dict[str, list[str]]:
        texts = dict(unedited)
        for package, candidates in additions.items():
            name = file_names[package]
            edits, _ = combined_edits(candidates, name, texts[name], registry)
            if edits:
                texts[name] = edited_file(texts[name], edits)
        analyses = {package: all_analyses[package] for package in additions}
        builds = questions.builds(engine, analyses, texts)
        return {package: build["warnings"] for package, build in builds.items()}

    return ask


COMMAND = Command(
    "fit-report", task_fit_report, (*SCORING, "name", "diff", "out"), positional=("name",)
)
