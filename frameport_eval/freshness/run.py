"""What the checker and the `uptodate` objects share during one run of doit."""

from pathlib import Path
from typing import Any, ClassVar

from .reports import HeldReports
from .view import FileView


class Run:
    current: ClassVar["Run"]  # doit creates its checker with no arguments

    def __init__(self, folder: Path) -> None:
        self.files = FileView()
        self.reports = HeldReports(folder)
        self.done: dict[str, dict[str, Any]] = {}  # the tasks that are known to be current -> their values
        self.reasons: dict[str, str] = {}  # the tasks that were found stale -> why
        Run.current = self
