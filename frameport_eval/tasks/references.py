"""The states that the working tree is compared with: git revisions, and the baseline."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..engine.worker.probes import probe
from ..inputs import catalog, source
from ..schema.errors import EvalError, error
from ..schema.records import Baseline, Builds, Reference
from ..settings.project import BASELINE_MEGABYTES
from ..system.files import readable
from . import artifacts as a
from .analyses import frozen_analyses
from .artifacts import paths
from .declare import ENGINE, TaskDict, action, uses
from .facts import AGAINST, BASE, GIT_STATE, UNVERSIONED
from .job import Job
from .recipes import is_own_catalog, recipe_files, recipe_texts
from .session import Session

if TYPE_CHECKING:
    from ..inputs.export import Export

REVISIONS = {"base": BASE, "against": AGAINST}


def references() -> list[str]:
    """The settings that name one in this run."""
    return [name for name in a.REFERENCES if getattr(Session.current.settings, name)]


def task__baseline() -> TaskDict:
    """read the accepted results"""
    return {
        "actions": [action(read_baseline)],
        "file_dep": [Session.current.settings.baseline],
        "targets": paths(a.BASELINE, a.BASELINE_SPLITS),
        **uses("baseline", despite_errors=True),
    }


def task_references() -> Iterator[TaskDict]:
    settings = Session.current.settings
    elsewhere = [] if settings.catalog.is_relative_to(settings.checkout) else recipe_files()
    for name in references():
        task = {"basename": f"_reference:{name}", "targets": paths(a.REFERENCE[name])}
        if name == "baseline":
            work = {"doc": "unpack the baseline", "actions": [action(unpack_baseline)], "file_dep": paths(a.BASELINE)}
            yield task | work | uses()
            continue
        yield task | {
            "doc": f"run the revision that the setting {name} names",
            "actions": [action(partial(run_revision, name))],
            "file_dep": paths(a.FROZEN) + elsewhere,
            **uses(
                *ENGINE,
                "catalog",
                name,
                GIT_STATE,
                REVISIONS[name],
                UNVERSIONED,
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
    games = stored["baseline"]["games"] if stored["baseline"] else {}
    job.save(a.BASELINE_SPLITS, {package: game["split"] for package, game in games.items() if game["split"]})


def unpack_baseline(job: Job) -> None:
    job.save(a.REFERENCE["baseline"], as_reference(job.load(a.BASELINE)["baseline"]))


def as_reference(baseline: Baseline | None) -> Reference:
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
        "recipes": {package: recipe for package, text in texts.items() if (recipe := parse_recipe(text)["recipe"])},
        "texts": {package: "" if package in skipped else text.decode("latin-1") for package, text in texts.items()},
        "unreadable": [],
        "builds": {"unknown": "" if builds else "the baseline holds none", "games": builds, "titles": {}},
        "analyser": "",
    }


def run_revision(name: str, job: Job) -> None:
    from ..engine import builds
    from .past_code import PastCode
    from .past_rules import PastRules

    code, commit, settings = PastCode(job), job.fact(REVISIONS[name]), job.settings

    def cannot_run(why: str) -> EvalError:
        cause = f"the revision {getattr(settings, name)} ({commit['commit'][:8]}) cannot run, {why}"
        return error(cause, f"choose another {'base' if name == 'base' else 'revision'}")

    [(_, rules)] = PastRules(job, code).each([commit])
    if isinstance(rules, str):
        raise cannot_run(rules)
    unknown = Builds(unknown="the revision holds no catalog", games={}, titles={})
    found = Reference(rules=rules, recipes=None, texts={}, unreadable=[], builds=unknown, analyser="")
    with code.exported(commit["commit"]) as export:
        found["analyser"] = source.analyser_digest(export.checkout)
        texts = None if settings.catalog.is_relative_to(settings.checkout) else recipe_texts(job)
        if settings.catalog.is_relative_to(code.state.top):
            folder = export.top / settings.catalog.relative_to(code.state.top)
            if contents := _read_catalog(job, export, folder):
                past, texts = catalog.load(folder, contents), catalog.as_texts(contents)
                unreadable = {readable(Path(p.file).name) for p in past.problems if p.level == "error"}
                found["recipes"], found["unreadable"] = past.recipes, sorted(unreadable - {folder.name})
                found["texts"] = {
                    package: texts[file] for package, file in catalog.names_by_package(past.files).items()
                }
        if texts is not None:
            given, analyses = None if is_own_catalog(settings) else texts, frozen_analyses(job)
            answer = code.ask(export, lambda worker: builds.all_builds(worker, analyses, given))
            if answer.value is None:
                raise cannot_run(answer.failure)
            why = answer.value["unknown"]
            found["builds"] = {**answer.value, "unknown": why and f"at {commit['commit'][:8]} {why}"}
    job.save(a.REFERENCE[name], found)


def _read_catalog(job: Job, export: "Export", folder: Path) -> dict[str, bytes | str]:
    """What is linked in from outside the commit, such as a recipe that git ignores, becomes an input."""
    listed = catalog.recipe_paths(folder)
    looks = [("visible", str(folder)), *(("content", path) for path in ([] if isinstance(listed, str) else listed))]
    for kind, path in looks:
        if real := export.outside(path):
            job.depend_on({kind: {real: probe(kind, real)}})
    return catalog.read_folder(folder)
