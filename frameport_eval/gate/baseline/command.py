"""`accept`: record today's results as the baseline."""

import os
from collections.abc import Collection, Iterator

from frameport_eval.core.errors import error
from frameport_eval.core.graph.commands import SCORING, Command, on_screen
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.needs import needs
from frameport_eval.core.graph.session import Session
from frameport_eval.core.output.blocks import Block, Line, Styled
from frameport_eval.core.output.printing import Result
from frameport_eval.core.system.files import keep_copy, shown
from frameport_eval.core.wording import count
from frameport_eval.gate import findings
from frameport_eval.gate.model import Check
from frameport_eval.gate.screen import MEASURES, failures
from frameport_eval.gate.sides.references import BASELINE
from frameport_eval.gate.tasks import named_limit, undated
from frameport_eval.gate.verdict import passes
from frameport_eval.score.dates.tasks import CALENDAR

from .model import Baseline
from .tasks import RECORD, STORED_BASELINE, read_bytes, record_today


def task_accept() -> TaskDict:
    """list what is getting worse, and write today's results to the baseline"""
    baseline = needs(STORED_BASELINE, "baseline", Session.current.settings.baseline)
    return {"actions": [action(accept)], **uses(BASELINE.verdict, baseline, RECORD, "verbose", always=True)}


def accept(job: Job) -> Result:
    from . import file as baseline

    path = job.settings.baseline
    stored = job.load(STORED_BASELINE)["baseline"]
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
    blocks = _accepted_lines(found, accepted, shown(path), written, job.load(CALENDAR)["uncommitted"], limit)
    data = {"file": shown(path), "written": written, "games": len(accepted["games"]), "floors": accepted["floors"]}
    screen = [*undated(judgement), *blocks]
    if backup:
        screen.append(Line(f"The earlier baseline could not be read, and is kept as {backup}.", wrap=False))
    return on_screen(screen, data | {"check": found, "backup": backup})


def _accepted_lines(
    check: Check, baseline: Baseline, file: str, written: bool, uncommitted: Collection[str], limit: int
) -> Iterator[Block]:
    if not passes(check):
        yield Line(Styled("You are accepting that this gets worse:", "bad"))
    yield from failures(check, limit)
    if any(finding["kind"] == "crash" for finding in check["worse"]):
        yield Line("check keeps failing while the engine raises.")
    if check["baseline_version"] == 1:
        yield Line("The old baseline was of version 1 and held no builds, so changes to those are not listed.")
    elif check["builds_unknown"] and (
        check["baseline_version"] or not any("build" in g for g in baseline["games"].values())
    ):
        yield findings.builds_unknown(check["builds_unknown"])
    floors = ", ".join(f"strict {MEASURES[name]} {floor:.2f}" for name, floor in baseline["floors"].items())
    yield Line(f"Accepted {count(len(baseline['games']), 'game')}. Floors: {floors}.")
    yield Line(f"Commit {file}." if written else f"{file} already says so, and is left as it is.", wrap=False)
    if uncommitted:
        text = f"Not committed yet: {', '.join(uncommitted)}. A commit gives a patch its date, so check again after it."
        yield Line(Styled(text, "warn"))


COMMAND = Command("accept", task_accept, (*SCORING, "baseline", "allow", "split", "verbose"))
