"""What a push does to a remote's branches, and so which commits are to be compared."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from frameport_eval.core.errors import error
from frameport_eval.core.git.client import SUBMODULE, Git
from frameport_eval.core.git.revisions import is_null
from frameport_eval.core.settings.project import SOURCE

BRANCHES = "refs/heads/"
NO_COMMIT = "0" * 40
_USUAL_DEFAULTS = ("main", "master")


class Remote(NamedTuple):
    name: str
    url: str


class Update(NamedTuple):
    """One line of git's: a ref of the remote, with the commit that it is to have and the one that it has."""

    tip: str
    ref: str
    old_tip: str


class Branch(NamedTuple):
    name: str
    tip: str
    against: str
    replaces_tip: bool  # it is the default branch, so its old tip is what players have, even if the push is forced


def parse(text: str) -> list[Update]:
    found = []
    for line in filter(None, map(str.strip, text.splitlines())):
        words = line.rsplit(" ", 3)  # the local ref is as it was typed, and may hold spaces
        if len(words) != 4 or "\0" in line:
            raise error("usage", f"this is no line of git's pre-push hook: {line[:80]}", "let git run check --push")
        found.append(Update(*words[1:]))
    return found


def branches(git: Git, remote: Remote, updates: Iterable[Update]) -> Iterator[Branch]:
    """Yield the branches to judge: no tag, no deletion, and none that has nothing to do with FramePort's source."""
    for update in updates:
        if not update.ref.startswith(BRANCHES) or is_null(update.tip):
            continue
        name = update.ref.removeprefix(BRANCHES)
        is_new = is_null(update.old_tip)
        against = _default_tip(git, remote) if is_new else update.old_tip
        if is_null(against):
            is_related = False
        elif git.resolve(f"{against}^{{commit}}"):
            is_related = _has_source(git, against) and (
                not is_new or bool(git.query("merge-base", against, update.tip))
            )
        else:
            cause = f"the remote has the commit {against[:8]}, which this clone lacks"
            raise error("git", cause, "run git fetch, and push again")
        if is_related or _has_source(git, update.tip):
            yield Branch(name, update.tip, against, not is_new and name == _default_name(git, remote, name))


def is_frameport(git: Git, remote: Remote) -> bool:
    """Whether the remote's default branch has the source, whatever is checked out here."""
    tip = _default_tip(git, remote)
    return bool(git.resolve(f"{tip}^{{commit}}")) and _has_source(git, tip)


def _has_source(git: Git, commit: str) -> bool:
    """Whether the commit has FramePort's source. `src` may be a submodule, which git does not look into."""
    source = git.tree(commit, "src")
    return SOURCE in source or ("src" in source and source["src"].mode == SUBMODULE)


def _default_name(git: Git, remote: Remote, otherwise: str) -> str:
    """Return the default branch's name, as far as this clone knows it."""
    tracking = f"refs/remotes/{remote.name}/"
    if git.resolve(f"{tracking}HEAD"):
        return (git.query("symbolic-ref", "--quiet", f"{tracking}HEAD") or "").removeprefix(tracking)
    return otherwise if otherwise in _USUAL_DEFAULTS else ""


def _default_tip(git: Git, remote: Remote) -> str:
    """Return the tip of the remote's default branch. The remote is asked only if this clone has never fetched that."""
    for name in ("HEAD", *_USUAL_DEFAULTS):
        if tip := git.resolve(f"refs/remotes/{remote.name}/{name}"):
            return tip
    refs = ("HEAD", *(BRANCHES + name for name in _USUAL_DEFAULTS))
    listed = os.fsdecode(git.run("ls-remote", "--", remote.url or remote.name, *refs))
    tips = {ref: tip for tip, ref in map(str.split, listed.splitlines())}
    return next((tips[ref] for ref in refs if ref in tips), NO_COMMIT)
