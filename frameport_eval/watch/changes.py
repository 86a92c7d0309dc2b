"""Waiting until something that a run has looked at is different."""

import os
import time
from collections.abc import Generator
from contextlib import closing, suppress

import watchfiles

from frameport_eval.core.system.files import COARSEST_CLOCK, shown, stamp
from frameport_eval.core.worker.shared import path_digest

Inputs = dict[str, str]  # a path -> its digest or its stamp. A folder's path ends in a separator

POLL_MILLISECONDS = 250


class Changes:
    """Finds changed inputs by their content. File events only wake it sooner, since some are missed on WSL 2."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[str, str]] = {}  # path -> its stamp and its digest

    def first(self, inputs: Inputs) -> str | None:
        """Return the name of an input that has changed, if any has."""
        for path, then in inputs.items():
            now = stamp(path) if then.startswith("stamp ") else self._digest(path)
            if now != then:
                return f"the folder {shown(path)}" if path.endswith(os.sep) else shown(path)
        return None

    def wait(self, inputs: Inputs) -> str:
        folders = _folders(inputs)
        while True:
            with (
                suppress(OSError),
                closing(_events(folders)) as events,
            ):  # a folder is gone, or there are too many
                for _ in events:
                    if changed := self.first(inputs):
                        return changed
            if changed := self.first(inputs):
                return changed
            time.sleep(POLL_MILLISECONDS / 1000)

    def _digest(self, path: str) -> str:
        current = stamp(path)
        known = self._known.get(path)
        if known and known[0] == current:
            return known[1]
        digest = path_digest(path)
        with suppress(OSError):
            facts = os.stat(path)
            if time.time() - max(facts.st_mtime, facts.st_ctime) > COARSEST_CLOCK:
                self._known[path] = current, digest
        return digest


def _folders(inputs: Inputs) -> set[str]:
    targets = [os.path.realpath(path) for path in inputs if os.path.islink(path)]
    return set(filter(os.path.isdir, map(os.path.dirname, [*inputs, *targets])))


def _events(folders: set[str]) -> Generator[object, None, None]:
    return watchfiles.watch(
        *folders,
        watch_filter=None,
        recursive=False,
        step=4,
        debounce=100,
        rust_timeout=POLL_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
