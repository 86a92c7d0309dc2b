"""Replacing and deleting only what the tasks have written.

A folder that is chosen as the cache may hold a user's files. So each report has a receipt, with
the digest of what we last wrote to it.
"""

from collections.abc import Iterable
from pathlib import Path

from doit.task import Task

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.graph.freshness.lock import lock
from frameport_eval.core.output.printing import exit_on_error
from frameport_eval.core.system import console, files

from .session import Session

_MAX_KEPT_MEGABYTES = 512


def _receipt(steps: Path, report: Path) -> Path:
    return steps / "written" / report.name


def write_receipt(steps: Path, report: Path, digest: str) -> None:
    """Record the digest of what we wrote to a report."""
    files.write(_receipt(steps, report), digest.encode())


def _is_ours(steps: Path, report: Path) -> bool:
    """Whether we wrote this report, and nobody has edited it since."""
    digest = files.file_digest(report)
    if digest is None:
        return False
    return files.read_optional(_receipt(steps, report), 1) == digest.encode()


def publish(session: Session) -> list[Problem]:
    """Put the run's reports in place. Return a note for each user's file that was in the way."""
    steps = session.settings.steps
    reports = session.run.reports.paths()
    notes = []
    for report in reports:
        if report.is_file() and not _is_ours(steps, report):
            notes.append(_keep_users_file(report))
    session.run.reports.publish()
    for report in reports:
        write_receipt(steps, report, session.run.files.digest(str(report)))
    return notes


def _keep_users_file(file: Path) -> Problem:
    """Copy a file that a report is about to replace, and return a note that says where."""
    try:
        data = files.read_limited(file, _MAX_KEPT_MEGABYTES)
    except files.UnreadableError as why:
        cause = f"a report belongs here, and this file cannot be kept ({why})"
        raise error("cannot-write", cause, "move it away", file) from None
    copy = files.keep_copy(file, data)
    cause = "a report replaced a file that frameport-eval did not write"
    return Problem("note", "replaced-file", cause, f"it is kept as {files.shown(copy)}", str(file))


def remove(
    steps: Path, targets: Iterable[str], folders: Iterable[str], dry_run: bool = False
) -> list[str]:
    """Delete these targets, and these folders below `_steps`. List the deleted targets.

    A report is kept if the user has written or edited it.
    """
    lock(steps)
    removed = []
    for path in map(Path, targets):
        if not path.is_file():
            continue
        if not path.is_relative_to(steps) and not _is_ours(steps, path):
            continue
        removed.append(files.shown(path))
        if not dry_run:
            with files.writing(path):
                path.unlink(missing_ok=True)
                _receipt(steps, path).unlink(missing_ok=True)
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
