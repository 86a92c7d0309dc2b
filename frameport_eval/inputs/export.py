"""A past commit as a folder that its code can run in, as it would in the user's own checkout."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..system.files import digest, writing
from ..system.git import FOLDER, LINK, SUBMODULE, Git
from .repository import State

_PLAIN = ("core.sparseCheckout=false", "core.splitIndex=false", "core.fsmonitor=false", f"core.hooksPath={os.devnull}")


class Tree:
    """What a commit holds, by path from the top of the repository. `unversioned` paths count as links."""

    def __init__(self, state: State, commit: str, unversioned: Sequence[str]) -> None:
        above = (folder.as_posix() for path in unversioned for folder in PurePosixPath(path).parents[:-1])
        self.entries = dict.fromkeys(above, (FOLDER, "")) | dict.fromkeys(unversioned, (LINK, ""))
        self.entries |= Git(Path(state.top)).tree(commit)
        self._linked = tuple(f"{path}/" for path, (mode, _) in self.entries.items() if mode in (LINK, SUBMODULE))
        self._names: dict[str, list[str]] = {}
        for path in sorted(self.entries):
            folder, _, name = path.rpartition("/")
            self._names.setdefault(folder or ".", []).append(name)

    def see(self, path: str, as_folder: bool) -> str:
        """Equal for two commits only if a look at that file, or at the names in that folder, would be.

        A path below a link is in no entry, yet it may exist. So it must differ from one that is simply absent.
        """
        mode, blob = (LINK, "above") if path.startswith(self._linked) else self.entries.get(path, ("", ""))
        if as_folder:
            return digest(ascii((mode, self._names.get(path))).encode())
        return mode if mode == FOLDER else f"{mode} {blob}"


class Export:
    """A folder that holds one commit after another. The user's work tree and index are never touched.

    What git does not keep, such as ignored build products and submodules, is linked in from the work tree.
    Otherwise a clean tree could differ from its own HEAD.
    """

    def __init__(self, state: State, folder: Path) -> None:
        self._state, self._index, self._real_top = state, folder / "index", Path(state.top)
        self.folder = folder
        self.top = folder / "beside" / (self._real_top.name or "top")
        self.checkout = self.top / state.prefix
        self._links: list[Path] = []

    def check_out(self, commit: str, tree: Tree) -> None:
        with writing(self.folder):
            self.top.mkdir(parents=True, exist_ok=True)
        place = [f"--git-dir={self._state.git_dir}", "--work-tree=.", *(w for s in _PLAIN for w in ("-c", s))]
        reset = ["read-tree", "--reset", "-u", "--no-recurse-submodules", commit]
        Git(self.top).run(*place, *reset, env={"GIT_INDEX_FILE": str(self._index)})
        for path, (mode, blob) in tree.entries.items():
            with suppress(OSError):  # on Windows, links are a privilege
                if mode == SUBMODULE:
                    (self.top / path).rmdir()
                if mode == SUBMODULE or (mode == LINK and not blob):
                    self._link(self.top / path, self._real_top / path)
                elif mode == LINK:
                    self._aim(path)

    def unlink(self) -> None:
        """Take out the links to the user's files, before the folder is used again or deleted."""
        while self._links:
            self._links.pop().unlink(missing_ok=True)

    def link_beside(self, paths: Iterator[str]) -> bool:
        """Link in whatever these paths reach for next to the repository. True if that changed anything."""
        beside, before = self.top.parent, len(self._links)
        for path in map(Path, paths):
            if path.parent.is_relative_to(beside) and not path.is_relative_to(self.top):
                name = path.relative_to(beside).parts[0]
                with suppress(OSError):
                    if os.path.exists(self._real_top.parent / name):
                        self._link(beside / name, self._real_top.parent / name)
        return len(self._links) > before

    def inside(self, path: str) -> set[str]:
        """The paths of the commit that decide what `path` is: itself, where it leads, and links on the way."""
        given = Path(path)
        links = (folder for folder in given.parents if folder.is_relative_to(self.top) and folder.is_symlink())
        places = (given, Path(os.path.realpath(path)), *links)
        return {place.relative_to(self.top).as_posix() for place in places if place.is_relative_to(self.top)}

    def outside(self, path: str) -> str | None:
        """The path on the user's machine that `path` stands for, unless the commit decides what it is."""
        real = Path(os.path.realpath(path))
        if real.is_relative_to(self.top) or real in self.top.parents:
            return None
        if real.is_relative_to(self.top.parent):
            return str(self._real_top.parent / real.relative_to(self.top.parent))
        return str(real) if Path(path).is_relative_to(self.folder) else path

    def _link(self, link: Path, target: Path) -> None:
        if Path(os.path.realpath(link.parent)) == link.parent:  # never write through a link into the user's files
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target, target_is_directory=target.is_dir())
            self._links.append(link)

    def _aim(self, path: str) -> None:
        """A committed link that leaves the repository must lead to the same place, and one that stays must stay."""
        link = self.top / path
        target = Path(os.path.normpath(self._real_top / PurePosixPath(path).parent / os.readlink(link)))
        if target.is_relative_to(self._real_top):
            target = self.top / target.relative_to(self._real_top)
        link.unlink()
        self._link(link, target)
