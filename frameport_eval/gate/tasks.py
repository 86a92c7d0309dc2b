"""Setting a side beside an earlier one, for `diff` and for `check`."""

from collections.abc import Iterator

from frameport_eval.builds.changes import FLAGS, received
from frameport_eval.core.errors import Problem
from frameport_eval.core.graph.declare import Job, Needs, needs
from frameport_eval.core.graph.facts import TODAY
from frameport_eval.core.records import Recipe
from frameport_eval.core.wording import nearest
from frameport_eval.gate.baseline.verdict import baseline_case
from frameport_eval.gate.rules import dating, worse
from frameport_eval.gate.rules.harms import Allowed
from frameport_eval.gate.rules.worse import Case
from frameport_eval.gate.sides.model import Intent
from frameport_eval.gate.sides.references import TYPED, Reference, Revision, later_side
from frameport_eval.score.model import Calendar
from frameport_eval.score.past import PAST_CALENDARS, PastCalendars
from frameport_eval.score.tasks import check_runtime_only

from .comparison import Comparison, compare


def comparing(reference: Reference) -> Needs:
    """Return what `make_case` needs."""
    own = needs(reference.intent, reference.release) if isinstance(reference, Revision) else needs(TODAY)
    sides = needs(later_side(reference).side, reference.side, reference.replay)
    return needs(sides, own, PAST_CALENDARS, TYPED, "runtime_only", "file")


def make_case(job: Job, reference: Reference) -> tuple[Case, Allowed]:
    job.close_workers("builds")
    comparison = _compare(job, reference)
    intent = Intent(trailers=[], reverts=[], since_last_build={}, edits={})
    if isinstance(reference, Revision):
        intent = job.load(reference.intent)

        def is_dated(old: Recipe, new: Recipe, item: str) -> bool:
            return dating.is_dated(old, new, item, intent["edits"].get(new["package"], ()))

        require_trailer = bool(comparison.earlier["require_trailer"] or comparison.later["require_trailer"])
        case = Case(comparison, is_dated, job.load(reference.release), require_trailer)
    else:
        case = baseline_case(comparison, job.fact(TODAY))
    job.problems += _allow_notes(job, case, intent)
    for reason in comparison.earlier["passed_over"][:1]:
        hint = "its nearest ancestor that runs, if any, is compared instead"
        job.problems.append(Problem("note", "cannot-run", reason, hint))
    stated = {*comparison.later["allow"], *intent["trailers"]}
    return case, Allowed(stated, set(intent["reverts"]), intent["since_last_build"], isinstance(reference, Revision))


def _compare(job: Job, reference: Reference) -> Comparison:
    earlier = job.load(reference.side).copy()
    later = job.load(later_side(reference).side)
    assert later["calendar"]
    if later["missing"]:
        earlier = {**later, "commit": earlier["commit"]}
    else:
        check_runtime_only(job.settings.runtime_only, later["rules"]["registry"])
    registry = earlier["rules"]["registry"] if earlier["rules"]["suggestions"] else {}
    earlier["calendar"] = later["calendar"]
    if registry.keys() != later["rules"]["registry"].keys():
        uncommitted = [patch for patch in later["calendar"]["uncommitted"] if patch in registry]
        dates = PastCalendars(job, later["dates"]).of(registry)["dates"]
        earlier["calendar"] = Calendar(dates=dates, uncommitted=uncommitted)
    return compare(earlier, later, job.load(reference.replay), job.settings.runtime_only)


def _allow_notes(job: Job, case: Case, intent: Intent) -> Iterator[Problem]:
    """For a name that stands for nothing, and for one that was left in the settings file."""
    comparison = case.comparison
    allow = comparison.later["allow"]
    if not (allow or intent["trailers"]):
        return
    known = set(FLAGS)
    for side in (comparison.old, comparison.new):
        known.update(side.rules["registry"], side.games, side.recipes)
    for build in (*comparison.before.values(), *comparison.after.values()):
        known.update(received(build))
    for where, names in (("allow", allow), ("a trailer", intent["trailers"])):
        for name in (name for name in names if name not in known):
            hint = nearest(name, known, "take it out, or give a whole patch id or package")
            yield Problem("note", "unknown-allow", f"{where} names {name}, which is no patch and no game", hint)
    if allow and "allow" not in job.fact(TYPED):
        harms = worse.find_harms(case)
        for name in allow:
            if name in known and not any(map(Allowed([name]).excuses, harms)):
                hint = "take it out, or it will excuse a later change"
                cause = f"allow names {name}, which excuses nothing here"
                yield Problem("note", "unused-allow", cause, hint, str(job.settings.file))
