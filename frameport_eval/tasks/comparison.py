"""Setting the working tree beside a reference, for `diff` and for `check`."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from ..schema.changes import Check
from ..schema.errors import Problem, nearest
from ..schema.records import Baseline, Calendar
from . import artifacts as a
from .analyses import frozen_analyses
from .artifacts import paths
from .builds import texts_by_package
from .declare import ENGINE, TaskDict, action, uses
from .facts import BASE, GIT_STATE, HEAD, TODAY
from .job import Job
from .recipes import recipe_files
from .references import references
from .scores import INPUTS, inputs, scored_games
from .session import Session

if TYPE_CHECKING:
    from ..scoring.comparison import Comparison

_COMPARING = ("checkout", "runtime_only", "allow", GIT_STATE, TODAY)


def state_files() -> list[str]:
    """The `file_dep` of a task that calls `record_today`."""
    return paths(*INPUTS, *a.SCORED.values(), a.BUILDS, a.RECIPE_FILES) + recipe_files()


def _compared_files(name: str) -> list[str]:
    return paths(*INPUTS, *a.SCORED.values(), a.BUILDS, a.INTRO_DATES, a.REFERENCE[name], a.EDITS[name])


def task__diff() -> TaskDict:
    """write reports/diff.md and .json"""
    return {
        "actions": [action(write_diff)],
        "file_dep": _compared_files("base") + paths(a.RELEASES, a.FROZEN) + Session.current.source_files,
        "targets": paths(a.DIFF, a.DIFF_MARKDOWN),
        **uses(*ENGINE, *_COMPARING, "example", "split", BASE, HEAD),
    }


def task_checks() -> Iterator[TaskDict]:
    for name in (name for name in references() if name in a.CHECK):
        yield {
            "basename": f"_check:{name}",
            "doc": "find what is worse",
            "actions": [action(partial(check, name))],
            "file_dep": _compared_files(name) + (paths(a.BASELINE) + state_files() if name == "baseline" else []),
            "targets": paths(a.CHECK[name]),
            **uses(*_COMPARING, "catalog"),
        }


def compare(job: Job, name: str) -> "Comparison":
    from ..scoring import comparison
    from ..scoring.builds import FLAGS
    from .past_rules import PastCalendars

    reference, new = job.load(a.REFERENCE[name]), inputs(job)
    registry = reference["rules"]["registry"]
    uncommitted = [patch for patch in new.calendar["uncommitted"] if patch in registry]
    calendar = Calendar(dates=PastCalendars(job).of(registry)["dates"], uncommitted=uncommitted)
    found = comparison.compare(reference, calendar, new, scored_games(job), job.load(a.BUILDS), job.load(a.EDITS[name]))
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

    comparison, reference, settings = compare(job, "base"), job.load(a.REFERENCE["base"]), job.settings
    context = diff.Context(
        split=settings.split,
        base=job.fact(BASE),
        head=job.fact(HEAD),
        example=settings.example,
        today=job.fact(TODAY),
        allow=settings.allow,
        catalog_compared=reference["recipes"] is not None,
        unreadable=reference["unreadable"],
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
    """What `accept` writes. For a task that declares `state_files`, and the settings catalog and runtime_only."""
    from ..scoring import gate

    texts = {package: text.encode("latin-1").decode() for package, text in texts_by_package(job, prose=False).items()}
    return gate.record(scored_games(job), inputs(job), job.load(a.BUILDS)["games"], texts)


def check(name: str, job: Job) -> None:
    from ..scoring import gate, gate_v1

    allow, today, comparison = job.settings.allow, job.fact(TODAY), compare(job, name)
    baseline = job.load(a.BASELINE)["baseline"] if name == "baseline" else None
    found: Check
    if not baseline:  # with no baseline to read, that leaves the crashes, for `accept` to list
        found = gate.check(comparison, allow, today)
    elif baseline["version"] == 1:
        found = gate_v1.check(baseline, scored_games(job), comparison.new, job.load(a.BUILDS), allow)
    else:
        found = gate.check_baseline(comparison, allow, today, baseline, record_today(job))
    job.save(a.CHECK[name], found)
