"""What a push does to a remote's branches, and so which commits are to be compared. The hook and CI share this."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from frameport_eval.core.errors import error
from frameport_eval.core.git.client import SUBMODULE, Git
from frameport_eval.core.git.revisions import is_null
from frameport_eval.core.settings.project import SOURCE

BRANCHES = "refs/heads/"
NO_COMMIT = "0" * 40
_USUAL_DEFAULTS = ("main", "master")


class Update(NamedTuple):
    """One line of git's: a ref of the remote, with the commit that it is to have and the one that it has."""

    tip: str
    ref: str
    old_tip: str | None = None  # None if only the remote can say
    assumed: bool = False  # git gave no line for it


class Branch(NamedTuple):
    name: str
    tip: str
    against: str
    replaces_tip: bool  # `against` is compared as it is, and not where the tip left it
    assumed: bool = False


class Remote:
    """A remote's branches. It is asked only for what this clone cannot know."""

    def __init__(self, git: Git, name: str, url: str = "") -> None:
        self.git = git
        self.name = name
        self._url = url

    @cached_property
    def default(self) -> tuple[str, str]:
        """Return the default branch's name and tip. An empty remote has neither."""
        if known := self.fetched_default():
            return known
        if not self.is_known():
            return "", NO_COMMIT
        listed = self._list("--symref", "HEAD", *(BRANCHES + name for name in _USUAL_DEFAULTS))
        tips = {line[1]: line[0] for line in listed if len(line) == 2}
        named = [(line[1], tips.get("HEAD", "")) for line in listed if line[0] == "ref:"]
        found = (*named, *((ref, tip) for ref, tip in tips.items() if ref != "HEAD"))
        return next(((ref.removeprefix(BRANCHES), tip) for ref, tip in found if tip), ("", NO_COMMIT))

    def fetched_default(self) -> tuple[str, str] | None:
        """Return the default branch's name and tip as this clone has last fetched them, if it has."""
        tracking = f"refs/remotes/{self.name}/"
        refs = [tracking + name for name in ("HEAD", *_USUAL_DEFAULTS)]
        listed = self.git.run("for-each-ref", "--format=%(objectname) %(symref) %(refname)", *refs)
        rows = (row for row in map(str.split, os.fsdecode(listed).splitlines()) if row[-1] in refs)
        return next(((row[1].removeprefix(tracking), row[0]) for row in rows if row[1] != refs[0]), None)

    def is_known(self) -> bool:
        """Whether there is a remote to ask, as there is in any real push."""
        return bool(self._url or self.git.query("config", f"remote.{self.name}.url"))

    def tip(self, ref: str) -> str:
        return next((line[0] for line in self._list("--heads", ref) if line[1] == ref), NO_COMMIT)

    def _list(self, option: str, *refs: str) -> list[list[str]]:
        listed = self.git.run("ls-remote", option, "--", self._url or self.name, *refs)
        return [line.split() for line in os.fsdecode(listed).splitlines()]


def parse(text: str) -> list[Update]:
    found = []
    for line in filter(None, map(str.strip, text.splitlines())):
        words = line.rsplit(" ", 3)  # the local ref is as it was typed, and may hold spaces
        if len(words) != 4 or "\0" in line:
            raise error("usage", f"this is no line of git's pre-push hook: {line[:80]}", "let git run check --push")
        found.append(Update(words[1], words[2], words[3]))
    return found


def assumed_update(remote: Remote) -> Update:
    """Return a push of `HEAD` to its upstream, else to the default branch."""
    git = remote.git
    branch = git.query("symbolic-ref", "--quiet", "--short", "HEAD")
    follows_remote = branch and git.query("config", f"branch.{branch}.remote") == remote.name
    upstream = git.query("config", f"branch.{branch}.merge") if follows_remote else None
    ref = upstream or BRANCHES + (remote.default[0] or branch or "main")
    return Update(git.resolve("HEAD") or NO_COMMIT, ref, assumed=True)


def branches(remote: Remote, updates: Iterable[Update]) -> Iterator[Branch]:
    """Yield the branches to judge: no tag, no deletion, and none that has nothing to do with FramePort's source."""
    git = remote.git
    for update in updates:
        if not update.ref.startswith(BRANCHES) or is_null(update.tip):
            continue
        name = update.ref.removeprefix(BRANCHES)
        is_default = remote.default[0] in (name, "")  # with no other branch to go by, its own old tip serves
        against = (update.old_tip or remote.tip(update.ref)) if is_default else remote.default[1]
        if not is_null(against) and not git.resolve(f"{against}^{{commit}}"):
            cause = f"the remote has the commit {against[:8]}, which this clone lacks"
            raise error("git", cause, "run git fetch, and push again; in GitHub Actions, check out with fetch-depth: 0")
        side = None if is_null(against) else against if is_default else git.query("merge-base", against, update.tip)
        if _has_source(git, update.tip) or (side and _has_source(git, against)):
            upstreams = _newest_of_upstream(git, update.tip, side)
            yield Branch(name, update.tip, upstreams or against, is_default and bool(side), update.assumed)


def as_if_pushed(git: Git) -> Branch | None:
    """Return the branch that a push of `HEAD` would be judged as, without asking the remote."""
    current = git.query("symbolic-ref", "--quiet", "--short", "HEAD")
    name = (current and git.query("config", f"branch.{current}.remote")) or "origin"
    remote = Remote(git, name)
    if not (default := remote.fetched_default()):
        return None
    remote.default = default
    update = assumed_update(remote)
    return next(branches(remote, [update._replace(old_tip=default[1])]), None)


def _newest_of_upstream(git: Git, tip: str, side: str | None) -> str | None:
    """Return the newest commit of a push that the remote named upstream has, if that comes after the earlier side."""
    upstream = Remote(git, "upstream").fetched_default()
    newest = upstream and git.query("merge-base", upstream[1], tip)
    return newest if newest and (not side or git.query("merge-base", side, newest) == side) else None


def is_frameport(remote: Remote) -> bool:
    """Whether the remote's default branch has the source, whatever is checked out here."""
    tip = remote.default[1]
    return bool(remote.git.resolve(f"{tip}^{{commit}}")) and _has_source(remote.git, tip)


def _has_source(git: Git, commit: str) -> bool:
    """Whether the commit has FramePort's source. `src` may be a submodule, which git does not look into."""
    source = git.tree(commit, "src")
    return SOURCE in source or ("src" in source and source["src"].mode == SUBMODULE)
