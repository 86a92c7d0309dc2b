"""`diff`: what an edit did."""

import sys

from frameport_eval.core.engine.rules import with_patches
from frameport_eval.core.graph.commands import (
    SCORING,
    Command,
    on_screen,
    report_path,
    reports_line,
)
from frameport_eval.core.graph.common_inputs import HEAD
from frameport_eval.core.graph.declare import Artifact, Job, Settings, TaskSpec, needs, task
from frameport_eval.core.output import markdown
from frameport_eval.core.output.printing import Result
from frameport_eval.core.records import Head
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.judging import judging, make_case
from frameport_eval.gate.releases.newest import edits_between
from frameport_eval.gate.releases.refusals import OlderReleases
from frameport_eval.gate.sides.later import BEFORE_WORK_TREE_SIDE, later_source
from frameport_eval.gate.sides.spans import BASE_SPAN, RELEASE_TAGS, Span

from . import report, screen
from .model import Diff

DIFF = Artifact[Diff]("reports/diff.json")
DIFF_MARKDOWN = Artifact[bytes]("reports/diff.md")

ROWS = 20
_COMMENT_ROWS = 100  # of diff.md, which serves as a comment on a pull request


def task_diff(settings: Settings) -> TaskSpec:
    """compare the working tree, or a commit, with a git revision"""
    return task("diff", show_diff, DIFF, DIFF_MARKDOWN, "verbose", always=True)


def show_diff(job: Job) -> Result:
    found = job.load(DIFF)
    if screen.is_clean(found) and not job.settings.verbose and not found["release"]:
        result = on_screen(screen.clean_screen(found), found)
    else:
        limit = sys.maxsize if job.settings.verbose else ROWS
        result = on_screen(
            [*screen.document(found, limit), reports_line(job, "diff.{md,json}")], found
        )
    result = result._replace(recipes=[recipe["package"] for recipe in found["recipes"]])
    figures = {
        "worse": found["worse_games"],
        "fixed": found["overall"]["fixed"],
        "broken": found["overall"]["broken"],
    }
    return result._replace(
        brief=screen.brief(found, report_path(job, "diff.json")), figures=figures
    )


def task_write_diff(settings: Settings) -> TaskSpec:
    """write reports/diff.md and .json"""
    is_commit = bool(settings.head)
    inputs = needs(judging(settings, is_commit), BASE_SPAN, "example")
    first = () if is_commit else BEFORE_WORK_TREE_SIDE
    return task("_diff", write_diff, inputs, targets=[DIFF, DIFF_MARKDOWN], after=first)


def write_diff(job: Job) -> None:
    span = job.get(BASE_SPAN)
    case = make_case(job, span)
    comparison = case.comparison
    edits = edits_between(comparison.earlier, comparison.later)
    tags = job.get(RELEASE_TAGS)
    if edits and tags and not span.release:
        case.release.acceptance = OlderReleases(job, tags, edits, comparison.later.dates).search(
            case.release
        )
    context = report.Context(
        split=job.settings.split,
        head=_head(job, span),
        example=job.settings.example,
        by_name=_fixed_by_name(job, span, comparison),
        for_release=bool(span.release),
    )
    found = report.report(case, context)
    job.save(DIFF, found)
    job.save(
        DIFF_MARKDOWN,
        markdown.render(screen.document(found, _COMMENT_ROWS), found["example"]).encode(),
    )


def _head(job: Job, span: Span) -> Head:
    if span.head:
        return {**span.head, "dirty": False}
    return job.get(HEAD) or Head(commit="", date="", subject="", dirty=True)


def _fixed_by_name(job: Job, span: Span, comparison: Comparison) -> dict[str, list[str]]:
    """Map each fixed game to the patches that were fixed only by reading its package name or label."""
    fixed = {
        package: {change["patch"] for change in changes if change["effect"] == "fixed"}
        for package, changes in comparison.decisions.items()
    }
    if not any(fixed.values()):
        return {}
    analyses = comparison.later.analyses.by_package
    items = with_patches(
        {package: patches for package, patches in fixed.items() if patches}, analyses
    )
    with later_source(job, span.head) as source:
        # Rules may well fail on a masked name, and then nothing is known.
        return {
            package: found
            for package, found, _ in source.engine.each("rules.depends_on_name", items)
            if found
        }


_OPTIONS = (*SCORING, "base", "release", "head", "allow", "split", "verbose")
COMMAND = Command("diff", task_diff, _OPTIONS)
