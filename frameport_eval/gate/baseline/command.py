"""`accept`: make today's state the baseline."""

import os

from frameport_eval.core.errors import error
from frameport_eval.core.graph.commands import SCORING, Command, on_screen
from frameport_eval.core.graph.declare import Job, Settings, TaskSpec, needs, task
from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.output.printing import Result
from frameport_eval.core.system.files import keep_copy, shown
from frameport_eval.gate.judging import judging_inputs
from frameport_eval.gate.screen import missing_dates_lines
from frameport_eval.gate.sides.later import BEFORE_WORK_TREE_SIDE
from frameport_eval.score.tasks import SOMETHING_TO_SCORE

from .judging import WITH_BASELINE, check_with_baseline, new_baseline
from .screen import accepted_lines
from .tasks import STORED_BASELINE, read_bytes


def task_accept(settings: Settings) -> TaskSpec:
    """list what is getting worse, and make today's state the baseline"""
    inputs = needs(judging_inputs(settings, is_commit=False), WITH_BASELINE, settings.baseline)
    first = [*BEFORE_WORK_TREE_SIDE, *SOMETHING_TO_SCORE]
    return task("accept", accept, inputs, after=first, always=True)


def accept(job: Job) -> Result:
    """Write the baseline if it differs, keeping a copy of one that cannot be read."""
    from .file import encode, may_replace

    path = job.settings.baseline
    stored = job.load(STORED_BASELINE)["baseline"]
    old_bytes = read_bytes(job) if os.path.lexists(path) else b""
    if not stored and not may_replace(old_bytes):
        cause = "this is no baseline that this release can replace"
        raise error("bad-baseline", cause, "choose another baseline, or upgrade", path)
    verdict, result, case = check_with_baseline(job, stored)
    # That note only advises to run accept.
    job.problems = [problem for problem in job.problems if problem.code != "no-baseline"]
    baseline = new_baseline(job, stored, case)

    backup = None
    if not stored and old_bytes.strip():
        backup = shown(keep_copy(path, old_bytes))
    is_written = baseline != stored
    if is_written:
        job.rewrite_file(path, encode(baseline, old_bytes))

    file = shown(path)
    lines = [*missing_dates_lines(verdict), *accepted_lines(verdict["check"], result, baseline)]
    if is_written:
        lines.append(Line(f"Commit {file}.", wrap=False))
    else:
        lines.append(Line(f"{file} already says so, and is left as it is.", wrap=False))
    uncommitted = case.comparison.later.calendar["uncommitted"]
    if uncommitted:
        text = f"Not committed yet: {', '.join(uncommitted)}. "
        text += "A commit gives a patch its date, so check again after it."
        lines.append(Line(Styled(text, "warn")))
    if backup:
        text = f"The earlier baseline could not be read, and is kept as {backup}."
        lines.append(Line(text, wrap=False))
    data = {
        "file": file,
        "written": is_written,
        "games": len(baseline["splits"]),
        "floors": baseline["floors"],
        "check": {**result, **verdict["check"]},
        "backup": backup,
    }
    return on_screen(lines, data)


COMMAND = Command("accept", task_accept, (*SCORING, "baseline", "allow", "split", "verbose"))
