"""What a clone knows of a remote's branches."""

import os
from functools import cached_property
from typing import NamedTuple

from frameport_eval.core.git.client import Git

BRANCHES = "refs/heads/"
NO_COMMIT = "0" * 40
_USUAL_DEFAULTS = ("main", "master")


class DefaultBranch(NamedTuple):
    name: str
    tip: str


_NO_DEFAULT = DefaultBranch("", NO_COMMIT)


class Remote:
    """A remote's branches. The remote is contacted only for what this clone cannot know."""

    def __init__(self, git: Git, name: str, url: str = "") -> None:
        self.git = git
        self.name = name
        self._url = url

    @cached_property
    def default(self) -> DefaultBranch:
        """Return the default branch. If there is none, its name is "" and its tip `NO_COMMIT`."""
        if fetched := self.fetched_default():
            return fetched
        if self.is_known():
            return self._ask_for_default()
        return _NO_DEFAULT

    def fetched_default(self) -> DefaultBranch | None:
        """Return the default branch as it was last fetched, if this clone has it."""
        candidates = self._fetched_candidates()
        if not candidates:
            return None
        first = candidates[0]
        if first.name == "master":
            # If the remote has renamed it to main, git leaves our copy of its HEAD as it was.
            for other in candidates:
                if other.name == "main" and self.git.is_ancestor(first.tip, other.tip):
                    return other
        return first

    def fetched_tip(self, ref: str) -> str | None:
        """Return a branch's tip as this clone has last fetched it, if it has."""
        return self.git.resolve(f"refs/remotes/{self.name}/{ref.removeprefix(BRANCHES)}")

    def is_judged_as_default(self, ref: str) -> bool:
        """Whether a ref is the default branch, `main` or `master`.

        If the remote has no default branch, every branch counts.
        """
        default = self.default.name
        if not ref.startswith(BRANCHES):
            return False
        return not default or ref.removeprefix(BRANCHES) in (default, *_USUAL_DEFAULTS)

    def is_known(self) -> bool:
        """Whether there is a remote to ask, as there is in any real push."""
        return bool(self._url or self.git.query("config", f"remote.{self.name}.url"))

    def ask_for_tip(self, ref: str) -> str:
        """Return a branch's tip as the remote has it now, or `NO_COMMIT`."""
        for words in self._ls_remote("--heads", ref):
            if words[1] == ref:
                return words[0]
        return NO_COMMIT

    def _fetched_candidates(self) -> list[DefaultBranch]:
        """List the branch that the remote's `HEAD` names, `main` and `master`, if fetched."""
        prefix = f"refs/remotes/{self.name}/"
        head = f"{prefix}HEAD"
        refs = [head, *(prefix + name for name in _USUAL_DEFAULTS)]
        listed = self.git.run("for-each-ref", "--format=%(objectname) %(symref) %(refname)", *refs)
        candidates = []
        for line in os.fsdecode(listed).splitlines():
            tip, *names = line.split()
            ref = names[-1]
            branch = names[0]  # for a symbolic ref, the one that it points to
            if ref in refs and branch != head:
                candidates.append(DefaultBranch(branch.removeprefix(prefix), tip))
        return candidates

    def _ask_for_default(self) -> DefaultBranch:
        """Return the branch that the remote's `HEAD` names now, or else `main` or `master`."""
        usual = [BRANCHES + name for name in _USUAL_DEFAULTS]
        tips = {}
        named_by_head = []
        for words in self._ls_remote("--symref", "HEAD", *usual):
            if words[-1] not in ("HEAD", *usual):  # the pattern matches refs/remotes/*/HEAD too
                continue
            if words[0] == "ref:":
                named_by_head.append(words[1])
            elif len(words) == 2:
                tip, ref = words
                tips[ref] = tip
        if named_by_head and "HEAD" in tips:
            return DefaultBranch(named_by_head[0].removeprefix(BRANCHES), tips["HEAD"])
        for ref, tip in tips.items():
            if ref != "HEAD":
                return DefaultBranch(ref.removeprefix(BRANCHES), tip)
        return _NO_DEFAULT

    def _ls_remote(self, option: str, *refs: str) -> list[list[str]]:
        """Return the words of each line that `git ls-remote` prints."""
        listed = self.git.run("ls-remote", option, "--", self._url or self.name, *refs)
        return [line.split() for line in os.fsdecode(listed).splitlines()]
