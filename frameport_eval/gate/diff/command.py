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
from frameport_eval.gate.judging import judging_inputs, make_case
from frameport_eval.gate.releases.newest import edits_between
from frameport_eval.gate.releases.refusals import OlderReleases
from frameport_eval.gate.sides.later import BEFORE_WORK_TREE_SIDE, later_source
from frameport_eval.gate.sides.spans import BASE_SPAN, RELEASE_TAGS, Span

from . import report, screen
from .model import Diff

DIFF = Artifact[Diff]("reports/diff.json")
DIFF_MARKDOWN = Artifact[bytes]("reports/diff.md")

_SCREEN_ROWS = 20
_COMMENT_ROWS = 100  # of diff.md, which serves as a comment on a pull request


def task_diff(settings: Settings) -> TaskSpec:
    """compare the working tree, or a commit, with a git revision"""
    return task("diff", show_diff, DIFF, DIFF_MARKDOWN, "verbose", always=True)


def show_diff(job: Job) -> Result:
    """Return the screen and the JSON of `diff`."""
    diff = job.load(DIFF)
    verbose = job.settings.verbose
    if screen.is_clean(diff) and not verbose and not diff["release"]:
        blocks = list(screen.clean_screen(diff))
    else:
        limit = sys.maxsize if verbose else _SCREEN_ROWS
        blocks = [*screen.document(diff, limit), reports_line(job, "diff.{md,json}")]
    figures = {
        "worse": diff["worse_games"],
        "fixed": diff["overall"]["fixed"],
        "broken": diff["overall"]["broken"],
    }
    return on_screen(blocks, diff)._replace(
        recipes=[recipe["package"] for recipe in diff["recipes"]],
        brief=screen.brief(diff, report_path(job, "diff.json")),
        figures=figures,
    )


def task_write_diff(settings: Settings) -> TaskSpec:
    """write reports/diff.md and .json"""
    is_commit = bool(settings.head)
    inputs = needs(judging_inputs(settings, is_commit), BASE_SPAN, "example")
    first = () if is_commit else BEFORE_WORK_TREE_SIDE
    return task("_diff", write_diff, inputs, targets=[DIFF, DIFF_MARKDOWN], after=first)


def write_diff(job: Job) -> None:
    """Judge the change, ask older releases about the edited recipes, and save both reports."""
    span = job.get(BASE_SPAN)
    case = make_case(job, span)
    comparison = case.comparison
    edits = edits_between(comparison.earlier, comparison.later)
    tags = job.get(RELEASE_TAGS)
    if edits and tags and not span.release:
        older = OlderReleases(job, tags, edits, comparison.later.dates)
        case.release.acceptance = older.search(case.release)
    context = report.Context(
        split=job.settings.split,
        head=_head(job, span),
        example=job.settings.example,
        by_name=_fixed_by_name(job, span, comparison),
        for_release=bool(span.release),
    )
    diff = report.report(case, context)
    job.save(DIFF, diff)
    comment = markdown.render(screen.document(diff, _COMMENT_ROWS), diff["example"])
    job.save(DIFF_MARKDOWN, comment.encode())


def _head(job: Job, span: Span) -> Head:
    """Return the later side's commit. Its fields are empty before a first commit."""
    if span.head:
        return {**span.head, "dirty": False}
    head = job.get(HEAD)
    if head is None:
        return Head(commit="", date="", subject="", dirty=True)
    return head


def _fixed_by_name(job: Job, span: Span, comparison: Comparison) -> dict[str, list[str]]:
    """Map each fixed game to the patches that fix it only by reading its package name or label."""
    fixed = {}
    for package, changes in comparison.decisions.items():
        patches = {change["patch"] for change in changes if change["effect"] == "fixed"}
        if patches:
            fixed[package] = patches
    if not fixed:
        return {}
    questions = with_patches(fixed, comparison.later.analyses.by_package)
    by_name = {}
    with later_source(job, span.head) as source:
        # A failure is ignored: rules may well fail on a masked name, and then nothing is known.
        for package, answer, _failure in source.engine.each("rules.depends_on_name", questions):
            if answer:
                by_name[package] = answer
    return by_name


_OPTIONS = (*SCORING, "base", "release", "head", "allow", "split", "verbose")
COMMAND = Command("diff", task_diff, _OPTIONS)
