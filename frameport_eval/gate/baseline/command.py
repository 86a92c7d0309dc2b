"""`accept`: record today's results as the baseline."""

import os

from frameport_eval.core.errors import error
from frameport_eval.core.graph.commands import SCORING, Command, on_screen
from frameport_eval.core.graph.declare import Job, Session, TaskDict, needs, task
from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.output.printing import Result
from frameport_eval.core.system.files import keep_copy, shown
from frameport_eval.gate.sides.references import BASELINE
from frameport_eval.score.dates.tasks import CALENDAR

from .screen import BaselineScreen
from .tasks import RECORD, STORED_BASELINE, read_bytes, record_today


def task_accept() -> TaskDict:
    """list what is getting worse, and write today's results to the baseline"""
    baseline = needs(STORED_BASELINE, "baseline", Session.current.settings.baseline)
    return task("accept", accept, BASELINE.verdict, baseline, RECORD, "verbose", always=True)


def accept(job: Job) -> Result:
    from .file import encode, may_replace

    path = job.settings.baseline
    stored = job.load(STORED_BASELINE)["baseline"]
    there = read_bytes(job) if os.path.lexists(path) else b""
    if not (stored or may_replace(there)):
        cause = "this is no baseline that this release can replace"
        raise error("bad-baseline", cause, "choose another baseline, or upgrade", path)
    accepted = record_today(job)
    screen = BaselineScreen(job.load(BASELINE.verdict), job.settings.verbose)
    backup = None
    if not stored and there.strip():
        backup = shown(keep_copy(job.settings.cache, path, there))
    if written := accepted != stored:
        job.rewrite_file(path, encode(accepted, there))
    file = shown(path)
    lines = [*screen.missing_dates(), *screen.accepted(accepted)]
    lines.append(Line(f"Commit {file}." if written else f"{file} already says so, and is left as it is.", wrap=False))
    if uncommitted := ", ".join(job.load(CALENDAR)["uncommitted"]):
        text = f"Not committed yet: {uncommitted}. A commit gives a patch its date, so check again after it."
        lines.append(Line(Styled(text, "warn")))
    if backup:
        lines.append(Line(f"The earlier baseline could not be read, and is kept as {backup}.", wrap=False))
    data = {"file": file, "written": written, "games": len(accepted["games"]), "floors": accepted["floors"]}
    return on_screen(lines, data | {"check": screen.check, "backup": backup})


COMMAND = Command("accept", task_accept, (*SCORING, "baseline", "allow", "split", "verbose"))
