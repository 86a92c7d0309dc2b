"""What the rules of past commits suggest, and the dates to score them by."""

import json
from collections.abc import Iterator, Mapping, Sequence

import orjson

from frameport_eval.core.engine import rules
from frameport_eval.core.engine.client import AccidentError, in_parallel
from frameport_eval.core.git.tree import Tree, UnavailableError
from frameport_eval.core.graph.facts import CHECKOUT, GIT_STATE
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.needs import needs
from frameport_eval.core.graph.past_code import CannotRunError, PastCode
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.core.records import Commit, Registry, Rules
from frameport_eval.core.system import console
from frameport_eval.core.system.files import digest
from frameport_eval.score.dates import intro_dates

from .model import Calendar, Skip

KEPT = 128  # revisions, the most recently used
PAST_CALENDARS = needs(CHECKOUT, GIT_STATE)


class PastRules:
    """What past commits' rules suggest for one set of analyses.

    An answer is remembered under what the rules read of their commit. So any commit that agrees on those files
    shares it, and an edit to the app's screens costs no run.
    """

    def __init__(self, job: Job, code: PastCode, frozen: bytes) -> None:
        self._job = job
        self._code = code
        self._frozen = frozen
        self._key = digest(frozen)
        self._store = job.store("revisions")

    def each(self, commits: Sequence[Commit]) -> Iterator[tuple[Commit, Rules | Skip]]:
        """Yield each commit with its rules, or with why it cannot run: in any order, and singly, as each is large."""
        stale = []
        for commit in commits:
            if stored := self._recall(self._code.tree(commit["commit"])):
                yield commit, orjson.loads(stored)
            else:
                stale.append(commit)
        with console.progress("running past revisions", len(stale) if len(stale) > 4 else 0) as advance:
            for commit, found in in_parallel(self._run, stale, self._job.settings.jobs):
                yield commit, found if isinstance(found, Skip) else orjson.loads(found)
                advance()
        self._store.prune(max(KEPT, 2 * len(commits)))

    def _recall(self, tree: Tree) -> bytes | None:
        if not (stored := self._store.recall(self._key, self._code.holds(tree))):
            return None
        (_, outside), found = stored
        self._job.depend_on(outside)
        return found

    def _run(self, commit: Commit) -> tuple[Commit, bytes | Skip]:
        tree = self._code.tree(commit["commit"])
        if stored := self._recall(tree):  # an earlier commit of this batch may have given it
            return commit, stored
        try:
            return commit, self._ask(tree)
        except CannotRunError as failure:
            return commit, Skip(failure.reason)
        except (UnavailableError, AccidentError) as failure:
            self._job.transient = True
            return commit, Skip(failure.problems[0].cause)

    def _ask(self, tree: Tree) -> bytes:
        with self._code.apart(tree) as past, past.new_worker() as worker:
            worker.call("rules.load")
            registry = rules.registry(worker)
            suggestions, _ = rules.suggest(worker, json.loads(self._frozen))
        stored = orjson.dumps(Rules(registry=registry, suggestions=suggestions))
        self._store.keep(self._key, past.condition(), stored)
        return stored


class PastCalendars:
    """Today's dates, so that only the rules vary, with those of any patch that has since been deleted."""

    def __init__(self, job: Job, dates: Mapping[str, str | None]) -> None:
        self._job = job
        self._dates = dates

    def of(self, registry: Registry) -> Calendar:
        state = self._job.fact(GIT_STATE)
        if gone := registry.keys() - self._dates.keys():
            found = {} if state.unavailable else intro_dates.look_up(self._job.settings.checkout, state, gone)
            self._dates = {**self._dates, **{p: found[p] if is_iso(found.get(p)) else None for p in gone}}
        return {"dates": {patch: self._dates[patch] for patch in registry}, "uncommitted": []}
