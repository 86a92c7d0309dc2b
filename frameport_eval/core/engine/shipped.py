"""The files that FramePort ships. Its code is declared to depend on these."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.inputs.source import walk
from frameport_eval.core.settings.project import CATALOG_FOLDER, SHIPPED_FOLDERS
from frameport_eval.core.system.files import COARSEST_CLOCK, stamp
from frameport_eval.core.system.store import Store
from frameport_eval.core.worker.shared import is_litter, path_digest

MODULE = "a module"  # stands for the digest of a Python file, whose text counts only if imported

_LARGE = 2**18  # bytes


class Manifest(NamedTuple):
    digests: dict[str, str]  # by path from the checkout's root
    stamps: dict[str, str]  # of the folders and the other files, by whole path

    def first_change(self) -> str | None:
        """Return a folder or a file that has been written to since, if there is any."""
        return next((path for path, then in self.stamps.items() if stamp(path) != then), None)


def is_shipped(path: str) -> bool:
    """Whether the code depends on the file at this path from the root. Recipes are given to it."""
    *folders, name = path.split("/")
    if not folders or folders[0] not in SHIPPED_FOLDERS:
        return False
    if any(is_litter(folder) or folder.endswith(".egg-info") for folder in folders):
        return False
    if path.startswith(f"{CATALOG_FOLDER}/") and name.endswith(".yaml"):
        return len(folders) > 2 or name.startswith(".")  # FramePort's loader reads hidden files
    return not is_litter(name)


def read_manifest(root: Path, store: Callable[[], Store]) -> Manifest:
    found = Manifest({}, {})
    prefix = os.path.join(root, "")
    for top in SHIPPED_FOLDERS:
        for folder, paths in walk(root / top, hidden_files=True):
            if top != "catalog":  # saving a recipe is no change to the code
                found.stamps[folder] = stamp(folder)
            for path in paths:
                relative = path.removeprefix(prefix).replace(os.sep, "/")
                if not is_shipped(relative):
                    continue
                if relative.endswith(".py") and top == "src":
                    found.digests[relative] = MODULE
                else:
                    found.stamps[path] = stamp(path)
                    found.digests[relative] = _digest(path, found.stamps[path], store)
    return found


def _digest(path: str, file_stamp: str, store: Callable[[], Store]) -> str:
    """Return a file's digest. A large one is read again only when its stamp changes."""
    try:
        status = os.stat(path)
    except OSError:
        return path_digest(path)
    is_settled = time.time() - max(status.st_mtime, status.st_ctime) > COARSEST_CLOCK
    if status.st_size < _LARGE or not is_settled:
        return path_digest(path)
    return store().remember(("digest", path, file_stamp), lambda: path_digest(path))
