"""Deleting what the tasks have generated, and nothing else."""

from collections.abc import Iterable
from pathlib import Path

from doit.task import Task

from frameport_eval.core.graph.freshness.lock import lock
from frameport_eval.core.output.printing import exit_on_error
from frameport_eval.core.system import console
from frameport_eval.core.system.files import remove_tree, shown, writing

from .exports import EXPORT_NOTES, remove_abandoned_exports
from .own_reports import is_ours, receipt
from .session import Session


def remove(targets: Iterable[str], folders: Iterable[str], dry_run: bool = False) -> list[str]:
    """Delete these targets, and these folders below `_steps`. Returns the targets that were there."""
    steps = Session.current.settings.steps
    lock(steps)
    removed = []
    for path in map(Path, targets):
        if path.is_file() and (path.is_relative_to(steps) or is_ours(steps, path)):
            removed.append(shown(path))
            if not dry_run:
                with writing(path):
                    path.unlink(missing_ok=True)
                    receipt(steps, path).unlink(missing_ok=True)
    if not dry_run:
        for folder in folders:
            if folder == EXPORT_NOTES:
                remove_abandoned_exports(steps / folder)
            remove_tree(steps / folder)
    return removed


class Clean:
    """A task's `clean` action."""

    def __init__(self, folders: Iterable[str]) -> None:
        self.folders = folders

    def __repr__(self) -> str:
        return "<remove its results>"  # doit prints this

    def __call__(self, task: Task, dryrun: bool) -> None:
        with exit_on_error():
            for path in remove(task.targets, self.folders, dryrun):
                console.out(f"removing {path}\n")
