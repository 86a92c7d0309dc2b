"""What a commit holds, together with the files that git ignores in the work tree."""

import os
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath

from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.system.files import digest

from .client import FOLDER, LINK, SUBMODULE, Entry, Git, GitError
from .repository import State, unversioned

UNVERSIONED = "unversioned"  # the mode of a file or folder that only the work tree has
REPOSITORY = ".git"  # as a path that was looked at, it stands for all that git can tell of the commit
_CONVERSIONS = ("filter", "ident", "working-tree-encoding")  # the attributes that change more than line ends


class UnavailableError(EvalError):
    """A part of a commit cannot be had, though it may be after a fetch."""


class Tree:
    """The entries of one commit. Paths count from the top of the repository, which is `.`."""

    def __init__(self, state: State, commit: str, ignored: Collection[str], only_tracked: Iterable[Path] = ()) -> None:
        """In and below the `only_tracked` folders, a listing shows no ignored file."""
        self.state = state
        self.commit = commit
        self.entries: dict[str, Entry] = {".": Entry(FOLDER, "")}
        self._names: dict[str, list[str]] = {}
        self._submodules: dict[str, tuple[Git, str]] = {}  # those that have been opened, each with its commit
        self._paths: dict[Path, str | None] = {}  # the answers of `path_of`, which an export asks for often
        self._git = Git(Path(state.top))
        self._only_tracked = tuple(f"{self.path_of(folder)}/" for folder in only_tracked)
        self._add("", self._git.tree(commit), ignored)
        opaque = (LINK, SUBMODULE, UNVERSIONED)
        self._opaque = {path: entry for path, entry in self.entries.items() if entry.mode in opaque}

    def mode(self, path: str) -> str:
        """Return git's mode for a path, or nothing if there is no such path."""
        return self.entries[path].mode if path in self.entries else ""

    def children(self, folder: str) -> list[str]:
        return self._names.get(folder, [])

    def path_of(self, real: Path) -> str | None:
        """Turn a path of this machine into one of the repository, or None if it is outside."""
        if real not in self._paths:
            is_inside = real.is_relative_to(self.state.top)
            self._paths[real] = real.relative_to(self.state.top).as_posix() if is_inside else None
        return self._paths[real]

    def ignored_in(self, folder: str) -> list[str]:
        """List what only the work tree has in a folder of the commit."""
        is_committed = self.entries.get(folder, Entry("", "")).id
        return [path for path in self.children(folder) if not self.entries[path].id] if is_committed else []

    def hidden(self) -> list[str]:
        """List the ignored paths that the commit's code finds only by name: no listing shows them."""
        folders = (path for path in self._names if f"{path}/".startswith(self._only_tracked))
        return [path for folder in folders for path in self.ignored_in(folder)]

    def opaque_parent(self, path: str) -> str | None:
        """Return the link, submodule or ignored folder that `path` is below, if there is one."""
        while path := path.rpartition("/")[0]:
            if path in self._opaque:
                return path
        return None

    def see(self, path: str, as_folder: bool) -> str:
        """Return a text that is equal for two commits only if that file, or the names in that folder, are."""
        if path == REPOSITORY:
            return self.commit
        if deciding := self.opaque_parent(path) or (path if path in self._opaque else None):
            return " ".join((deciding, *self._opaque[deciding]))
        mode, blob = self.entries.get(path, ("", ""))
        if as_folder:
            return digest(ascii((mode, self.children(path), self.ignored_in(path))).encode())
        return mode if mode == FOLDER else f"{mode} {blob}"

    def owner(self, path: str) -> tuple[Git, str, str]:
        """Return the repository that keeps a file, the commit there, and the file's path there."""
        for folder in PurePosixPath(path).parents:
            if str(folder) in self._submodules:
                return *self._submodules[str(folder)], PurePosixPath(path).relative_to(folder).as_posix()
        return self._git, self.commit, path

    def open_submodule(self, path: str) -> bool:
        """Take in a submodule's files, as of the commit that is recorded. False if it was never cloned."""
        if path in self._submodules:
            return True
        folder = Path(self.state.top, path)
        if not os.path.lexists(folder / ".git"):
            return False
        commit = self.entries[path].id
        git = Git(folder)
        try:
            self._add(f"{path}/", git.tree(commit), unversioned(folder))
        except GitError:
            cause = f"the submodule {path} lacks the commit {commit[:8]}, which {self.commit[:8]} records"
            raise UnavailableError(Problem("error", "git", cause, f"run git fetch in {path}")) from None
        self._submodules[path] = git, commit
        return True

    def may_be_converted(self, path: str) -> bool:
        """Return whether a checkout of the file could differ from its blob in a way that matters to its reader.

        Python and YAML mean the same with any line ends.
        """
        return not path.endswith((".py", ".yaml")) or path in self._converted_source

    @cached_property
    def _converted_source(self) -> set[str]:
        if not any(path.endswith(".gitattributes") for path in self.entries):
            return set()
        paths = "".join(f"{path}\0" for path in self.entries if path.endswith((".py", ".yaml")))
        output = self._git.run("check-attr", "--stdin", "-z", *_CONVERSIONS, stdin=os.fsencode(paths))
        fields = os.fsdecode(output).split("\0")[:-1]
        states = zip(fields[0::3], fields[2::3], strict=True)
        return {path for path, state in states if state not in ("unspecified", "unset")}

    def _add(self, prefix: str, committed: dict[str, Entry], ignored: Iterable[str]) -> None:
        entries: dict[str, Entry] = {}
        for path in ignored:
            entries |= {folder.as_posix(): Entry(FOLDER, "") for folder in PurePosixPath(path).parents[:-1]}
            entries[path] = Entry(UNVERSIONED, "")
        for path, entry in sorted((entries | committed).items()):
            self.entries[prefix + path] = entry
            self._names.setdefault((prefix + path).rpartition("/")[0] or ".", []).append(prefix + path)
