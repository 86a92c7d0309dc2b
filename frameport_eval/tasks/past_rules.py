"""What the rules of past commits suggest for today's analyses. `diff`, `check` and `history` share these."""

import json
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import orjson

from ..engine import rules
from ..engine.client import Worker
from ..engine.pool import in_parallel
from ..inputs import intro_dates
from ..inputs.dates import is_iso
from ..inputs.export import Tree
from ..schema.records import Calendar, Commit, Registry, Rules
from ..system import console
from ..system.files import digest, keep_newest, read_sealed, write_sealed
from . import artifacts as a
from .facts import GIT_STATE, INTERPRETER
from .job import Job
from .past_code import Looks, PastCode

KEPT = 128  # revisions, the most recently used
KEPT_PATTERNS = 64


class PastRules:
    """For a task that can use `PastCode` and reads the frozen analyses.

    An answer is remembered under what the rules read of their commit. So any commit that agrees on those files
    shares it, and an edit to the app's screens costs no run.
    """

    def __init__(self, job: Job, code: PastCode) -> None:
        self._job, self._code, self._frozen = job, code, job.read(a.FROZEN)
        self._key = f"{job.tool} {job.fact(INTERPRETER)} {digest(self._frozen)}"
        self._folder = job.settings.steps / "revisions"
        self._patterns: list[Looks] = json.loads(read_sealed(self._folder / "patterns", self._key) or "[]")
        self._lock = threading.Lock()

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
        keep_newest(self._folder / "rules", max(KEPT, 2 * len(commits)))

    def _place(self, tree: Tree, looks: Looks) -> tuple[Path, str]:
        name = digest(ascii([(path, tree.see(path, as_folder)) for path, as_folder in looks]).encode())
        return self._folder / "rules" / name, f"{self._key} {name}"

    def _recall(self, tree: Tree) -> bytes | None:
        for looks in list(self._patterns):
            if stored := read_sealed(*(place := self._place(tree, looks))):
                reads, _, found = stored.partition(b"\n")
                if self._job.reads_unchanged(outside := json.loads(reads)):
                    self._job.depend_on(outside)
                    with suppress(OSError):
                        os.utime(place[0])
                    return found
        return None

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
            stored, looks = orjson.dumps(answer.value), json.loads(json.dumps(answer.inside(export)))
        with self._lock:
            write_sealed(*self._place(tree, looks), json.dumps(answer.outside).encode() + b"\n" + stored)
            self._patterns = [looks, *(other for other in self._patterns if other != looks)][:KEPT_PATTERNS]
            write_sealed(self._folder / "patterns", self._key, json.dumps(self._patterns).encode())
        return commit, stored


class PastCalendars:
    """Today's dates, so that only the rules vary, with those of any patch that has since been deleted."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._dates: Mapping[str, str | None] = job.load(a.INTRO_DATES)["dates"]

    def of(self, registry: Registry) -> Calendar:
        state = self._job.fact(GIT_STATE)
        if gone := registry.keys() - self._dates.keys():
            found = {} if state.unavailable else intro_dates.look_up(self._job.settings.checkout, state, gone)
            self._dates = {**self._dates, **{p: found[p] if is_iso(found.get(p)) else None for p in gone}}
        return {"dates": {patch: self._dates[patch] for patch in registry}, "uncommitted": []}
