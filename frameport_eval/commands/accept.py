"""`accept`: record today's results as the baseline."""

import os

from frameport_eval.render.blocks import Line
from frameport_eval.render.output import Result
from frameport_eval.schema.errors import error
from frameport_eval.system.files import keep_copy, shown
from frameport_eval.tasks import artifacts as a
from frameport_eval.tasks.baseline import read_bytes
from frameport_eval.tasks.comparison import RECORD, record_today
from frameport_eval.tasks.declare import TaskDict, action, uses
from frameport_eval.tasks.job import Job
from frameport_eval.tasks.needs import needs
from frameport_eval.tasks.references import BASELINE
from frameport_eval.tasks.session import Session

from .check import named_limit, undated
from .common import SCORING, Command, on_screen


def task_accept() -> TaskDict:
    """list what is getting worse, and write today's results to the baseline"""
    baseline = needs(a.BASELINE, "baseline", Session.current.settings.baseline)
    return {
        "actions": [action(accept)],
        **uses(BASELINE.verdict, baseline, RECORD, "verbose", always=True),
    }


def accept(job: Job) -> Result:
    from frameport_eval.inputs import baseline
    from frameport_eval.render import gate as text

    path = job.settings.baseline
    stored = job.load(a.BASELINE)["baseline"]
    there = read_bytes(job) if os.path.lexists(path) else b""
    if not (stored or baseline.may_replace(there)):
        raise error(
            "bad-baseline",
            "this is no baseline that this release can replace",
            "choose another baseline, or upgrade",
            path,
        )
    accepted = record_today(job)
    judgement = job.load(BASELINE.verdict)
    found = judgement["check"]
    limit = named_limit(job)
    backup = None
    if not stored and there.strip():
        backup = shown(keep_copy(job.settings.cache, path, there))
    if written := accepted != stored:
        job.rewrite_file(path, baseline.encode(accepted, there))
    blocks = text.accepted(found, accepted, shown(path), written, job.load(a.CALENDAR)["uncommitted"], limit)
    data = {"file": shown(path), "written": written, "games": len(accepted["games"]), "floors": accepted["floors"]}
    screen = [*undated(judgement), *blocks]
    if backup:
        screen.append(Line(f"The earlier baseline could not be read, and is kept as {backup}.", wrap=False))
    return on_screen(screen, data | {"check": found, "backup": backup})


COMMAND = Command("accept", task_accept, (*SCORING, "baseline", "allow", "split", "verbose"))
