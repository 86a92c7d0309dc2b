"""The commits that changed a patch's action. They are read from git, and hardly any is run."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.core.git.client import FOLDER, Git
from frameport_eval.core.records import Commit

from .checkout import Parse
from .definitions import Definition
from .model import ARTIFACTS, ChangedPiece, Descriptions, Piece, changed_pieces
from .modules import Modules
from .patches import PatchReader

_FOLDERS = ("src", ARTIFACTS.rstrip("/"))

Tree = dict[str, str]  # blobs, by path from the checkout's root


class ActionChange(NamedTuple):
    position: int  # of the commit, in the list that was searched
    patch: str
    changed: list[ChangedPiece]


class _Actions(NamedTuple):
    """Some patches' actions at one commit."""

    pieces: dict[str, frozenset[Piece]]
    class_lines: dict[str, list[str | None]]
    consulted: set[str]  # the modules that this rests on


class ActionHistory:
    """The source of a main line of commits, which is given oldest first."""

    def __init__(
        self,
        git: Git,
        commits: Sequence[Commit],
        parse: Parse,
        describe: Callable[[Commit], Descriptions | None],
    ) -> None:
        """`describe` asks a commit's registry, which is slow. It gives None if that cannot run."""
        self._git = git
        self._commits = commits
        self._parse = parse
        self._describe = describe
        self._earlier_blobs = _earlier_blobs(git, commits[-1]["commit"])
        self._sources: dict[str, bytes] = {}
        self._parsed: dict[str, Sequence[Definition]] = {}

    def changes(self, oldest: Mapping[str, int], newest: int) -> Iterator[ActionChange]:
        """Yield each change of these patches, from the position `newest` back to each one's `oldest`."""
        tree = self._tree(newest)
        descriptions = self._describe(self._commits[newest])
        if not descriptions:
            return
        after = self._actions(tree, descriptions, list(oldest))
        for position in range(newest, min(oldest.values()), -1):
            touched = self._earlier_blobs.get(self._commits[position]["commit"], {})
            tree = (
                {path: blob for path, blob in (tree | touched).items() if blob} if touched else tree
            )
            if not any(path in after.consulted or path.startswith(ARTIFACTS) for path in touched):
                continue
            patches = [patch for patch in after.pieces if oldest[patch] < position]
            before = self._actions(tree, descriptions, patches)
            if any(before.class_lines[patch] != after.class_lines[patch] for patch in patches):
                # A class has moved or has other bases, so the registry must say where the code was.
                descriptions = self._describe(self._commits[position - 1]) or descriptions
                before = self._actions(tree, descriptions, patches)
            for patch, pieces in before.pieces.items():
                if changed := changed_pieces(pieces, after.pieces[patch]):
                    yield ActionChange(position, patch, changed)
            after = before

    def _tree(self, position: int) -> Tree:
        entries = self._git.tree(self._commits[position]["commit"], *_FOLDERS)
        return {path: entry.id for path, entry in entries.items() if entry.mode != FOLDER}

    def _actions(self, tree: Tree, descriptions: Descriptions, patches: Sequence[str]) -> _Actions:
        modules = Modules(tree, lambda path: self._definitions(path, tree[path]))
        artifacts = {path: blob for path, blob in tree.items() if path.startswith(ARTIFACTS)}
        reader = PatchReader(modules, artifacts, descriptions["texts"])
        known = {p: descriptions["patches"][p] for p in patches if p in descriptions["patches"]}
        pieces = {patch: reader.action(description) for patch, description in known.items()}
        lines = {patch: reader.class_lines(description) for patch, description in known.items()}
        return _Actions(pieces, lines, modules.consulted)

    def _definitions(self, path: str, blob: str) -> Sequence[Definition]:
        if blob not in self._parsed:
            if blob not in self._sources:  # one call reads all versions of the file
                versions = (touched.get(path) for touched in self._earlier_blobs.values())
                self._sources.update(self._git.contents([blob, *filter(None, versions)]))
            self._parsed[blob] = self._parse(self._sources.pop(blob))
        return self._parsed[blob]


def _earlier_blobs(git: Git, head: str) -> dict[str, Tree]:
    """Map each commit of the main line to the files that it changed, with their blobs before it.

    The blob of a file that it added is "".
    """
    options = ("--first-parent", "-m", "--raw", "--no-renames", "--relative", "-z", "--format=%H")
    words = iter(os.fsdecode(git.log(*options, head, "--", *_FOLDERS)).split("\0"))
    found: dict[str, Tree] = {}
    touched: Tree = {}
    for word in map(str.strip, words):
        if word.startswith(":"):
            blob = word.split()[2]
            touched[next(words)] = blob if blob.strip("0") else ""
        elif word:
            touched = found.setdefault(word, {})
    return found
