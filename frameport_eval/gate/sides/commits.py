"""The side of a commit, and what `lint` says of it."""

import pickle
from collections.abc import Callable, Iterator
from typing import TypeVar

from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.graph.facts import REPOSITORY
from frameport_eval.core.graph.past_code import PastCode
from frameport_eval.core.inputs import crosscheck
from frameport_eval.core.inputs.catalog import names_by_package
from frameport_eval.core.records import Commit
from frameport_eval.snapshot.tasks import APKS

from .model import Side
from .side import make_side, source_problems
from .sources import COMMAND_LINE_SETTINGS, OUTSIDE_CATALOG, CommitSource

T = TypeVar("T")

_KEPT_SIDES = 8


def commit_side(job: Job, source: CommitSource) -> Side:
    side = _remembered(job, source, "side", lambda: make_side(job, source))
    if side.builds.unknown:
        side.builds.unknown = f"at {source.past.tree.commit[:8]} {side.builds.unknown}"
    return side


def missing_side(job: Job, commit: Commit, failure: EvalError) -> Side:
    """Return the side of a commit whose files cannot be had."""
    job.transient = True
    problem = failure.problems[0]
    return Side(commit, missing=f"{problem.cause}; {problem.hint}")


def commit_problems(job: Job, source: CommitSource, commit: Commit) -> list[Problem]:
    """Lint a commit."""

    def lint() -> list[Problem]:
        return [*source_problems(job, source), *_date_problems(source, commit["date"])]

    return _remembered(job, source, f"lint {commit['date']}", lint)


def _date_problems(source: CommitSource, day: str) -> Iterator[Problem]:
    """Check a commit's dates. Its own day stands for today, so its verdict never changes."""
    recipes = source.recipes
    for package, name in names_by_package(recipes.loaded.files).items():
        keys = recipes.loaded.files[name]["keys"]
        for problem in crosscheck.check_dates(recipes.loaded.recipes[package], keys, day, day):
            yield problem._replace(file=str(recipes.folder / name))


def _remembered(job: Job, source: CommitSource, name: str, make: Callable[[], T]) -> T:
    """Return a result for a commit. Any commit that agrees on all that was read shares it."""
    settings = job.settings
    places = (settings.checkout, settings.catalog, settings.snapshot, settings.file)
    outside = job.fact(OUTSIDE_CATALOG) if source.is_earlier else None
    apks = settings.dumps and job.fact(APKS)
    typed = job.fact(COMMAND_LINE_SETTINGS)
    context = (places, typed, apks, outside, settings.public_analyses, job.fact(REPOSITORY).top)
    store = job.store("sides", ascii(context))
    result: T
    if stored := PastCode(job).recall(store, name, source.past.tree):
        result = pickle.loads(stored)
        return result
    result = make()
    condition = source.past.condition()
    if not job.transient:
        store.keep(name, condition, pickle.dumps(result))
        store.prune(2 * _KEPT_SIDES)
    return result
