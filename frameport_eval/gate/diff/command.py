"""`diff`: what an edit did."""

import json
import sys

from frameport_eval.core.engine.rules import with_patches
from frameport_eval.core.graph.commands import SCORING, Command, on_screen, report_path, reports_line
from frameport_eval.core.graph.declare import Artifact, Job, TaskDict, needs, task
from frameport_eval.core.graph.facts import HEAD
from frameport_eval.core.output import markdown
from frameport_eval.core.output.printing import Result
from frameport_eval.core.records import Head
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.sides.references import BASE, JUDGED, LAST_RELEASE, WORK_SIDE, later_side
from frameport_eval.gate.sides.tasks import later_code, later_code_inputs
from frameport_eval.gate.tasks import comparing, make_case

from . import report, screen
from .model import Diff

DIFF = Artifact[Diff]("reports/diff.json")
DIFF_MARKDOWN = Artifact[bytes]("reports/diff.md")

ROWS = 20
_COMMENT_ROWS = 100  # of diff.md, which serves as a comment on a pull request


def task_diff() -> TaskDict:
    """compare the working tree, or a commit, with a git revision"""
    return task("diff", show_diff, DIFF, DIFF_MARKDOWN, "verbose", always=True)


def show_diff(job: Job) -> Result:
    found = job.load(DIFF)
    if screen.is_clean(found) and not job.settings.verbose and not found["release"]:
        result = on_screen(screen.clean_screen(found), found)
    else:
        limit = sys.maxsize if job.settings.verbose else ROWS
        result = on_screen([*screen.document(found, limit), reports_line(job, "diff.{md,json}")], found)
    figures = {"worse": found["worse_games"], "fixed": found["overall"]["fixed"], "broken": found["overall"]["broken"]}
    return result._replace(brief=screen.brief(found, report_path(job, "diff.json")), figures=figures)


def task_write_diff() -> TaskDict:
    """write reports/diff.md and .json"""
    later = later_side(BASE)
    inputs = needs(later.frozen, LAST_RELEASE, later_code_inputs(BASE), HEAD if later is WORK_SIDE else JUDGED)
    return task("_diff", write_diff, comparing(BASE), inputs, "example", "split", targets=[DIFF, DIFF_MARKDOWN])


def write_diff(job: Job) -> None:
    case, allowed = make_case(job, BASE)
    context = report.Context(
        split=job.settings.split,
        head=_head(job),
        example=job.settings.example,
        allowed=allowed,
        by_name=_fixed_by_name(job, case.comparison),
        for_release=bool(job.fact(LAST_RELEASE)),
    )
    found = report.report(case, context)
    job.save(DIFF, found)
    job.save(DIFF_MARKDOWN, markdown.render(screen.document(found, _COMMENT_ROWS), found["example"]).encode())


def _head(job: Job) -> Head:
    if later_side(BASE) is WORK_SIDE:
        return job.fact(HEAD) or Head(commit="", date="", subject="", dirty=True)
    commit = job.fact(JUDGED)
    return Head(commit=commit["commit"], date=commit["date"], subject=commit["subject"], dirty=False)


def _fixed_by_name(job: Job, comparison: Comparison) -> dict[str, list[str]]:
    """Map each fixed game to the patches that were fixed only by reading its package name or label."""
    fixed = {
        package: {change["patch"] for change in changes if change["effect"] == "fixed"}
        for package, changes in comparison.decisions.items()
    }
    if not any(fixed.values()):
        return {}
    analyses = json.loads(job.read(later_side(BASE).frozen))
    items = with_patches({package: patches for package, patches in fixed.items() if patches}, analyses)
    with later_code(job, BASE).engine("rules") as engine:
        # Rules may well fail on a masked name, and then nothing is known.
        return {package: found for package, found, _ in engine.each("rules.depends_on_name", items) if found}


_OPTIONS = (*SCORING, "base", "release", "head", "allow", "require_trailer", "split", "verbose")
COMMAND = Command("diff", task_diff, _OPTIONS)
