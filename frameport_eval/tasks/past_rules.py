"""What the rules of past commits suggest for today's analyses. `diff`, `check` and `history` share these."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from ..engine import rules
from ..engine.client import Worker
from ..engine.pool import in_parallel
from ..inputs import intro_dates
from ..inputs.dates import is_iso
from ..inputs.export import Tree
from ..schema.records import Calendar, Commit, Registry, Rules
from ..system import console
from ..system.files import digest
from ..system.store import ItemStore
from . import artifacts as a
from .analyses import ANALYSES
from .checkout import CHECKOUT
from .facts import GIT_STATE, INTERPRETER
from .job import Job
from .needs import needs
from .past_code import PAST_CODE, PastCode

KEPT = 128  # revisions, the most recently used
PAST_RULES = needs(PAST_CODE, ANALYSES)
PAST_CALENDARS = needs(CHECKOUT, GIT_STATE, a.INTRO_DATES)


class PastRules:
    """An answer is remembered under what the rules read of their commit.

    So any commit that agrees on those files shares it, and an edit to the app's screens costs no run.
    """

    def __init__(self, job: Job, code: PastCode) -> None:
        job.require(PAST_RULES)
        self._job = job
        self._code = code
        self._frozen = job.read(a.FROZEN)
        self._key = digest(self._frozen)
        self._store = ItemStore(job.settings.steps / "revisions", f"{job.tool} {job.fact(INTERPRETER)}")

    def each(self, commits: Sequence[Commit]) -> Iterator[tuple[Commit, Rules | str]]:
        """In any order, and one at a time, since each is large. A revision that cannot run gives the reason."""
        stale = []
        for commit in commits:
            if stored := self._recall(self._code.tree(commit["commit"])):
                yield commit, orjson.loads(stored)
            else:
                stale.append(commit)
        with console.progress("running past revisions", len(stale) if len(stale) > 4 else 0) as advance:
            for commit, found in in_parallel(self._run, stale, self._job.settings.jobs):
                yield commit, found if isinstance(found, str) else orjson.loads(found)
                advance()
        self._store.prune(max(KEPT, 2 * len(commits)))

    def _recall(self, tree: Tree) -> bytes | None:
        def holds(condition: Any) -> bool:
            inside, outside = condition
            same = all(tree.see(path, as_folder) == then for path, as_folder, then in inside)
            return same and self._job.reads_unchanged(outside)

        if not (stored := self._store.recall(self._key, holds)):
            return None
        (_, outside), found = stored
        self._job.depend_on(outside)
        return found

    def _run(self, commit: Commit) -> tuple[Commit, bytes | str]:
        def question(worker: Worker) -> Rules:
            return {
                "registry": rules.registry(worker),
                "suggestions": rules.suggest(worker, json.loads(self._frozen))[0],
            }

        if stored := self._recall(tree := self._code.tree(commit["commit"])):  # an earlier one of this batch's
            return commit, stored
        with self._code.exported(commit["commit"], tree) as export:
            answer = self._code.ask(export, question)
            if answer.value is None:
                return commit, answer.failure
            inside = [(path, as_folder, tree.see(path, as_folder)) for path, as_folder in answer.inside(export)]
        stored = orjson.dumps(answer.value)
        self._store.keep(self._key, (inside, answer.outside), stored)
        return commit, stored


class PastCalendars:
    """Today's dates, so that only the rules vary, with those of any patch that has since been deleted."""

    def __init__(self, job: Job) -> None:
        job.require(PAST_CALENDARS)
        self._job = job
        self._dates: Mapping[str, str | None] = job.load(a.INTRO_DATES)["dates"]

    def of(self, registry: Registry) -> Calendar:
        state = self._job.fact(GIT_STATE)
        if gone := registry.keys() - self._dates.keys():
            found = {} if state.unavailable else intro_dates.look_up(self._job.settings.checkout, state, gone)
            self._dates = {**self._dates, **{p: found[p] if is_iso(found.get(p)) else None for p in gone}}
        return {"dates": {patch: self._dates[patch] for patch in registry}, "uncommitted": []}
