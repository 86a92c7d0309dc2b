"""Reports are held back until the whole run has succeeded, and then replace the old ones together."""

import os
from contextlib import suppress
from pathlib import Path

from frameport_eval.core.errors import EvalError
from frameport_eval.core.system import interrupts
from frameport_eval.core.system.files import stage, writing


class HeldReports:
    def __init__(self, folder: Path) -> None:
        self._folder = folder  # for the temporary files
        self._held: dict[Path, Path] = {}

    def hold(self, path: Path, data: bytes) -> None:
        self._held[path] = stage(path, data, self._folder)

    def paths(self) -> list[Path]:
        return list(self._held)

    def location(self, path: Path) -> Path:
        """Return where this run's version of a file is."""
        return self._held.get(path, path)

    def publish(self) -> None:
        """Put all the reports in place, or none: Windows cannot replace one that another program holds open."""
        held = self._held
        self._held = {}
        moves: list[tuple[Path, Path]] = []
        with interrupts.postponed():
            try:
                for path, temporary in held.items():
                    with writing(path):
                        if path.is_dir():
                            raise IsADirectoryError("it is a folder")
                        if os.path.lexists(path):
                            backup = temporary.with_suffix(".old.tmp")
                            os.replace(path, backup)
                            moves.append((path, backup))
                        os.replace(temporary, path)
                        moves.append((temporary, path))
            except EvalError:
                for source, target in reversed(moves):
                    with suppress(OSError):
                        os.replace(target, source)
                raise
