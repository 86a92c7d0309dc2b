"""The states that the working tree is compared with: git revisions, and the baseline."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..engine.worker.probes import probe
from ..inputs import catalog, source
from ..schema.changes import Check
from ..schema.errors import EvalError, error
from ..schema.records import Baseline, Builds
from ..schema.sides import Replay, Side
from ..scoring.split import baseline_splits
from ..settings.project import BASELINE_MEGABYTES
from ..system.files import readable
from . import artifacts as a
from . import facts
from .analyses import frozen_analyses
from .artifacts import Artifact
from .declare import TaskDict, action, uses
from .job import Job
from .past_code import PastCode
from .past_rules import PAST_RULES, PastRules
from .recipes import RECIPE_TEXTS, is_own_catalog, recipe_texts
from .session import Session

if TYPE_CHECKING:
    from ..inputs.export import Export


class Reference:
    """An earlier side, named by a setting, and the files of the comparison with it."""

    def __init__(self, setting: str) -> None:
        self.setting = setting
        self.side = Artifact[Side](f"side-{setting}.json")
        self.replay = Artifact[Replay](f"replay-{setting}.json")
        self.verdict = Artifact[Check](f"check-{setting}.json")


BASE = Reference("base")
AGAINST = Reference("against")
BASELINE = Reference("baseline")
_COMMITS = {BASE: facts.BASE, AGAINST: facts.AGAINST}


def references() -> list[Reference]:
    """Those that this run's settings name."""
    return [one for one in (BASE, AGAINST, BASELINE) if getattr(Session.current.settings, one.setting)]


def task__baseline() -> TaskDict:
    """read the accepted results"""
    return {
        "actions": [action(read_baseline)],
        **uses(
            Session.current.settings.baseline, "baseline", targets=[a.BASELINE, a.BASELINE_SPLITS], despite_errors=True
        ),
    }


def task_sides() -> Iterator[TaskDict]:
    yield {
        "basename": "_side:baseline",
        "doc": "unpack the baseline",
        "actions": [action(unpack_baseline)],
        **uses(
            a.BASELINE,
            targets=[BASELINE.side],
        ),
    }
    settings = Session.current.settings
    elsewhere = [] if settings.catalog.is_relative_to(settings.checkout) else [RECIPE_TEXTS]
    for reference in filter(_COMMITS.__contains__, references()):
        yield {
            "basename": f"_side:{reference.setting}",
            "doc": f"run the revision that the setting {reference.setting} names",
            "actions": [action(partial(run_revision, reference))],
            **uses(
                PAST_RULES,
                *elsewhere,
                "catalog",
                reference.setting,
                _COMMITS[reference],
                targets=[reference.side],
                after=["_crosscheck"],
                remembers=["revisions"],
            ),
        }


def read_baseline(job: Job) -> None:
    path = job.settings.baseline
    data = job.read_file(path, BASELINE_MEGABYTES) if os.path.lexists(path) else None
    stored: a.StoredBaseline = {"baseline": None, "problems": []}
    try:
        if isinstance(data, str):
            raise error(f"cannot read the baseline ({data})", "check the setting baseline")
        if data is not None:
            from ..inputs.baseline import parse

            stored["baseline"] = parse(data)
    except EvalError as failure:  # an error for `check`, but no reason to withhold the scores
        problems = [problem._replace(file=str(path)) for problem in failure.problems]
        stored["problems"] = [[problem.cause, problem.hint, problem.line] for problem in problems]
        job.problems.append(problems[0]._replace(level="note", cause=f"the baseline is not used ({problems[0].cause})"))
    job.save(a.BASELINE, stored)
    job.save(a.BASELINE_SPLITS, baseline_splits(stored["baseline"]) if stored["baseline"] else {})


def unpack_baseline(job: Job) -> None:
    job.save(BASELINE.side, as_side(job.load(a.BASELINE)["baseline"]))


def as_side(baseline: Baseline | None) -> Side:
    """Empty unless the baseline is of version 2."""
    from ..inputs.recipe import parse_recipe

    games = {p: game for p, game in baseline["games"].items() if "suggestion" in game} if baseline else {}
    texts = {package: game["recipe"].encode() for package, game in games.items() if "recipe" in game}
    builds = {package: game["build"] for package, game in games.items() if "build" in game}
    skipped = {package for package, build in builds.items() if not build["has_recipe"]}
    return {
        "rules": {
            "registry": baseline["patches"] if baseline else {},
            "suggestions": {package: game["suggestion"] for package, game in games.items()},
        },
        "games": None,
        "calendar": None,
        "catalog": {
            "recipes": {package: recipe for package, text in texts.items() if (recipe := parse_recipe(text)["recipe"])},
            "texts": {package: "" if package in skipped else text.decode("latin-1") for package, text in texts.items()},
            "unreadable": [],
            "abridged": True,
        },
        "builds": {"unknown": "" if builds else "the baseline holds none", "games": builds, "titles": {}},
        "analyser": None,
        "replay": None,
    }


def run_revision(reference: Reference, job: Job) -> None:
    from ..engine import builds

    code, commit, settings, name = PastCode(job), job.fact(_COMMITS[reference]), job.settings, reference.setting

    def cannot_run(why: str) -> EvalError:
        cause = f"the revision {getattr(settings, name)} ({commit['commit'][:8]}) cannot run, {why}"
        return error(cause, f"choose another {'base' if name == 'base' else 'revision'}")

    [(_, rules)] = PastRules(job, code).each([commit])
    if isinstance(rules, str):
        raise cannot_run(rules)
    unknown = Builds(unknown="the revision holds no catalog", games={}, titles={})
    found = Side(rules=rules, games=None, calendar=None, catalog=None, builds=unknown, analyser=None, replay=None)
    with code.exported(commit["commit"]) as export:
        found["analyser"] = source.analyser_digest(export.checkout)
        texts = None if settings.catalog.is_relative_to(settings.checkout) else recipe_texts(job)
        if settings.catalog.is_relative_to(code.state.top):
            folder = export.top / settings.catalog.relative_to(code.state.top)
            if contents := _read_catalog(job, export, folder):
                past, texts = catalog.load(folder, contents), catalog.as_texts(contents)
                unreadable = {readable(Path(p.file).name) for p in past.problems if p.level == "error"}
                found["catalog"] = {
                    "recipes": past.recipes,
                    "texts": {package: texts[file] for package, file in catalog.names_by_package(past.files).items()},
                    "unreadable": sorted(unreadable - {folder.name}),
                    "abridged": False,
                }
        if texts is not None:
            given, analyses = None if is_own_catalog(settings) else texts, frozen_analyses(job)
            answer = code.ask(export, lambda worker: builds.all_builds(worker, analyses, given))
            if answer.value is None:
                raise cannot_run(answer.failure)
            why = answer.value["unknown"]
            found["builds"] = {**answer.value, "unknown": why and f"at {commit['commit'][:8]} {why}"}
    job.save(reference.side, found)


def _read_catalog(job: Job, export: "Export", folder: Path) -> dict[str, bytes | str]:
    """What is linked in from outside the commit, such as a recipe that git ignores, becomes an input."""
    listed = catalog.recipe_paths(folder)
    looks = [("visible", str(folder)), *(("content", path) for path in ([] if isinstance(listed, str) else listed))]
    for kind, path in looks:
        if real := export.outside(path):
            job.depend_on({kind: {real: probe(kind, real)}})
    return catalog.read_folder(folder)
