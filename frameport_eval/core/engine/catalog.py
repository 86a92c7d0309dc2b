"""The recipes that FramePort's loader is given, and which of them an answer depends on."""

import re
from functools import cached_property

from frameport_eval.core.records import Texts
from frameport_eval.core.system.files import digest
from frameport_eval.core.system.store import key_of

_PACKAGE_LINE = re.compile(rb"""(?m)^["']?package["']?[ \t]*:[ \t]*["']?([^\s"']*)""")


class RecipeSet:
    """The files of a catalog, and those that the app has downloaded beside them."""

    def __init__(self, files: Texts, downloads: Texts | None = None) -> None:
        self.files = files
        self.downloads = downloads or {}

    @cached_property
    def whole_key(self) -> str:
        """Return a digest of all the files."""
        return key_of(self._digests)

    def own_key(self, package: str) -> str:
        """Return a digest of the files that can hold a game's recipe."""
        name = f"{package}.yaml"
        return "".join([self._unclaimed, *(digests.get(name, "-") for digests in self._digests)])

    @cached_property
    def _digests(self) -> list[dict[str, str]]:
        return [
            {name: digest(files[name]) for name in sorted(files)}
            for files in (self.files, self.downloads)
        ]

    @cached_property
    def _unclaimed(self) -> str:
        """Return a digest of the files that are not plainly named after their package."""
        unclaimed = [
            [(name, files[name]) for name in sorted(files) if not _has_own_name(name, files[name])]
            for files in (self.files, self.downloads)
        ]
        return key_of(unclaimed)


def _has_own_name(name: str, text: bytes) -> bool:
    return _PACKAGE_LINE.findall(text) == [name.removesuffix(".yaml").encode()]
