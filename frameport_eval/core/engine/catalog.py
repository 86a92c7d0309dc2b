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
        return key_of(self._file_digests, self._download_digests)

    def own_key(self, package: str) -> str:
        """Return a key that changes with any file that can hold this game's recipe."""
        name = f"{package}.yaml"
        own_file = self._file_digests.get(name, "-")
        own_download = self._download_digests.get(name, "-")
        return self._misnamed_key + own_file + own_download

    @cached_property
    def _file_digests(self) -> dict[str, str]:
        return _digests(self.files)

    @cached_property
    def _download_digests(self) -> dict[str, str]:
        return _digests(self.downloads)

    @cached_property
    def _misnamed_key(self) -> str:
        """Return a digest of the misnamed files, each of which could hold any game's recipe."""
        return key_of(_misnamed(self.files), _misnamed(self.downloads))


def _digests(files: Texts) -> dict[str, str]:
    return {name: digest(files[name]) for name in sorted(files)}


def _misnamed(files: Texts) -> list[tuple[str, bytes]]:
    """Return the files that are not plainly named after their package, each with its name."""
    return [
        (name, text)
        for name, text in sorted(files.items())
        if not _is_named_after_package(name, text)
    ]


def _is_named_after_package(name: str, text: bytes) -> bool:
    """Whether a recipe has just one `package:` line, which agrees with its file's name."""
    return _PACKAGE_LINE.findall(text) == [name.removesuffix(".yaml").encode()]
