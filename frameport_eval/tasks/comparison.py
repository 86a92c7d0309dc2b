"""Setting a side beside an earlier one, for `diff` and for `check`."""

import os
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from frameport_eval.inputs import catalog
from frameport_eval.schema.errors import Problem, nearest
from frameport_eval.schema.records import Baseline, Calendar, Recipe
from frameport_eval.schema.sides import Intent

from . import artifacts as a
from .declare import TaskDict, action, uses
from .facts import GIT_STATE, REPOSITORY, TODAY, TYPED
from .job import Job
from .later_side import WorkTree, later_side
from .needs import Needs, needs
from .past_rules import PAST_CALENDARS, PastCalendars
from .references import AGAINST, BASE, BASELINE, Judgement, Reference, Revision
from .scores import SOMETHING_TO_SCORE, score_inputs, scored_games

if TYPE_CHECKING:
    from frameport_eval.scoring.comparison import Comparison
    from frameport_eval.scoring.harms import Allowed
    from frameport_eval.scoring.worse import Case


RECORD = WorkTree.SIDE  # of `record_today`


def _comparing(reference: Reference) -> Needs:
    """What `_case` needs."""
    own = needs(reference.intent, reference.release) if isinstance(reference, Revision) else needs(TODAY)
    sides = needs(later_side(reference).SIDE, reference.side, reference.replay)
    return needs(sides, own, PAST_CALENDARS, TYPED, "runtime_only", "file")


def task_write_diff() -> TaskDict:
    """write reports/diff.md and .json"""
    later = later_side(BASE)
    return {
        "basename": "_diff",
        "actions": [action(write_diff)],
        **uses(
            _comparing(BASE),
            a.RELEASES,
            later.ANALYSES,
            later.CODE,
            later.HEAD,
            "example",
            "split",
            targets=[a.DIFF, a.DIFF_MARKDOWN],
        ),
    }


def task_checks() -> Iterator[TaskDict]:
    for reference in (AGAINST, BASELINE):
        yield {
            "basename": f"_check:{reference.name}",
            "doc": "find what is worse",
            "actions": [action(partial(check, reference))],
            **uses(
                _comparing(reference),
                needs(a.BASELINE) if reference is BASELINE else needs(),
                REPOSITORY,
                "catalog",
                "split",
                targets=[reference.verdict],
                after=SOMETHING_TO_SCORE if reference is BASELINE else (),
            ),
        }


def _case(job: Job, reference: Reference) -> tuple["Case", "Allowed"]:
    from frameport_eval.scoring import dating
    from frameport_eval.scoring.harms import Allowed
    from frameport_eval.scoring.worse import Case

    comparison = _compare(job, reference)
    intent = Intent(trailers=[], reverts=[], edits={})
    if isinstance(reference, Revision):
        intent = job.load(reference.intent)

        def is_dated(old: Recipe, new: Recipe, item: str) -> bool:
            return dating.is_dated(old, new, item, intent["edits"].get(new["package"], ()))

        case = Case(comparison, is_dated, job.load(reference.release))
    else:
        case = Case(comparison, lambda old, new, _: dating.is_dated_for_baseline(old, new, job.fact(TODAY)))
    job.problems += _allow_notes(job, case, intent)
    for reason in comparison.earlier["passed_over"][:1]:
        job.problems.append(
            Problem("note", "cannot-run", reason, "its nearest ancestor that runs, if any, is compared instead")
        )
    return case, Allowed({*comparison.later["allow"], *intent["trailers"]}, set(intent["reverts"]))


