"""A checkout's code, with its answers stored. A worker starts only for a question that is new."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from frameport_eval.core.errors import Problem
from frameport_eval.core.system.store import Memo, Store, key_of

from .answers import Batch, StoredAnswers
from .attempt import Attempt, has_failure
from .catalog import RecipeSet
from .client import AccidentError, Answerer, Replies, Reply
from .code import Code
from .workers import Workers

T = TypeVar("T")


class Engine(Answerer):
    """Answers from the store, and asks a worker for the rest.

    Its catalog is switched off until `with_recipes` gives it one.
    """

    def __init__(self, code: Code, workers: Workers, store: Store) -> None:
        self.launch = workers.launch
        self._code = code
        self._workers = workers
        self._memo = Memo(store, code.declared, code.digest, code.depend_on)
        self._answers = StoredAnswers(self._memo)
        self._recipes: RecipeSet | None = None
        self._jobs_asked: set[str] = set()  # shared with the copies that `with_recipes` makes

    def with_recipes(self, recipes: RecipeSet) -> "Engine":
        """Return the same engine, with these files as its catalog."""
        engine = copy.copy(self)
        engine._recipes = recipes
        return engine

    def warnings(self) -> list[Problem]:
        """Return a warning if the code carries state in one of the jobs that it has been asked."""
        if self._jobs_asked.isdisjoint(self._answers.jobs_with_state()):
            return []
        cause = (
            "the code carries state from one game to the next, so a game's build depends on "
            "the games before it, and every edit builds all games again"
        )
        hint = "look for a module-level list, set or dict that a rule or the install step changes"
        return [Problem("warning", "carries-state", cause, hint)]

    def replies(
        self, job: str, items: Mapping[str, Any], timeout_factor: float = 1
    ) -> Iterator[tuple[str, Reply]]:
        self._jobs_asked.add(job)
        batch = Batch(job, items, self._recipes, timeout_factor)
        found = self._answers.find(batch)
        if len(found) < len(items):
            with self._workers.lock(self._code.version):
                # Another checkout with the same code may have asked while this one waited.
                found = self._answers.find(batch)
                if len(found) < len(items):
                    found |= self._ask_workers(batch, batch.without(found))
        return ((name, found[name]) for name in items)

    def derive(
        self,
        key_parts: Sequence[Any],
        compute: Callable[[Mapping[str, str], Callable[[str], bytes]], T],
    ) -> T:
        """Return what `compute` makes of the code's own files, from the store if it can.

        `compute` is given the manifest's digests, and a function that reads one of those paths.
        `key_parts` are plain values that tell this result from others of the same code.
        """
        key = key_of("derived", *key_parts)
        found: dict[str, T] = self._memo.get({key: key})
        if key in found:
            return found[key]
        files_read = set()

        def read(path: str) -> bytes:
            files_read.add(path)
            return self._code.files.read(path)

        result = compute(self._code.manifest.digests, read)
        self._memo.put(files_read, {key: result})
        return result

    def _ask_workers(self, whole: Batch, unanswered: Batch) -> Replies:
        """Have workers answer, again if need be, until their replies can be trusted. Store those.

        Code that carries state gets the `whole` batch, and any other only the `unanswered` part.
        """
        worker_name = self._code.version  # checkouts with the same code share one worker
        while True:
            carries_state = bool(self._answers.jobs_with_state())
            batch = whole if carries_state else unanswered
            attempt = Attempt(self._code, self._workers, batch, worker_name, carries_state)
            try:
                replies = attempt.ask()
                reveals_state = attempt.reveals_state(replies)
                files_read = attempt.files_read()
            except AccidentError:
                attempt.workers[0].close()  # so that a retry of the task gets a new one
                raise

            if files_read is None:
                # The shared worker's checkout differs from this one. Ask a worker of our own.
                worker_name = f"{self._code.version} {self._code.files.root}"
            elif reveals_state:
                # An answer depended on the games before it. Ask about all games, in order.
                self._answers.note_state(batch.job, files_read)
            elif any(worker.may_hold_stale_recipes for worker in attempt.workers):
                # The code may have kept recipes of an earlier catalog. Ask fresh workers.
                attempt.close_workers()
            else:
                break

        if has_failure(replies):
            attempt.close_workers()  # an import may have stopped halfway
        own_recipe_only = not any(worker.reads_other_recipes for worker in attempt.workers)
        self._answers.keep(batch, replies, files_read, own_recipe_only)
        return replies
