"""Commits as plain checkouts that git makes, in a few folders that are used again and again."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.system.files import read_optional, remove_tree, writing

from .client import SUBMODULE, Git, GitError

# Each overrides a setting of the user's that would leave files out, trust a changed one, run a
# hook, or write into their repository.
_SETTINGS = {
    "core.sparseCheckout": "false",
    "index.sparse": "false",
    "core.ignoreStat": "false",
    "core.checkStat": "default",
    "core.trustctime": "true",
    "core.fsmonitor": "false",
    "core.untrackedCache": "false",
    "core.splitIndex": "false",
    "core.longpaths": "true",
    "core.hooksPath": os.devnull,
}


class UnavailableError(EvalError):
    """A part of a commit cannot be had, though it may be after a fetch."""


class Checkout(NamedTuple):
    """A commit's files."""

    top: Path
    missing: dict[Path, Problem]  # the submodules that had to be left empty, each with why


class Checkouts:
    """The numbered folders in which commits are checked out."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._in_use: set[int] = set()

    @contextmanager
    def of(self, repository: Path, commit: str, usual_number: int) -> Iterator[Checkout]:
        """Yield a commit's files and nothing else. The user's index and refs are not touched.

        The folder of the `usual_number` is taken if it is free. It is quickest to change if it
        last held a commit like this one.
        """
        with self._lock:
            number = next(one for one in count(usual_number) if one not in self._in_use)
            self._in_use.add(number)
        try:
            place = self._folder / str(number)
            yield _check_out(repository, commit, place, place / "files")
        finally:
            self._in_use.remove(number)


def _check_out(repository: Path, commit: str, place: Path, top: Path) -> Checkout:
    """Write a commit to `top`, with its submodules. `place` is for git's index of it."""
    attributes = read_optional(top / ".gitattributes", 1)
    is_reused = (place / "index").exists()
    try:
        _update(repository, commit, place, top)
        # git would not convert a file again whose blob is the same.
        is_right = not is_reused or attributes == read_optional(top / ".gitattributes", 1)
    except GitError:
        is_right = False
    if not is_right:
        remove_tree(top)
        remove_tree(place)
        try:
            _update(repository, commit, place, top)
        except GitError as failure:
            cause = f"git cannot check out {commit[:8]} ({failure.last_line})"
            hint = "fetch what is missing, or mend the filter"
            raise UnavailableError(Problem("error", "git", cause, hint)) from None

    missing: dict[Path, Problem] = {}
    entries = Git(repository).tree(commit) if (top / ".gitmodules").exists() else {}
    for number, path in enumerate(path for path in entries if entries[path].mode == SUBMODULE):
        try:
            if not os.path.lexists(repository / path / ".git"):
                cause = f"the submodule {path}, which {commit[:8]} records, is not cloned"
                hint = "run git submodule update --init"
                raise UnavailableError(Problem("error", "git", cause, hint))
            if not Git(repository / path).resolve(f"{entries[path].id}^{{commit}}"):
                cause = f"the submodule {path} lacks the commit {entries[path].id[:8]}"
                raise UnavailableError(Problem("error", "git", cause, f"run git fetch in {path}"))
            inner = _check_out(repository / path, entries[path].id, place / str(number), top / path)
            missing |= inner.missing
        except UnavailableError as failure:
            remove_tree(top / path)
            missing[top / path] = failure.problems[0]
    return Checkout(top, missing)


def _update(repository: Path, commit: str, place: Path, top: Path) -> None:
    with writing(place):
        top.mkdir(parents=True, exist_ok=True)
        place.mkdir(parents=True, exist_ok=True)
    options = [f"--work-tree={top}"]
    for name, value in _SETTINGS.items():
        options += ["-c", f"{name}={value}"]
    git = Git(repository)
    own_index = {"GIT_INDEX_FILE": str(place / "index")}
    git.run(
        *options, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit, env=own_index
    )
    git.run(*options, "clean", "-ffdxq", env=own_index)
