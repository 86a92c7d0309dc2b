"""Waiting until something that a run has looked at is different."""

import os
import time
from collections.abc import Generator
from contextlib import closing, suppress
from typing import NamedTuple

import watchfiles

from frameport_eval.core.system.files import COARSEST_CLOCK, shown, stamp
from frameport_eval.core.worker.shared import path_digest

Inputs = dict[str, str]  # a path -> its digest or its stamp. A folder's path ends in a separator

POLL_MILLISECONDS = 250


class _KnownFile(NamedTuple):
    stamp: str
    digest: str


class Changes:
    """Finds changed inputs by their content.

    File events only wake it sooner, since some are missed on WSL 2.
    """

    def __init__(self) -> None:
        self._known: dict[str, _KnownFile] = {}  # by path

    def first_changed(self, inputs: Inputs) -> str | None:
        """Return the name of an input that has changed, if any has."""
        for path, before in inputs.items():
            is_stamp = before.startswith("stamp ")  # a large file is known by its size and times
            now = stamp(path) if is_stamp else self._digest(path)
            if now != before:
                return f"the folder {shown(path)}" if path.endswith(os.sep) else shown(path)
        return None

    def wait(self, inputs: Inputs) -> str:
        """Wait until an input has changed, and return its name."""
        folders = _folders(inputs)
        while True:
            # Watching fails if a folder is gone, or if there are too many. Polling still works.
            with suppress(OSError), closing(_events(folders)) as events:
                for _ in events:
                    if changed := self.first_changed(inputs):
                        return changed
            if changed := self.first_changed(inputs):
                return changed
            time.sleep(POLL_MILLISECONDS / 1000)

    def _digest(self, path: str) -> str:
        """Return a path's digest. It is read again only if its stamp has changed, or is recent."""
        current_stamp = stamp(path)
        known = self._known.get(path)
        if known and known.stamp == current_stamp:
            return known.digest
        digest = path_digest(path)
        with suppress(OSError):
            status = os.stat(path)
            age = time.time() - max(status.st_mtime, status.st_ctime)
            if age > COARSEST_CLOCK:  # or else a second write could leave the same stamp
                self._known[path] = _KnownFile(current_stamp, digest)
        return digest


def _folders(inputs: Inputs) -> set[str]:
    """Return the existing folders that hold the inputs, or the files that they link to."""
    targets = [os.path.realpath(path) for path in inputs if os.path.islink(path)]
    folders = {os.path.dirname(path) for path in (*inputs, *targets)}
    return {folder for folder in folders if os.path.isdir(folder)}


def _events(folders: set[str]) -> Generator[object, None, None]:
    """Yield whenever something happens in these folders, and also at each poll interval."""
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
