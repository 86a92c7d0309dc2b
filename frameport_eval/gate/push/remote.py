"""What a clone knows of a remote's branches."""

import os
from functools import cached_property

from frameport_eval.core.git.client import Git

BRANCHES = "refs/heads/"
NO_COMMIT = "0" * 40
_USUAL_DEFAULTS = ("main", "master")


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
        for ref, tip in found:
            if tip:
                return ref.removeprefix(BRANCHES), tip
        return "", NO_COMMIT

    def fetched_default(self) -> tuple[str, str] | None:
        """Return the default branch's name and tip as last fetched, if this clone has them."""
        tracking = f"refs/remotes/{self.name}/"
        refs = [tracking + name for name in ("HEAD", *_USUAL_DEFAULTS)]
        listed = self.git.run("for-each-ref", "--format=%(objectname) %(symref) %(refname)", *refs)
        rows = (row for row in map(str.split, os.fsdecode(listed).splitlines()) if row[-1] in refs)
        found = [(row[1].removeprefix(tracking), row[0]) for row in rows if row[1] != refs[0]]
        if not found:
            return None
        name, tip = found[0]
        main = dict(found).get("main")
        if name == "master" and main and self.git.is_ancestor(tip, main):
            return "main", main  # it has been renamed, and git leaves its HEAD as it was
        return name, tip

    def fetched_tip(self, ref: str) -> str | None:
        """Return a branch's tip as this clone has last fetched it, if it has."""
        return self.git.resolve(f"refs/remotes/{self.name}/{ref.removeprefix(BRANCHES)}")

    def is_live(self, ref: str) -> bool:
        """Whether a branch is judged as the default one. Any is, if the remote has no default."""
        names = (self.default[0], *_USUAL_DEFAULTS)
        return ref.startswith(BRANCHES) and (not names[0] or ref.removeprefix(BRANCHES) in names)

    def is_known(self) -> bool:
        """Whether there is a remote to ask, as there is in any real push."""
        return bool(self._url or self.git.query("config", f"remote.{self.name}.url"))

    def tip(self, ref: str) -> str:
        return next((line[0] for line in self._list("--heads", ref) if line[1] == ref), NO_COMMIT)

    def _list(self, option: str, *refs: str) -> list[list[str]]:
        listed = self.git.run("ls-remote", option, "--", self._url or self.name, *refs)
        return [line.split() for line in os.fsdecode(listed).splitlines()]
