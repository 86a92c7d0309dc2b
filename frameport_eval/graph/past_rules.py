"""What the rules of past commits say of today's analyses. `diff` and `history` share these suggestions."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import orjson

from .. import console
from ..engine import rules
from ..engine.client import Launch, WorkerLostError
from ..engine.pool import Start, in_parallel
from ..errors import EvalError, Problem
from ..files import digest, read_sealed, remove_tree, write_sealed
from ..inputs import intro_dates, revisions
from ..inputs.dates import is_iso
from ..inputs.git import Blob, Repository
from ..records import Calendar, Commit, Rules
from . import artifacts as a
from .job import Job

KEPT = 64  # revisions, the most recently used


class PastRules:
    """For a step that reads the frozen analyses and the intro dates, and watches the interpreter and the history."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._repository = Repository(job.settings.checkout)
        self._frozen = job.read(a.FROZEN)
        self._key = f"{job.tool} {job.outside.interpreter} {digest(self._frozen)}"
        self._folder = job.settings.steps / "revisions"
        self._dates = dict(job.load(a.INTRO_DATES))

    def each(self, commits: Sequence[Commit]) -> Iterator[tuple[Commit, Rules | Problem]]:
        """In any order, and one at a time, since each is large. A revision that cannot run gives the reason."""
        stale = []
        for commit in commits:
            blobs = revisions.source_at(self._repository, commit["commit"])
            if stored := read_sealed(*self._place(blobs)):
                with suppress(OSError):
                    os.utime(self._place(blobs)[0])
                yield commit, orjson.loads(stored)
            else:
                stale.append((commit, blobs, self._job.outside.scratch()))
        with console.progress("running past revisions", len(stale) if len(commits) > 1 else 0) as advance:
            for commit, result in in_parallel(self._run, stale, self._job.settings.jobs):
                yield commit, result if isinstance(result, Problem) else orjson.loads(result)
                advance()
        for old in sorted(self._folder.glob("*"), key=os.path.getmtime)[: -max(KEPT, len(commits))]:
            old.unlink()

    def calendar(self, past: Rules) -> Calendar:
        """Today's dates, so that only the rules vary, with those of any patch that has since been deleted."""
        state = self._job.outside.history
        if gone := past["registry"].keys() - self._dates.keys():
            found = intro_dates.look_up(self._job.settings.checkout, state, gone)
            self._dates |= {patch: day if is_iso(day) else None for patch, day in found.items()}
        return {"dates": {patch: self._dates[patch] for patch in past["registry"]}, "uncommitted": []}

    def _place(self, blobs: list[Blob]) -> tuple[Path, str]:
        name = digest(json.dumps(blobs).encode())
        return self._folder / name, f"{self._key} {name}"

    def _run(self, item: tuple[Commit, list[Blob], Path], start: Start) -> tuple[Commit, bytes | Problem]:
        commit, blobs, folder = item
        settings = self._job.settings
        revisions.export(self._repository, blobs, folder)
        try:
            with start(Launch(settings.python, folder / "src", folder / "home", settings.timeout)) as worker:
                past: Rules = {
                    "registry": rules.describe(worker)[0],
                    "suggestions": rules.suggest(worker, json.loads(self._frozen))[0],
                }
        except EvalError as failure:
            self._job.lasting &= not isinstance(failure, WorkerLostError)
            problem = failure.problems[0]
            inside = Path(problem.file).relative_to(folder).as_posix() if problem.file.startswith(str(folder)) else ""
            cause = problem.cause.replace(os.path.join(folder, ""), "").replace(settings.python, "this interpreter")
            return commit, problem._replace(
                cause=f"{inside}:{problem.line}: {cause}" if inside else cause, file="", line=0
            )
        finally:
            remove_tree(folder)
        write_sealed(*self._place(blobs), stored := orjson.dumps(past))
        return commit, stored
