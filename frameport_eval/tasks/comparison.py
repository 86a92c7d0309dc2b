"""Setting the working tree beside a reference, for `diff` and for `check`."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from ..schema.changes import Check
from ..schema.errors import Problem, nearest
from ..schema.records import Baseline, Calendar
from ..schema.sides import Side
from . import artifacts as a
from . import facts
from .analyses import ANALYSES, frozen_analyses
from .builds import TODAYS_CATALOG, todays_catalog
from .checkout import ENGINE
from .declare import TaskDict, action, uses
from .facts import HEAD, TODAY
from .job import Job
from .needs import Needs, needs
from .past_rules import PAST_CALENDARS, PastCalendars
from .references import BASE, BASELINE, Reference, references
from .scores import SCORE_INPUTS, SCORED_GAMES, SOMETHING_TO_SCORE, score_inputs, scored_games

if TYPE_CHECKING:
    from ..scoring.comparison import Comparison

RECORD = needs(SCORE_INPUTS, SCORED_GAMES["all"], a.BUILDS, TODAYS_CATALOG)  # of `record_today`


def _comparing(reference: Reference) -> Needs:
    """What `compare` needs."""
    return needs(
        SCORE_INPUTS, SCORED_GAMES["all"], a.BUILDS, PAST_CALENDARS, reference.side, reference.replay, "allow", TODAY
    )


def task__diff() -> TaskDict:
    """write reports/diff.md and .json"""
    return {
        "actions": [action(write_diff)],
        **uses(
            _comparing(BASE),
            a.RELEASES,
            ANALYSES,
            ENGINE,
            "example",
            "split",
            facts.BASE,
            HEAD,
            targets=[a.DIFF, a.DIFF_MARKDOWN],
            after=SOMETHING_TO_SCORE,
        ),
    }


def task_checks() -> Iterator[TaskDict]:
    for reference in references():
        if reference is BASE:
            continue
        yield {
            "basename": f"_check:{reference.setting}",
            "doc": "find what is worse",
            "actions": [action(partial(check, reference))],
            **uses(
                _comparing(reference),
                needs(a.BASELINE, RECORD) if reference is BASELINE else needs(),
                targets=[reference.verdict],
                after=SOMETHING_TO_SCORE,
            ),
        }


def compare(job: Job, reference: Reference) -> "Comparison":
    from ..scoring import comparison
    from ..scoring.builds import FLAGS

    job.require(_comparing(reference))
    earlier, new, replay = job.load(reference.side), score_inputs(job), job.load(reference.replay)
    registry = earlier["rules"]["registry"]
    uncommitted = [patch for patch in new.calendar["uncommitted"] if patch in registry]
    calendar = Calendar(dates=PastCalendars(job).of(registry)["dates"], uncommitted=uncommitted)
    later = Side(
        rules=new.rules,
        games=job.load(a.GAMES),
        calendar=new.calendar,
        catalog={"recipes": job.load(a.RECIPES), "texts": {}, "unreadable": [], "abridged": False},
        builds=job.load(a.BUILDS),
        analyser=replay["analyser"],
        replay=replay,
    )
    found = comparison.compare({**earlier, "calendar": calendar}, later, new.runtime_only, scored_games(job))
    known = {*registry, *new.rules["registry"], *new.games, *new.recipes, *found.old.recipes, *FLAGS}
    for word in job.settings.allow:
        if word not in known:
            hint = nearest(word, known, "take it out, or give a whole patch id or package")
            job.problems.append(Problem("note", f"allow names {word}, which is no patch and no game", hint))
    return found


def write_diff(job: Job) -> None:
    from ..render import diff as text
    from ..render import markdown
    from ..scoring import diff

    comparison, reference, settings = compare(job, BASE), job.load(BASE.side)["catalog"], job.settings
    context = diff.Context(
        split=settings.split,
        base=job.fact(facts.BASE),
        head=job.fact(HEAD),
        example=settings.example,
        today=job.fact(TODAY),
        allow=settings.allow,
        catalog_compared=reference is not None,
        unreadable=reference["unreadable"] if reference else [],
        by_name=_fixed_by_name(job, comparison),
        releases=job.load(a.RELEASES),
    )
    found = diff.report(comparison, context)
    job.save(a.DIFF, found)
    job.save(a.DIFF_MARKDOWN, markdown.render(text.comment(found)).encode())


def _fixed_by_name(job: Job, comparison: "Comparison") -> dict[str, list[str]]:
    from ..engine import rules

    fixed = {
        package: patches
        for package, changes in comparison.decisions.items()
        if (patches := {change["patch"] for change in changes if change["effect"] == "fixed"})
    }
    if not fixed:
        return {}
    with job.engine() as worker:
        return rules.name_dependent(worker, fixed, frozen_analyses(job))


def record_today(job: Job) -> Baseline:
    """What `accept` writes."""
    from ..scoring import gate

    job.require(RECORD)
    texts = {
        package: text.encode("latin-1").decode()
        for package, text in todays_catalog(job, abridged=True)["texts"].items()
    }
    return gate.record(scored_games(job), score_inputs(job), job.load(a.BUILDS)["games"], texts)


def check(reference: Reference, job: Job) -> None:
    from ..scoring import gate, gate_v1

    allow, today, comparison = job.settings.allow, job.fact(TODAY), compare(job, reference)
    baseline = job.load(a.BASELINE)["baseline"] if reference is BASELINE else None
    found: Check
    if not baseline:  # with no baseline to read, that leaves the crashes, for `accept` to list
        found = gate.check(comparison, allow, today)
    elif baseline["version"] == 1:
        found = gate_v1.check(baseline, scored_games(job), comparison.new, job.load(a.BUILDS), allow)
    else:
        found = gate.check_baseline(comparison, allow, today, baseline, record_today(job))
    job.save(reference.verdict, found)