def _compare(job: Job, reference: Reference) -> "Comparison":
    from frameport_eval.scoring.comparison import compare

    source = later_side(reference)(job)
    earlier = job.load(reference.side).copy()
    later = source.side()
    assert later["calendar"]
    if later["missing"]:
        earlier = {**later, "commit": earlier["commit"]}
    registry = earlier["rules"]["registry"] if earlier["rules"]["suggestions"] else {}
    earlier["calendar"] = later["calendar"]
    if registry.keys() != later["rules"]["registry"].keys():
        uncommitted = [patch for patch in later["calendar"]["uncommitted"] if patch in registry]
        dates = PastCalendars(job, source.dates()).of(registry)["dates"]
        earlier["calendar"] = Calendar(dates=dates, uncommitted=uncommitted)
    return compare(earlier, later, job.load(reference.replay), job.settings.runtime_only, source.scored())


def _allow_notes(job: Job, case: "Case", intent: Intent) -> Iterator[Problem]:
    """For a name that stands for nothing, and for one that was left in the settings file."""
    from frameport_eval.scoring import worse
    from frameport_eval.scoring.builds import FLAGS, received
    from frameport_eval.scoring.harms import Allowed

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
        harms = worse.harms(case)
        for name in allow:
            if name in known and not any(map(Allowed([name]).excuses, harms)):
                hint = "take it out, or it will excuse a later change"
                yield Problem(
                    "note",
                    "unused-allow",
                    f"allow names {name}, which excuses nothing here",
                    hint,
                    str(job.settings.file),
                )


def write_diff(job: Job) -> None:
    from frameport_eval.render import diff as text
    from frameport_eval.render import markdown
    from frameport_eval.scoring import diff

    case, allowed = _case(job, BASE)
    context = diff.Context(
        split=job.settings.split,
        head=later_side(BASE)(job).head(),
        example=job.settings.example,
        allowed=allowed,
        by_name=_fixed_by_name(job, case.comparison),
        releases=job.load(a.RELEASES),
    )
    found = diff.report(case, context)
    job.save(a.DIFF, found)
    job.save(a.DIFF_MARKDOWN, markdown.render(text.comment(found)).encode())


def _fixed_by_name(job: Job, comparison: "Comparison") -> dict[str, list[str]]:
    from frameport_eval.engine import rules

    fixed = {
        package: {change["patch"] for change in changes if change["effect"] == "fixed"}
        for package, changes in comparison.decisions.items()
    }
    if not any(fixed.values()):
        return {}
    source = later_side(BASE)(job)
    with source.code() as code, code.engine("rules") as worker:
        return rules.name_dependent(worker, {p: patches for p, patches in fixed.items() if patches}, source.analyses())


def record_today(job: Job) -> Baseline:
    """What `accept` writes."""
    from frameport_eval.scoring import gate

    abridged = catalog.abridged_texts(job.load(a.CATALOG))
    texts = {package: text.encode("latin-1").decode() for package, text in abridged.items()}
    return gate.record(scored_games(job), score_inputs(job), job.load(a.BUILDS)["games"], texts)


def check(reference: Reference, job: Job) -> None:
    from frameport_eval.scoring import gate, gate_v1

    case, allowed = _case(job, reference)
    comparison = case.comparison
    split = job.settings.split
    baseline = job.load(a.BASELINE)["baseline"] if reference is BASELINE else None
    if not baseline:  # with no baseline to read, that leaves the crashes, for `accept` to list
        found = gate.check(case, allowed, split)
    elif baseline["version"] == 1:
        found = gate_v1.check(baseline, comparison, allowed, split)
    else:
        found = gate.check_baseline(case, allowed, split, baseline, record_today(job))
    recipes = later_side(reference)(job).catalog()
    folder = os.path.join(job.fact(REPOSITORY).top, recipes["folder"]) if recipes["folder"] else job.settings.catalog
    edited = (package for package in comparison.replay["edited"] if package in recipes["names"])
    undated = bool(comparison.now) and not all(comparison.new.calendar["dates"].values())
    judgement = Judgement(
        check=found,
        against=comparison.earlier["commit"],
        files={package: os.path.normpath(os.path.join(folder, recipes["names"][package])) for package in edited},
        dates_missing=undated and not job.fact(GIT_STATE).is_whole,
    )
    job.save(reference.verdict, judgement)
