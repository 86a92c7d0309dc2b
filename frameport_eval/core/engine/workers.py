"""A run's workers: one for each version of the code, whichever checkouts have it."""

import threading
from collections.abc import Callable
from itertools import count
from pathlib import Path

from frameport_eval.core.system.files import keep_newest

from .client import MEMORY, Launch, Worker

# How many questions pay for a second worker.
_WORTH_SHARING = 100
_WORTH_STARTING = 500
_REMEMBERED = 10_000  # compiled modules, and parsed YAML texts


class Workers:
    def __init__(self, launch: Launch, homes: Path, expected_builds: Callable[[], int]) -> None:
        """Each worker gets a scratch folder in `homes`.

        `expected_builds` says how many games this run will build if the code is new.
        """
        self._expected_builds = expected_builds
        self.launch = launch
        self.spare: list[Worker] = []  # these have started, and have no checkout yet
        self._homes = homes
        self._numbers = count()
        self._running: dict[str, Worker] = {}
        self._locks: dict[str, threading.Lock] = {}

    def turn(self, name: str) -> threading.Lock:
        """Return the lock that a thread must hold to use the worker of this name."""
        return self._locks.setdefault(name, threading.Lock())

    def get(self, name: str, root: Path) -> Worker:
        """Return the worker of this name. If none is running, one starts in the checkout `root`."""
        if name not in self._running or self._running[name].closed:
            self._running[name] = self._new()
            self._running[name].root = root
        return self._running[name]

    def can_share(self, second: str, questions: int) -> bool:
        """Whether the worker named `second` should take a part of so many questions."""
        if second in self._running and not self._running[second].closed:
            return questions >= _WORTH_SHARING
        return questions >= _WORTH_STARTING and self._has_idle_core()

    def start_ahead(self, second: str, root: Path) -> None:
        """Have a second worker import new code while the first does, if the builds will pay for it."""
        if self._expected_builds() >= _WORTH_SHARING and self._has_idle_core():
            self.get(second, root).send_unawaited("builds.declarations")

    def _has_idle_core(self) -> bool:
        return sum(not worker.closed for worker in list(self._running.values())) < self.launch.jobs

    def close_those_in(self, root: Path) -> None:
        for name, worker in list(self._running.items()):
            if worker.root == root:
                with self.turn(name):
                    worker.close()

    def close(self) -> None:
        if self._running:
            for folder in ("bytecode", "yaml"):
                keep_newest(self.launch.steps / MEMORY / folder, _REMEMBERED)
        while self._running:
            self._running.popitem()[1].close()

    def _new(self) -> Worker:
        try:
            return self.spare.pop()
        except IndexError:
            return Worker(self.launch, self._homes / str(next(self._numbers)))
