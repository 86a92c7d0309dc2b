"""Asking one question of many past commits."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

import orjson

from frameport_eval.core.engine.client import AccidentError, in_parallel
from frameport_eval.core.git.tree import Tree, UnavailableError
from frameport_eval.core.records import Commit, Skip
from frameport_eval.core.system import console

from .job import Job
from .past_code import CannotRunError, PastCode, PastCommit

FOLDER = "revisions"  # below `_steps`
_KEPT = 512  # answers, the most recently used
T = TypeVar("T")


class PastAnswers(Generic[T]):
    """What past commits answer to `ask`. `key` stands for the question. It needs `PAST_CODE`.

    An answer is remembered under what was read of its commit. So any commit that agrees on those files shares it,
    and an edit to the app's screens costs no run.
    """

    def __init__(self, job: Job, key: str, ask: Callable[[PastCommit], T]) -> None:
        self._job = job
        self._code = PastCode(job)
        self._key = key
        self._ask = ask
        self._store = job.store(FOLDER)

    def each(self, commits: Sequence[Commit]) -> Iterator[tuple[Commit, T | Skip]]:
        """Yield each commit with its answer, or with why it cannot run: in any order, and singly, as some are large."""
        stale = []
        for commit in commits:
            tree = self._code.tree(commit["commit"])
            if stored := self._code.recall(self._store, self._key, tree):
                yield commit, orjson.loads(stored)
            else:
                stale.append((commit, tree))
        with console.progress("running past revisions", len(stale) if len(stale) > 4 else 0) as advance:
            for commit, found in in_parallel(lambda one: (one[0], self._run(one[1])), stale, self._job.settings.jobs):
                yield commit, found if isinstance(found, Skip) else orjson.loads(found)
                advance()
        self._store.prune(max(_KEPT, 2 * len(commits)))

    def _run(self, tree: Tree) -> bytes | Skip:
        if stored := self._code.recall(self._store, self._key, tree):  # from an earlier commit of this batch
            return stored
        try:
            with self._code.apart(tree) as past:
                answer = orjson.dumps(self._ask(past))
                self._store.keep(self._key, past.condition(), answer)
        except CannotRunError as failure:
            return Skip(failure.reason)
        except (UnavailableError, AccidentError) as failure:
            self._job.transient = True
            return Skip(failure.problems[0].cause)
        return answer
