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

_LARGE_BYTES = 2**18


class Manifest(NamedTuple):
    """The shipped files of one checkout."""

    digests: dict[str, str]  # by path from the checkout's root
    stamps: dict[str, str]  # of the folders, and the files that are no modules, by absolute path

    def first_change(self) -> str | None:
        """Return a folder or a file that has been written to since the manifest was made."""
        for path, old_stamp in self.stamps.items():
            if stamp(path) != old_stamp:
                return path
        return None


def is_module(path: str) -> bool:
    """Whether the shipped file at this path from the root is one of FramePort's modules."""
    return path.startswith("src/") and path.endswith(".py")


def is_shipped(path: str) -> bool:
    """Whether the code is declared to depend on the file at this path from the root.

    Recipes do not count, since the code is given those with each question.
    """
    *folders, name = path.split("/")
    if not folders or folders[0] not in SHIPPED_FOLDERS:
        return False
    if any(is_litter(folder) or folder.endswith(".egg-info") for folder in folders):
        return False
    if path.startswith(f"{CATALOG_FOLDER}/") and name.endswith(".yaml"):
        is_in_subfolder = len(folders) > 2
        return is_in_subfolder or name.startswith(".")  # FramePort's loader reads hidden files
    return not is_litter(name)


def read_manifest(root: Path, store: Callable[[], Store]) -> Manifest:
    """List a checkout's shipped files. The store is opened only if one of them is large."""
    manifest = Manifest({}, {})
    prefix = os.path.join(root, "")
    for top in SHIPPED_FOLDERS:
        for folder, paths in walk(root / top, hidden_files=True):
            if top != "catalog":  # saving a recipe is no change to the code
                manifest.stamps[folder] = stamp(folder)
            for path in paths:
                relative = path.removeprefix(prefix).replace(os.sep, "/")
                if not is_shipped(relative):
                    continue
                if is_module(relative):
                    manifest.digests[relative] = MODULE
                else:
                    manifest.stamps[path] = stamp(path)
                    manifest.digests[relative] = _digest(path, manifest.stamps[path], store)
    return manifest


def _digest(path: str, file_stamp: str, store: Callable[[], Store]) -> str:
    """Return a file's digest. A large one is read again only when its stamp changes."""
    try:
        status = os.stat(path)
    except OSError:
        return path_digest(path)
    # A file that has only just been written could be written again, and keep its stamp.
    is_settled = time.time() - max(status.st_mtime, status.st_ctime) > COARSEST_CLOCK
    if status.st_size < _LARGE_BYTES or not is_settled:
        return path_digest(path)
    return store().remember(("digest", path, file_stamp), lambda: path_digest(path))
