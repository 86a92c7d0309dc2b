"""Waiting until something that a run has looked at is different."""

import os
import time
from collections.abc import Generator
from contextlib import closing, suppress

import watchfiles

from frameport_eval.core.engine.reads import Observer
from frameport_eval.core.engine.worker.probes import Reads, probe

POLL_MILLISECONDS = 250
_COARSEST_CLOCK = 3  # seconds: within that, a second save may leave a file's times as they were


class Changes:
    """Finds changed inputs by their content. File events only wake it sooner, since some are missed on WSL 2."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[str, str]] = {}  # path -> its stamp and its digest

    def first(self, inputs: Reads) -> str | None:
        """Return the name of an input that has changed, if any has."""
        return Observer(self._digest).first_change(inputs)

    def wait(self, inputs: Reads) -> str:
        folders = _folders(inputs)
        while True:
            with suppress(OSError), closing(_events(folders)) as events:  # a folder is gone, or there are too many
                for _ in events:
                    if changed := self.first(inputs):
                        return changed
            if changed := self.first(inputs):
                return changed
            time.sleep(POLL_MILLISECONDS / 1000)

    def _digest(self, path: str) -> str:
        stamp = probe("stamp", path)
        known = self._known.get(path)
        if known and known[0] == stamp:
            return known[1]
        digest = probe("content", path)
        with suppress(OSError):
            facts = os.stat(path)
            if time.time() - max(facts.st_mtime, facts.st_ctime) > _COARSEST_CLOCK:
                self._known[path] = stamp, digest
        return digest


def _folders(inputs: Reads) -> set[str]:
    files = [path for kind in ("content", "stamp") for path in inputs.get(kind, ())]
    files += [os.path.realpath(path) for path in files if os.path.islink(path)]
    listed = (path for kind in ("visible", "listing", "modules") for path in inputs.get(kind, ()))
    return set(filter(os.path.isdir, {*map(os.path.dirname, files), *listed}))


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
