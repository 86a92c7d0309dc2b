"""doit's state, behind a checksum. It is registered as a plugin, under `NAME`.

doit imports this module for every project that it runs, so the rest is imported on first use.
"""

import os
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

NAME = "frameport-eval"

# Two of doit's own keys.
_IGNORE = "ignore:"  # set by `doit ignore TASK`
_FILE_DEP = "deps:"


class SealedBackend:
    """A doit backend that treats a damaged file as empty, and replaces it in one step.

    Only reading opens it, so a task that never asks what is stale creates no cache.
    """

    desc = "a JSON file with a checksum"

    def __init__(self, name: str, codec: Any, *, module_name: str | None = None) -> None:
        self.name = name
        self._codec = codec
        self._changes: dict[str, dict[str, Any]] = {}
        self._removed: set[str] = set()

    @cached_property
    def _stored(self) -> dict[str, dict[str, Any]]:
        from frameport_eval.core.system.files import read_sealed

        data = read_sealed(Path(self.name), NAME)
        if not data:
            return {}
        stored: dict[str, dict[str, Any]] = self._codec.decode(data.decode())
        return stored

    def get(self, task: str, key: str) -> Any:
        if key == _IGNORE:
            return None
        if key in self._changes.get(task, ()):
            return self._changes[task][key]
        if task in self._removed:
            return None
        return self._stored.get(task, {}).get(key)

    def set(self, task: str, key: str, value: Any) -> None:
        if key == _IGNORE:  # an ignored task would silence all that follows it, with exit code 0
            _refuse_to_ignore(task)
            return
        if key == _FILE_DEP:  # it comes from a set, in any order
            value = sorted(value)
        self._changes.setdefault(task, {})[key] = value

    def in_(self, task: str) -> bool:
        if task in self._changes:
            return True
        return task not in self._removed and task in self._stored

    def remove(self, task: str) -> None:
        self._changes.pop(task, None)
        self._removed.add(task)

    def remove_all(self) -> None:
        self._changes.clear()
        self._removed.update(self._stored)

    def dump(self) -> None:
        """Write the state, if it has changed."""
        from frameport_eval.core.output.printing import exit_on_error
        from frameport_eval.core.system.files import has_working_folder, write_sealed

        was_read = "_stored" in vars(self)  # `cached_property` puts it there on first use
        has_removals = bool(self._removed) and os.path.exists(self.name)
        if not was_read and not has_removals:
            return
        tasks = {task: state for task, state in self._stored.items() if task not in self._removed}
        for task, changes in self._changes.items():
            tasks[task] = tasks.get(task, {}) | changes
        if tasks != self._stored and has_working_folder():
            with exit_on_error():
                write_sealed(Path(self.name), NAME, self._codec.encode(tasks).encode())


def _refuse_to_ignore(task: str) -> None:
    from frameport_eval.core.errors import Problem
    from frameport_eval.core.output.printing import compose, emit

    note = Problem("note", "usage", f"{task} is not ignored", "that could show a stale result")
    emit(compose({}, [note]))


def _exit_without_working_folder() -> None:
    """Exit with a clear error if the working folder is gone, before doit gives a traceback."""
    try:
        os.getcwd()
    except OSError:
        from frameport_eval.core.output.printing import exit_on_error, request
        from frameport_eval.core.system.files import working_folder_gone

        if "format=json" in sys.argv:
            request.format = "json"
        with exit_on_error():
            raise working_folder_gone() from None


if "frameport_eval.cli" not in sys.modules:  # the console scripts check for themselves
    _exit_without_working_folder()
