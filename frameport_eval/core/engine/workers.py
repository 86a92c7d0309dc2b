"""A run's workers: one for each version of the code, whichever checkouts have it."""

import threading
from collections.abc import Callable
from itertools import count
from pathlib import Path

from frameport_eval.core.system.files import keep_newest

from .client import WORKER_CACHE, Launch, Worker

# How many questions make it worth using a second worker that is running, and starting one.
_QUESTIONS_WORTH_SHARING = 100
_QUESTIONS_WORTH_STARTING = 500

_SECOND_SUFFIX = " second"  # ends the name of a worker that only shares large batches

_MAX_CACHED_FILES = 10_000  # of compiled modules, and of parsed YAML texts


def second_worker_name(version: str, root: Path) -> str:
    """Return the name of the worker that shares a checkout's large batches."""
    return f"{version} {root}{_SECOND_SUFFIX}"


class Workers:
    """The pool of a run's workers, by name."""

    def __init__(self, launch: Launch, homes: Path, expected_builds: Callable[[], int]) -> None:
        """Each worker gets a scratch folder in `homes`.

        `expected_builds` says how many games this run will build if the code is new.
        """
        self._expected_builds = expected_builds
        self.launch = launch
        self.spare: list[Worker] = []  # these have started, and have no checkout yet
        self._homes = homes
        self._home_numbers = count()
        self._running: dict[str, Worker] = {}
        self._locks: dict[str, threading.Lock] = {}

    def lock(self, name: str) -> threading.Lock:
        """Return the lock that a thread must hold to use the worker of this name."""
        return self._locks.setdefault(name, threading.Lock())

    def get(self, name: str, root: Path) -> Worker:
        """Return the worker of this name. If none is running, start one in the checkout `root`."""
        if not self._is_running(name):
            self._running[name] = self._spare_or_new()
            self._running[name].root = root
        return self._running[name]

    def is_worth_sharing(self, second_name: str, questions: int) -> bool:
        """Whether the second worker of this name should take a part of so many questions."""
        if self._is_running(second_name):
            return questions >= _QUESTIONS_WORTH_SHARING
        return questions >= _QUESTIONS_WORTH_STARTING and self._has_idle_core()

    def start_ahead(self, second_name: str, root: Path) -> None:
        """Have a second worker import new code while the first does, if many builds will follow."""
        if self._expected_builds() >= _QUESTIONS_WORTH_SHARING and self._has_idle_core():
            self.get(second_name, root).send_unawaited("builds.declarations")

    def close_those_in(self, root: Path) -> None:
        """Close the workers that run in this checkout."""
        for name, worker in list(self._running.items()):
            if worker.root == root:
                with self.lock(name):
                    worker.close()

    def close_second_workers(self) -> None:
        """Close the second workers, to free their memory. No thread may be asking them."""
        for name, worker in self._running.items():
            if name.endswith(_SECOND_SUFFIX):
                worker.close()

    def close(self) -> None:
        """Close every worker, and trim their cache."""
        if self._running:
            for folder in ("bytecode", "yaml"):
                keep_newest(self.launch.steps / WORKER_CACHE / folder, _MAX_CACHED_FILES)
        while self._running:
            _, worker = self._running.popitem()
            worker.close()

    def _is_running(self, name: str) -> bool:
        return name in self._running and not self._running[name].closed

    def _has_idle_core(self) -> bool:
        # `list` takes a copy, since another thread may add a worker.
        running = [worker for worker in list(self._running.values()) if not worker.closed]
        return len(running) < self.launch.jobs

    def _spare_or_new(self) -> Worker:
        try:
            return self.spare.pop()
        except IndexError:
            return Worker(self.launch, self._homes / str(next(self._home_numbers)))
