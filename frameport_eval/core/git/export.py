"""A past commit as files that its code can run on, with no way from there to the user's own.

An export is a temporary folder that mirrors the whole machine, with the commit in the work tree's place. So every
relative path stays inside it. It starts empty, and `supply` fills in what is about to be looked at: the commit's files
from git, and copies of ignored files and neighbours, without which a clean tree could differ from its own HEAD.
"""

import json
import os
import shutil
import stat
import threading
from contextlib import suppress
from pathlib import Path

from frameport_eval.core.engine.worker.probes import HIDDEN_FILE, hidden, probe
from frameport_eval.core.errors import Problem
from frameport_eval.core.system.files import writing

from .client import EXECUTABLE, FOLDER, LINK, SUBMODULE, Git, GitError
from .tree import REPOSITORY, UNVERSIONED, Tree, UnavailableError

LISTINGS = ("listing", "visible", "modules", "packages")  # the kinds of probe that look at the names in a folder
_MOST_LINKS = 40  # in one path, before it counts as a loop


class Export:
    def __init__(self, tree: Tree, root: Path, private: Path) -> None:
        """`root` is an empty folder. Nothing is copied from the `private` one."""
        self.tree = tree
        self.root = root
        self.inside: set[tuple[str, bool]] = set()  # the commit's paths that were reached, and whether as folders
        self.outside: dict[str, dict[str, str]] = {}  # the user's files that were copied, as each probe saw them
        self._lock = threading.Lock()
        self._top = Path(tree.state.top)
        self._above_top = frozenset(self._top.parents)
        self._private = private
        self._entered: set[str] = set()
        self._placed: set[Path] = set()
        self._filled: set[Path] = set()
        self._seen: dict[tuple[str, str], str] = {}
        self._mirrored_top = str(self.mirrored(self._top))
        self.checkout = self.mirrored(self._top / tree.state.prefix)
        with writing(root):
            self.mirrored(self._top).mkdir(parents=True)

    def mirrored(self, real: Path) -> Path:
        """Return where the export has a path of this machine."""
        drive = real.drive.encode().hex() or "root"
        return self.root.joinpath(drive, *real.parts[1:])

    def real(self, mirrored: str | Path) -> Path | None:
        """Return the path of this machine that one of the export stands for."""
        path = Path(mirrored)
        if self.root not in path.parents:
            return None
        drive, *parts = path.relative_to(self.root).parts
        with suppress(ValueError):
            return Path(os.sep if drive == "root" else bytes.fromhex(drive).decode() + os.sep, *parts)
        return None

    def mirrored_name(self, path: str) -> str:
        """Return where the export has a path of the work tree. Any other path stays as it is."""
        return _moved(path, str(self._top), self._mirrored_top) or path

    def real_name(self, path: str) -> str:
        """Return the path of this machine for one of the export. Any other path stays as it is."""
        return _moved(path, self._mirrored_top, str(self._top)) or str(self.real(path) or path)

    def places(self) -> list[str]:
        """List, for a worker, the export's folder, the user's work tree, and where that is in the export."""
        with writing(self.root):
            (self.root / HIDDEN_FILE).write_text(json.dumps(self._hide()), encoding="ascii")
        return [str(self.root), str(self._top), self._mirrored_top]

    def see(self, kind: str, path: str) -> str:
        """Return what a probe finds at a path of the export."""
        if (kind, path) not in self._seen:
            if kind == "content":
                self.read_name(self.real_name(path))
            else:
                self.supply(kind, path)
            if kind == "listing":
                self._hide()
            self._seen[kind, path] = probe(kind, path)
        return self._seen[kind, path]

    def _hide(self) -> list[str]:
        paths = [str(self.mirrored(self._top / path)) for path in self.tree.hidden()]
        hidden.update(paths)
        return paths

    def supply(self, kind: str, path: str) -> dict[str, list[str]]:
        """Make `path` ready for a probe of this kind, for a `write`, or for a `child` process.

        Returns the folders that need no further call, each but for the names that it lists.
        """
        with self._lock:
            return self._supply(kind, path)

    def _supply(self, kind: str, path: str) -> dict[str, list[str]]:
        real = self.real(path)
        if kind == "child":  # what it will look at cannot be known
            self._write_commit()
            self.inside.add((REPOSITORY, False))
            kind = "content"
        if real is None:
            return {}
        self._reach(kind, real, _MOST_LINKS)
        folder = self.tree.path_of(real.parent)
        if folder is None or folder not in self._entered or self._in_submodule(folder):
            return {}
        waiting = [child.rpartition("/")[2] for child in self.tree.children(folder) if not self._is_final(child)]
        return {os.path.dirname(path): [*waiting, ".git"]}

    def read(self, real: Path) -> Path:
        """Put a file or folder in place for us to read, and return its path in the export."""
        with self._lock:
            self._reach("content", real, _MOST_LINKS)
        return self.mirrored(real)

    def read_name(self, real: str) -> str:
        """Like `read`, but quick for a plain file of a folder that has been listed."""
        path = (_moved(real, str(self._top), "") or "")[1:].replace(os.sep, "/")
        if path in self.tree.entries and path.rpartition("/")[0] in self._entered and self._is_settled(path):
            self.inside.add((path, False))
            return self.mirrored_name(real)
        return str(self.read(Path(real)))

    def holds(self, real: Path) -> bool:
        """Return whether the commit itself has this path, or a link or submodule that leads to it."""
        path = self.tree.path_of(real)
        if path is None:
            return False
        self.inside.add((path, False))
        return self.tree.mode(self.tree.opaque_parent(path) or path) not in ("", UNVERSIONED)

    def read_unfiltered(self, real: Path) -> Path:
        """Like `read`, but it downloads nothing: a file that would need its filter run stays as git stores it."""
        with self._lock:
            self._reach("content" if self._is_the_users(real) else "presence", real, _MOST_LINKS)
        if self.mirrored(real).is_symlink():
            return self.read(real)
        return self.mirrored(real)

    def listed(self, folder: Path) -> list[str]:
        """Return the names in a folder, without any ignored ones beside the commit's own."""
        path = self.tree.path_of(Path(self.real_name(os.path.realpath(self.read(folder)))))
        ignored = {child.rpartition("/")[2] for child in self.tree.ignored_in(path or "")}
        with suppress(OSError):
            return sorted({*os.listdir(self.mirrored(folder))} - ignored)
        return []

    def _reach(self, kind: str, real: Path, links_left: int) -> None:
        """Follow a path as the system will, putting each step in place first."""
        for step in (*reversed(real.parents), real):
            if step == self._top or step in self._above_top:
                continue
            if step.name == ".git" or step == self._private:  # git must never find the user's repository from here
                if step == self._top / ".git":
                    self._write_repository()
                    if step != real:
                        self.inside.add((REPOSITORY, False))
                return
            self._place(step)
            if self.mirrored(step).is_symlink():
                self._note("presence", step)
                target = self.real(os.readlink(self.mirrored(step)))
                if target and links_left:
                    self._reach(kind, target / real.relative_to(step), links_left - 1)
                return
        if kind == "content" and self.mirrored(real).is_dir():
            kind = "listing"  # a folder is opened to be listed
        self._note(kind, real)
        if kind in LISTINGS:
            self._list(real)
        else:
            self._fill(real, wants_content=kind != "presence")

    def _note(self, kind: str, real: Path) -> None:
        """Record a look at a path: as one at the commit, at the user's own file, or at both."""
        path = self.tree.path_of(real)
        if kind == "write" or (real in self._above_top and kind not in LISTINGS):
            return
        if path is not None:
            self.inside.add((path, kind in LISTINGS))
        is_committed_file = path is not None and self.tree.mode(path) not in ("", FOLDER, SUBMODULE, UNVERSIONED)
        if self._is_the_users(real) or (self._in_submodule(path) and not is_committed_file):
            seen = self.outside.setdefault(kind, {})
            if str(real) not in seen:
                seen[str(real)] = probe(kind, str(real))

    def _is_the_users(self, real: Path) -> bool:
        """Return whether the work tree's or the machine's own file stands in the export, and not the commit's."""
        path = self.tree.path_of(real)
        while path and path not in self.tree.entries:
            path = path.rpartition("/")[0] or "."
        return path is None or self.tree.mode(path) == UNVERSIONED

    def _in_submodule(self, path: str | None) -> bool:
        return path is not None and self.tree.mode(self.tree.opaque_parent(path) or path) == SUBMODULE

    def _is_settled(self, path: str) -> bool:
        return self._is_final(path) and not self._in_submodule(path)

    def _is_final(self, path: str) -> bool:
        """Return whether a file is complete once its folder has been written."""
        is_plain_file = self.tree.mode(path) not in (FOLDER, SUBMODULE, LINK, UNVERSIONED)
        return is_plain_file and not self.tree.may_be_converted(path)

    def _place(self, real: Path) -> None:
        """Give a path its entry in the export. A file of the user's gets its size now, and its bytes once read."""
        if (folder := self.tree.path_of(real.parent)) is not None:
            self._enter(folder)
        if real in self._placed or real == self.root or real.name == ".git" or not self._is_the_users(real):
            return
        self._placed.add(real)
        copy = self.mirrored(real)
        with suppress(OSError):  # it is absent, or the commit's code has removed its folder
            if real.is_symlink() and self._link(real, os.readlink(real)):
                return
            facts = real.stat()
            if stat.S_ISDIR(facts.st_mode):
                copy.mkdir()
            elif stat.S_ISREG(facts.st_mode):
                with open(copy, "xb") as file:
                    file.truncate(facts.st_size)
                copy.chmod(facts.st_mode | stat.S_IWUSR)

    def _link(self, real: Path, target: str) -> bool:
        """Make a link that leads into the export. Return False where links are a privilege, as on Windows."""
        leads_to = Path(os.path.normpath(real.parent / target))
        try:
            self.mirrored(real).symlink_to(self.mirrored(leads_to), target_is_directory=leads_to.is_dir())
        except OSError:
            return False
        return True

    def _list(self, real: Path) -> None:
        folder = self.tree.path_of(real)
        if self._is_the_users(real):
            with suppress(OSError):
                for name in os.listdir(real):
                    self._place(real / name)
        elif folder is not None:
            self._enter(folder)
            for child in self.tree.children(folder):
                if self.tree.mode(child) == UNVERSIONED:
                    self._place(self._top / child)
            if folder == ".":
                self._write_repository()

    def _enter(self, folder: str) -> None:
        """Write a folder's own files as git stores them, which runs no filter. Its subfolders stay empty."""
        if folder in self._entered or self.tree.mode(folder) not in (FOLDER, SUBMODULE):
            return
        if self.tree.mode(folder) == SUBMODULE:
            self.tree.open_submodule(folder)
        self._entered.add(folder)
        place = self.mirrored(self._top / folder)
        if os.path.realpath(place) != str(place) or not place.is_dir():  # the commit's code has removed or replaced it
            return
        files: dict[str, list[str]] = {}
        with writing(self.root):
            for child in self.tree.children(folder):
                mode, blob = self.tree.entries[child]
                if mode in (FOLDER, SUBMODULE):
                    (place / child.rpartition("/")[2]).mkdir(exist_ok=True)
                elif mode != UNVERSIONED:
                    files.setdefault(blob, []).append(child)
            if files:
                git, _, _ = self.tree.owner(self.tree.children(folder)[0])
                for blob, data in git.contents(files):
                    for child in files[blob]:
                        self._write(child, os.path.join(place, child.rpartition("/")[2]), data)

    def _write(self, path: str, place: str, data: bytes) -> None:
        mode = self.tree.mode(path)
        if mode == LINK and self._link(self._top / path, os.fsdecode(data)):
            return
        with suppress(FileExistsError), open(place, "xb") as file:
            file.write(data)
        if mode == EXECUTABLE:
            os.chmod(place, 0o755)

    def _fill(self, real: Path, wants_content: bool) -> None:
        """Give a file that is in place its content, if it does not have it yet."""
        copy = self.mirrored(real)
        path = self.tree.path_of(real)
        if real in self._filled or not copy.is_file():
            return
        if self._is_the_users(real):
            if wants_content:
                self._filled.add(real)
                try:
                    shutil.copyfile(real, copy)
                except OSError:  # it must not read as the zeros that held its place
                    copy.unlink()
        elif path is not None and path in self.tree.entries and self.tree.may_be_converted(path):
            with writing(self.root):
                self._convert(path, wants_content)

    def _convert(self, path: str, wants_content: bool) -> None:
        """Give a committed file the bytes that a checkout would. The work tree's own spare a download, if they fit."""
        real = self._top / path
        copy = self.mirrored(real)
        git, commit, own_path = self.tree.owner(path)
        if real.is_file() and real.stat().st_size == copy.stat().st_size and real.read_bytes() == copy.read_bytes():
            pass
        elif real.is_file() and _blob_id(git, own_path) == self.tree.entries[path].id:
            shutil.copyfile(real, copy)
        elif wants_content:
            try:
                copy.write_bytes(git.run("cat-file", "--filters", f"{commit}:{own_path}"))
            except GitError as failure:
                reader = f"the code of {self.tree.commit[:8]}"
                cause = f"git cannot check out {path}, which {reader} reads ({failure.reason})"
                raise UnavailableError(Problem("error", "git", cause, "mend its filter, or fetch its object")) from None
        else:
            return
        self._filled.add(real)

    def _write_commit(self) -> None:
        for path, entry in list(self.tree.entries.items()):
            if entry.mode == FOLDER:
                self._enter(path)
        self._write_repository()

    def _write_repository(self) -> None:
        """Give the export a repository of its own, which borrows the user's objects, with the commit and the tags."""
        top = self.mirrored(self._top)
        if self._top / ".git" in self._placed or not top.is_dir() or os.path.lexists(top / ".git"):
            return
        self._placed.add(self._top / ".git")
        theirs = Git(self._top)
        ours = Git(top)
        facts = theirs.run("rev-parse", "--show-object-format", "--git-path", "objects")
        object_format, objects = os.fsdecode(facts).splitlines()
        ours.run("init", "--quiet", "--template=", f"--object-format={object_format}")
        with writing(self.root):
            (top / ".git/objects/info/alternates").write_bytes(os.fsencode(self._top / objects) + b"\n")
            if self.tree.state.boundary:
                (top / ".git/shallow").write_bytes("".join(f"{one}\n" for one in self.tree.state.boundary).encode())
        tags = theirs.run("for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags")
        no_hooks = ("-c", f"core.hooksPath={os.devnull}")
        ours.run(*no_hooks, "update-ref", "--stdin", stdin=tags + f"update HEAD {self.tree.commit}\n".encode())
        ours.run(*no_hooks, "read-tree", "HEAD")


def _blob_id(git: Git, path: str) -> str | None:
    """Return the id that the work tree's file would be stored under, or None if its filter fails."""
    try:
        return git.run("hash-object", "--", path).decode().strip()
    except GitError:
        return None


def _moved(path: str, old: str, new: str) -> str | None:
    """Return a path that is in the folder `old` as it would be in `new`."""
    return new + path[len(old) :] if (path + os.sep).startswith(old + os.sep) else None
