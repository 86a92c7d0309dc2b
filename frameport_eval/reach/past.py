"""Finding the commits that changed a patch's action. A commit's code is seldom run, only read."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.core.git.client import FOLDER, Git
from frameport_eval.core.git.revisions import is_null
from frameport_eval.core.records import Commit

from .checkout import Parse
from .definitions import Definition
from .model import ARTIFACTS, ChangedPiece, Descriptions, Piece, changed_pieces
from .modules import Modules
from .patches import DescriptionSource, PatchReader

_FOLDERS = ("src", ARTIFACTS.rstrip("/"))

Tree = dict[str, str]  # blobs, by path from the checkout's root


class ActionChange(NamedTuple):
    """What one commit changed of one patch's action."""

    position: int  # of the commit, in the list that was searched
    patch: str
    changed: list[ChangedPiece]


class _Actions(NamedTuple):
    """Some patches' actions at one commit."""

    pieces: dict[str, frozenset[Piece]]
    description_sources: dict[str, DescriptionSource]
    prose: set[str]  # the titles and other prose that their code holds
    invalid: set[str]  # the modules that are not valid Python
    consulted: set[str]  # the paths that were looked up to find the pieces

    def depend_on(self, path: str) -> bool:
        """Whether a change to this file could change one of the actions."""
        return path in self.consulted or path.startswith(ARTIFACTS)

    def can_reuse_descriptions_of(self, later: "_Actions") -> bool:
        """Whether the registry's descriptions for a later commit hold for this one too."""
        if self.invalid != later.invalid:
            return False
        for patch, source in self.description_sources.items():
            if source != later.description_sources[patch]:
                return False
        # If a text is missing here, it may have had another wording, which only the registry knows.
        return self.prose == later.prose


class ActionHistory:
    """Finds the changes to patches' actions along a main line of `commits`, given oldest first."""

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
        self._sources: dict[str, bytes] = {}  # by blob: read from git, but not parsed yet
        self._parsed: dict[str, Sequence[Definition]] = {}  # by blob

    def changes(self, oldest: Mapping[str, int], newest: int) -> Iterator[ActionChange]:
        """Yield each change of some patches, going back from the commit at position `newest`.

        `oldest` maps each patch to the position at which its search ends. Each step compares the
        actions before and after one commit. The registry is asked again only where the later
        descriptions may no longer hold.
        """
        tree = self._tree(newest)
        descriptions = self._describe(self._commits[newest])
        if not descriptions:
            return
        after = self._actions(tree, descriptions, list(oldest))
        for position in range(newest, min(oldest.values()), -1):
            touched = self._earlier_blobs.get(self._commits[position]["commit"], {})
            tree = _tree_before(tree, touched)
            if not any(after.depend_on(path) for path in touched):
                continue
            patches = [patch for patch in after.pieces if oldest[patch] < position]
            before = self._actions(tree, descriptions, patches)
            if not before.can_reuse_descriptions_of(after):
                if earlier_descriptions := self._describe(self._commits[position - 1]):
                    descriptions = earlier_descriptions
                    before = self._actions(tree, descriptions, patches)
                elif before.invalid - after.invalid:
                    continue  # the parent has a syntax error: compare with an older commit
            for patch, pieces in before.pieces.items():
                if changed := changed_pieces(pieces, after.pieces[patch]):
                    yield ActionChange(position, patch, changed)
            after = before

    def _tree(self, position: int) -> Tree:
        entries = self._git.tree(self._commits[position]["commit"], *_FOLDERS)
        return {path: entry.id for path, entry in entries.items() if entry.mode != FOLDER}

    def _actions(self, tree: Tree, descriptions: Descriptions, patches: Sequence[str]) -> _Actions:
        """Read the actions of these patches from a tree, for those that the registry has."""
        modules = Modules(tree, lambda path: self._definitions(path, tree[path]))
        artifacts = {path: blob for path, blob in tree.items() if path.startswith(ARTIFACTS)}
        reader = PatchReader(modules, artifacts, descriptions["texts"])
        pieces = {}
        description_sources = {}
        for patch in patches:
            if description := descriptions["patches"].get(patch):
                pieces[patch] = reader.action(description)
                description_sources[patch] = reader.description_source(description)
        return _Actions(
            pieces,
            description_sources,
            reader.prose_seen,
            modules.invalid_files(),
            modules.consulted,
        )

    def _definitions(self, path: str, blob: str) -> Sequence[Definition]:
        """Parse one version of a file."""
        if blob not in self._parsed:
            if blob not in self._sources:  # one call reads all versions of the file
                versions = (touched.get(path) for touched in self._earlier_blobs.values())
                self._sources.update(self._git.contents([blob, *filter(None, versions)]))
            self._parsed[blob] = self._parse(self._sources.pop(blob))
        return self._parsed[blob]


def _tree_before(tree: Tree, earlier_blobs: Tree) -> Tree:
    """Return the tree of a commit's parent, given the earlier blobs of what the commit changed."""
    if not earlier_blobs:
        return tree
    return {path: blob for path, blob in (tree | earlier_blobs).items() if blob}


def _earlier_blobs(git: Git, head: str) -> dict[str, Tree]:
    """Map each commit of the main line to the files that it changed, with their blobs before it.

    The blob of a file that it added is "".
    """
    options = ("--first-parent", "-m", "--raw", "--no-renames", "--relative", "-z", "--format=%H")
    output = os.fsdecode(git.log(*options, head, "--", *_FOLDERS))
    # After a commit's id, each file has two records: ":mode mode old new status", and its path.
    records = iter(output.split("\0"))
    by_commit: dict[str, Tree] = {}
    touched: Tree = {}
    for record in records:
        record = record.strip()
        if record.startswith(":"):
            old_blob = record.split()[2]
            path = next(records)
            touched[path] = "" if is_null(old_blob) else old_blob
        elif record:
            touched = by_commit.setdefault(record, {})
    return by_commit
