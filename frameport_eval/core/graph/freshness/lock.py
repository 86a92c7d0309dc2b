"""One run at a time in a cache, and one writer at a time for a file of the user's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from frameport_eval.core.system import console, interrupts
from frameport_eval.core.system.files import remove_tree, shown, writing

if TYPE_CHECKING:
    from filelock import BaseFileLock


SCRATCH = "scratch"  # below the locked folder: files that last for one run
_held: dict[Path, "BaseFileLock"] = {}


def lock(folder: Path) -> None:
    """Wait until no other run uses `folder`, which is directly inside the cache, and take it.

    Taking it twice is harmless.
    """
    if folder in _held:
        return
    with writing(folder):
        _ignore_in_git(folder)
        _held[folder] = _acquire(folder / "lock", folder.parent)
    _remove_temporary_files(folder)


def unlock(folder: Path) -> None:
    if held := _held.pop(folder, None):
        _remove_temporary_files(folder)
        held.release()


@contextmanager
def locked_file(path: Path) -> Iterator[None]:
    """Keep other runs from writing `path`, whatever their cache.

    The lock file lies beside it until the block ends. Lock the cache first, so that no two runs
    wait for each other.
    """
    lock_file = path.parent / f".{path.name}.lock"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        held = _acquire(lock_file, path)

    def release() -> None:
        # Deleted while it is held: filelock gives up a lock on a deleted file, and tries again.
        with suppress(OSError):  # Windows refuses, and there filelock deletes it
            lock_file.unlink()
        held.release()

    with interrupts.cleaning_up(release):
        yield


def _acquire(lock_file: Path, guarded: Path) -> "BaseFileLock":
    """Take a lock. If another run has it, say that `guarded` is in use, and wait."""
    from filelock import FileLock, Timeout

    held = FileLock(lock_file, thread_local=False)
    try:
        held.acquire(timeout=0)
    except Timeout:
        console.status(f"waiting for another run that is using {shown(guarded)}")
        held.acquire()
    return held


def _ignore_in_git(folder: Path) -> None:
    """Hide our folder from git, and the whole cache too unless it holds files of the user's."""
    folder.mkdir(parents=True, exist_ok=True)
    names = os.listdir(folder.parent)
    only_our_files = all(name in (folder.name, "reports") for name in names)
    places = [folder]
    if only_our_files:
        places.append(folder.parent)
    for place in places:
        if not os.path.lexists(place / ".gitignore"):
            (place / ".gitignore").write_bytes(b"# Created by frameport-eval.\n*\n")


def _remove_temporary_files(folder: Path) -> None:
    """Remove temporary files, this run's or a killed one's."""
    remove_tree(folder / SCRATCH)
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.endswith(".tmp"):
                os.unlink(folder / name)
