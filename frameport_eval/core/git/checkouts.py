"""Commits as plain checkouts that git makes, in a few folders that are used again and again."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.system.files import read_optional, remove_tree, writing

from .client import SUBMODULE, Git, GitError

# Each overrides a setting of the user's that would leave files out, trust a changed one, run a
# hook, or write into their repository.
_OVERRIDES = {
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

        They are put in the folder numbered `usual_number`, or in the next one that is free. Give
        similar commits the same number, since git then has few files to change.
        """
        with self._lock:
            number = usual_number
            while number in self._in_use:
                number += 1
            self._in_use.add(number)
        try:
            folder = self._folder / str(number)
            yield _check_out(repository, commit, folder, folder / "files")
        finally:
            self._in_use.remove(number)


def _check_out(repository: Path, commit: str, index_folder: Path, top: Path) -> Checkout:
    """Write a commit to `top`, with its submodules. git keeps its index in `index_folder`."""
    if not _update_in_place(repository, commit, index_folder, top):
        _write_afresh(repository, commit, index_folder, top)
    missing: dict[Path, Problem] = {}
    if not (top / ".gitmodules").exists():
        return Checkout(top, missing)

    entries = Git(repository).tree(commit)
    submodules = [path for path, entry in entries.items() if entry.mode == SUBMODULE]
    for number, path in enumerate(submodules):
        recorded = entries[path].id
        try:
            _require_submodule(repository, commit, path, recorded)
            inner = _check_out(repository / path, recorded, index_folder / str(number), top / path)
            missing |= inner.missing
        except UnavailableError as failure:
            remove_tree(top / path)
            missing[top / path] = failure.problems[0]
    return Checkout(top, missing)


def _update_in_place(repository: Path, commit: str, index_folder: Path, top: Path) -> bool:
    """Change whatever `top` holds into the commit. Return whether the result can be trusted."""
    old_attributes = read_optional(top / ".gitattributes", 1)
    is_reused = (index_folder / "index").exists()
    try:
        _read_tree(repository, commit, index_folder, top)
    except GitError:
        return False
    if not is_reused:
        return True
    # Under new attributes, git would not convert a file again whose blob is the same.
    return read_optional(top / ".gitattributes", 1) == old_attributes


def _write_afresh(repository: Path, commit: str, index_folder: Path, top: Path) -> None:
    """Write the commit into an emptied folder, or raise `UnavailableError`."""
    remove_tree(top)
    remove_tree(index_folder)
    try:
        _read_tree(repository, commit, index_folder, top)
    except GitError as failure:
        cause = f"git cannot check out {commit[:8]} ({failure.last_line})"
        hint = "fetch what is missing, or mend the filter"
        raise UnavailableError(Problem("error", "git", cause, hint)) from None


def _require_submodule(repository: Path, commit: str, path: str, recorded: str) -> None:
    """Raise `UnavailableError` unless the submodule is cloned and has the `recorded` commit."""
    if not os.path.lexists(repository / path / ".git"):
        cause = f"the submodule {path}, which {commit[:8]} records, is not cloned"
        hint = "run git submodule update --init"
        raise UnavailableError(Problem("error", "git", cause, hint))
    if not Git(repository / path).resolve_commit(recorded):
        cause = f"the submodule {path} lacks the commit {recorded[:8]}"
        raise UnavailableError(Problem("error", "git", cause, f"run git fetch in {path}"))


def _read_tree(repository: Path, commit: str, index_folder: Path, top: Path) -> None:
    """Have git write the commit's files to `top`, and delete all others there."""
    with writing(index_folder):
        top.mkdir(parents=True, exist_ok=True)
        index_folder.mkdir(parents=True, exist_ok=True)
    options = [f"--work-tree={top}"]
    for name, value in _OVERRIDES.items():
        options += ["-c", f"{name}={value}"]
    git = Git(repository)
    env = {"GIT_INDEX_FILE": str(index_folder / "index")}
    git.run(*options, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit, env=env)
    git.run(*options, "clean", "-ffdxq", env=env)
