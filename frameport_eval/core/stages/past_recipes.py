"""Reading a commit's recipes."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.graph.declare import Job
from frameport_eval.core.graph.past import PastCommit
from frameport_eval.core.inputs import catalog
from frameport_eval.core.records import Texts
from frameport_eval.core.settings.project import RECIPE_MEGABYTES
from frameport_eval.core.system.files import UnreadableError, read_limited

Contents = dict[str, bytes | UnreadableError]  # by path


class RecipeFolder(NamedTuple):
    """The recipe files that a commit has."""

    folder: Path  # as the user's work tree would have it
    contents: Contents
    is_shared: bool = False  # git does not hold them, so they are the user's own files

    @property
    def texts(self) -> Texts:
        """Map the names of the readable files to their bytes."""
        files = self.contents.items()
        return catalog.as_texts((path, data) for path, data in files if isinstance(data, bytes))

    def read(self, path: str) -> bytes:
        """Return a file's bytes, or raise the error that reading it gave."""
        data = self.contents[path]
        if isinstance(data, UnreadableError):
            raise data
        return data


def find_recipes(job: Job, past: PastCommit, folders: Iterable[Path]) -> RecipeFolder:
    """Return the recipes of the first folder that has any, so that a moved catalog is followed.

    A folder that is outside the repository, or that git ignores, is read from the user's disk.
    """
    folders = list(dict.fromkeys(folders))
    for candidate in folders:
        for folder in (candidate / "games", candidate):
            if past.holds(folder):
                contents = _read_recipes(folder, past.locate(folder), read_limited)
                if contents:
                    return RecipeFolder(folder, contents)
        if past.is_outside_git(candidate):
            contents = _read_recipes(candidate, candidate, partial(_read_users_file, job))
            past.depend_on([os.path.join(candidate, ""), *contents])
            if contents:
                return RecipeFolder(candidate, contents, is_shared=True)
    return RecipeFolder(folders[0], {})


def _read_users_file(job: Job, path: str, megabytes: int) -> bytes:
    return job.read_found(Path(path), megabytes)


def _read_recipes(folder: Path, location: Path, read: Callable[[str, int], bytes]) -> Contents:
    """Read the recipes in `location`, and name them as if they were in `folder`."""
    contents: Contents = {}
    for file in catalog.recipe_paths(location):
        path = os.path.join(folder, os.path.basename(file))
        try:
            contents[path] = read(file, RECIPE_MEGABYTES)
        except UnreadableError as why:
            contents[path] = why
    return contents
