"""The export of a commit and its workers, from their first use until they are closed."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from frameport_eval.core.engine.client import Worker
from frameport_eval.core.git.export import Export
from frameport_eval.core.git.tree import Tree
from frameport_eval.core.system import interrupts
from frameport_eval.core.system.files import remove_tree, write, writing

EXPORT_NOTES = "exports"  # the folder below `_steps` that names the exports in use
_PREFIX = "frameport-eval-export-"


class Exported:
    """A commit that tasks may export and run."""

    def __init__(self, tree: Tree, steps: Path) -> None:
        self.tree = tree
        self.workers: dict[str, Worker] = {}
        self._steps = steps
        self._cleanups = ExitStack()

    @cached_property
    def export(self) -> Export:
        return Export(self.tree, self._cleanups.enter_context(_temporary_root(self._steps / EXPORT_NOTES)), self._steps)

    def close_workers(self) -> None:
        while self.workers:
            self.workers.popitem()[1].close()

    def close(self) -> None:
        self.close_workers()
        self._cleanups.close()


def remove_abandoned_exports(notes: Path) -> None:
    """Remove the exports that earlier runs have left notes of, as they were killed too soon to do it."""
    for note in notes.glob(f"{_PREFIX}*"):
        remove_tree(Path(tempfile.gettempdir(), note.name))
        with suppress(OSError):
            note.unlink()


@contextmanager
def _temporary_root(notes: Path) -> Iterator[Path]:
    """Yield a new folder, far from the user's files."""
    with writing(Path(tempfile.gettempdir())):
        root = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()

    def remove() -> None:
        remove_tree(root)
        (notes / root.name).unlink(missing_ok=True)

    with interrupts.cleaning_up(remove):
        write(notes / root.name, b"")
        yield root
