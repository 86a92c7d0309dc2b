"""Reading which changes are intended from commit messages: their trailers, and what they revert."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from frameport_eval.core.errors import EvalError
from frameport_eval.core.git.client import Git
from frameport_eval.core.settings.file import stored_values
from frameport_eval.gate.model import TRAILER

_COMMIT = "([0-9a-f]{7,64})"
# For a merge, git also names the parent that was kept.
_REVERTS = re.compile(
    rf"(?m)^This reverts commit {_COMMIT}\b(?:.*, reversing\s+changes made to {_COMMIT})?"
)
# A trailer counts anywhere in a message, since a squash merge moves and indents it. After a
# comma, it may go on in an indented line.
_TRAILER_LINE = re.compile(rf"(?mi)^[ \t]*{TRAILER}[ \t]*:((?:.*,[ \t]*\r?\n[ \t]+)*.*)")
_REMARK = re.compile(r"\([^)]*\)?|#.*")  # in brackets, or after a #


class Places(NamedTuple):
    """Where the catalogs and the settings file are, as paths from the top of the repository."""

    catalogs: Collection[str]
    settings: str | None  # None if the file is outside it


class Revert(NamedTuple):
    """What a commit says that it reverts."""

    undone: str  # the reverted commit
    parent: str  # the commit that it returns to; empty if `undone` is a first commit


class Messages(NamedTuple):
    """What the messages of some commits say."""

    trailers: set[str]  # the patch ids and packages that their trailers name
    reverts: list[Revert]


def trailer_names(message: str) -> set[str]:
    """Return the names that a message's trailers allow."""
    names = set()
    for value in _TRAILER_LINE.findall(message):
        without_remarks = _REMARK.sub(" ", value)
        names.update(without_remarks.replace(",", " ").split())
    return names


def read_messages(git: Git, span: Sequence[str]) -> Messages:
    """Return the trailers and reverts of the commits that `git log` lists for `span`."""
    layout = f"--format=%H%x01%(trailers:key={TRAILER},unfold)%n%B"
    output = git.log("-z", layout, *span, "--").decode("utf-8", "replace")
    by_commit = {}
    for record in output.split("\0"):
        if record:
            commit, message = record.split("\x01", 1)
            by_commit[commit] = message

    trailers: set[str] = set()
    reverts = []
    for message in by_commit.values():
        trailers |= trailer_names(message)
        for revert in reverts_in(git, message):
            # A commit and its revert cancel out, so within one span they allow nothing.
            if revert.undone not in by_commit:
                reverts.append(revert)
    return Messages(trailers, reverts)


def reverts_in(git: Git, message: str) -> Iterator[Revert]:
    """Yield each commit that a message says it reverts."""
    for undone, kept_parent in _REVERTS.findall(message):
        if commit := git.resolve(f"{undone}^{{commit}}"):
            parent = f"{kept_parent}^{{commit}}" if kept_parent else f"{commit}^"
            yield Revert(commit, git.resolve(parent) or "")


def allowed_by_reverting(git: Git, revert: Revert, places: Places) -> set[str]:
    """Return the names that a revert excuses.

    Those are the games whose recipes the reverted commit added or edited, and all that it allowed
    itself: by its trailers, by being a revert too, or by adding to the setting `allow`.
    """
    span = [revert.undone, f"^{revert.parent}"] if revert.parent else [revert.undone]
    messages = read_messages(git, span)  # for a merge, of all that it brought in
    names = set(messages.trailers)
    for earlier in messages.reverts:
        names |= allowed_by_reverting(git, earlier, places)
    was_allowed = _allow_setting(git, revert.parent, places)
    names |= _allow_setting(git, revert.undone, places) - was_allowed
    return names | _edited_games(git, revert, places.catalogs)


def _allow_setting(git: Git, commit: str, places: Places) -> set[str]:
    """Return the setting allow at a commit. Settings that cannot be read allow nothing."""
    if commit and places.settings:
        with suppress(EvalError):
            data = git.run("cat-file", "blob", f"{commit}:{places.settings}")
            return set(stored_values(data, git.folder / places.settings).get("allow", ()))
    return set()


def _edited_games(git: Git, revert: Revert, folders: Collection[str]) -> set[str]:
    """Return the packages and file stems of the recipes that a reverted commit added or edited."""
    from frameport_eval.core.inputs.recipe import parse_recipe

    if not folders:
        return set()
    before = git.tree(revert.parent, *folders) if revert.parent else {}
    names = set()
    blobs = []
    for path, entry in git.tree(revert.undone, *folders).items():
        if path.endswith(".yaml") and before.get(path) != entry:
            names.add(PurePosixPath(path).stem)
            blobs.append(entry.id)
    for _, data in git.contents(blobs):
        if recipe := parse_recipe(data)["recipe"]:
            names.add(recipe["package"])
    return names
