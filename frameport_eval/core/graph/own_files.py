"""Replacing and deleting only what the tasks have written: a folder that is chosen as cache may hold a user's files."""

from collections.abc import Iterable
from pathlib import Path

from doit.task import Task

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.graph.freshness.lock import lock
from frameport_eval.core.output.printing import exit_on_error
from frameport_eval.core.system import console, files

from .session import Session

_MEGABYTES = 512


def receipt(steps: Path, report: Path) -> Path:
    """Return the file with the digest of what we last wrote to a report."""
    return steps / "written" / report.name


def write_receipt(steps: Path, report: Path, written: str) -> None:
    files.write(receipt(steps, report), written.encode())


def is_ours(steps: Path, report: Path) -> bool:
    """Return whether we wrote this report, and nobody has edited it since."""
    return files.read_optional(receipt(steps, report), 1) == str(files.file_digest(report)).encode()


def publish(session: Session) -> list[Problem]:
    """Put the run's reports in place. Returns a note for each file of the user's that was kept to make way."""
    settings = session.settings
    reports = session.run.reports.paths()
    notes = []
    for report in reports:
        if report.is_file() and not is_ours(settings.steps, report):
            try:
                data = files.read_limited(report, _MEGABYTES)
            except files.UnreadableError as why:
                cause = f"a report belongs here, and this file cannot be kept ({why})"
                raise error("cannot-write", cause, "move it away", report) from None
            hint = f"it is kept as {files.shown(files.keep_copy(report, data))}"
            cause = "a report replaced a file that frameport-eval did not write"
            notes.append(Problem("note", "replaced-file", cause, hint, str(report)))
    session.run.reports.publish()
    for report in reports:
        write_receipt(settings.steps, report, session.run.files.digest(str(report)))
    return notes


def remove(
    steps: Path, targets: Iterable[str], folders: Iterable[str], dry_run: bool = False
) -> list[str]:
    """Delete these targets, and these folders below `_steps`. Returns the targets that were there."""
    lock(steps)
    removed = []
    for path in map(Path, targets):
        if path.is_file() and (path.is_relative_to(steps) or is_ours(steps, path)):
            removed.append(files.shown(path))
            if not dry_run:
                with files.writing(path):
                    path.unlink(missing_ok=True)
                    receipt(steps, path).unlink(missing_ok=True)
    if not dry_run:
        for folder in folders:
            files.remove_tree(steps / folder)
    return removed


class Clean:
    """A task's `clean` action."""

    def __init__(self, steps: Path, folders: Iterable[str]) -> None:
        self._steps = steps
        self._folders = folders

    def __repr__(self) -> str:
        return "<remove its results>"  # doit prints this

    def __call__(self, task: Task, dryrun: bool) -> None:
        with exit_on_error():
            for path in remove(self._steps, task.targets, self._folders, dryrun):
                console.out(f"removing {path}\n")
