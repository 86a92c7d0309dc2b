"""Putting one batch of questions to one or two workers."""

import os
from collections import deque
from functools import partial

from frameport_eval.core.errors import InputChangedError
from frameport_eval.core.system.files import shown
from frameport_eval.core.system.threads import together

from .answers import CHECKED_FOR_STATE, Batch
from .client import LOADING, Replies, Worker
from .code import LOCATION, Code
from .workers import Workers, second_worker_name

_FIRST_JOB = "rules.registry"  # if it has no stored answer, the code is new
_CHUNK_SIZE = 10  # how many questions one of two workers takes at a time


class Attempt:
    """One try at answering a batch. The engine decides whether to keep the replies."""

    def __init__(
        self, code: Code, pool: Workers, batch: Batch, worker_name: str, carries_state: bool
    ) -> None:
        """If the code `carries_state`, a single unused worker gets the questions in order."""
        self._code = code
        self._pool = pool
        self._batch = batch
        self._carries_state = carries_state
        self.workers = [self._suitable_worker(worker_name)]

    def ask(self) -> Replies:
        """Return each item's reply. If FramePort cannot start, that failure is every reply."""
        names = list(self._batch.items)
        self._add_second_worker_if_useful()
        if len(self.workers) == 1:
            chunks = deque([names])
        else:
            starts = range(0, len(names), _CHUNK_SIZE)
            chunks = deque(names[start : start + _CHUNK_SIZE] for start in starts)

        replies: Replies = {}
        shares = [partial(self._work_through, worker, chunks) for worker in self.workers]
        for share in together(*shares):
            replies |= share
        has_start_up_failed = LOADING in replies and LOADING not in self._batch.items
        if has_start_up_failed:
            return {name: {**replies[LOADING], "name": LOADING} for name in names}
        return replies

    def reveals_state(self, replies: Replies) -> bool:
        """Whether the code is newly found to carry state from one game to the next.

        The first game of each game engine is asked about again, and must get the same answer.
        """
        job, items = self._batch.job, self._batch.items
        if self._carries_state or job not in CHECKED_FOR_STATE or len(items) < 2:
            return False
        if has_failure(replies):
            return False
        first_of_engine = {}
        for name in reversed(list(items)):  # an earlier game takes the place of a later one
            first_of_engine[str(items[name].get("engine"))] = name
        repeated = {name: items[name] for name in first_of_engine.values()}
        again = dict(self.workers[0].replies(job, repeated))
        return any(again[name].get("ok") != replies[name]["ok"] for name in again)

    def files_read(self) -> list[str] | None:
        """Return the paths that the workers have read.

        Return None if the replies may not hold for this checkout: a worker that runs in another
        has read a file that differs here, or a file beside the work tree.
        Raise `InputChangedError` if a file has changed under this checkout's own worker.
        """
        files = self._code.files
        paths: set[str] = set()
        for worker in self.workers:
            depfile = worker.call("serve.reads")
            has_read_beside_work_tree = any(map(self._is_beside_work_tree, depfile))
            if worker.root == files.root:
                files.require_unchanged(depfile)
            elif has_read_beside_work_tree or files.first_difference(depfile):
                return None
            paths.update(depfile)
            if has_read_beside_work_tree:
                paths.add(LOCATION)
        if files.is_work_tree and (changed := self._code.manifest.first_change()):
            raise InputChangedError(shown(changed))
        return sorted(paths)

    def close_workers(self) -> None:
        for worker in self.workers:
            worker.close()

    def _suitable_worker(self, name: str) -> Worker:
        """Return the worker of this name, restarted if its past could change its answers."""
        worker = self._pool.get(name, self._code.files.root)
        if not worker.has_loaded:
            return worker
        needs_new_catalog = not worker.has_catalog(self._batch.recipes)
        if self._carries_state or (needs_new_catalog and worker.reads_other_recipes):
            worker.close()
            worker = self._pool.get(name, self._code.files.root)
        return worker

    def _add_second_worker_if_useful(self) -> None:
        """Add a second worker for a large batch. For new code, one may start ahead of need."""
        root = self._code.files.root
        name = second_worker_name(self._code.version, root)
        if self._batch.job == _FIRST_JOB:
            self._pool.start_ahead(name, root)
        if not self._carries_state and self._pool.is_worth_sharing(name, len(self._batch.items)):
            self.workers.append(self._suitable_worker(name))

    def _work_through(self, worker: Worker, chunks: deque[list[str]]) -> Replies:
        """Have a worker answer chunks of names until none is left. Two threads may share them.

        If its start-up fails, return only that reply, under the name `LOADING`.
        """
        if failed_reply := worker.load(self._batch.recipes):
            return {LOADING: failed_reply}
        replies: Replies = {}
        while True:
            try:
                names = chunks.popleft()
            except IndexError:
                return replies
            items = {name: self._batch.items[name] for name in names}
            replies.update(worker.replies(self._batch.job, items, self._batch.timeout_factor))

    def _is_beside_work_tree(self, path: str) -> bool:
        """Whether a depfile's path is a file below the folder that holds the work tree.

        A commit's checkout lies elsewhere, so its code would not find such a file.
        """
        parent = os.path.join(self._pool.launch.checkout.parent, "")
        return path.startswith(parent) and not path.endswith(os.sep)


def has_failure(replies: Replies) -> bool:
    return any("error" in reply for reply in replies.values())
