"""Notes which recipes the checkout's code looks up, so that an answer can be kept until one of those changes."""

import os
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from .checkout import Json, frameport, parameters, recorder, replace_everywhere, text
from .probes import WHOLE_CATALOG, Reads, digest

_MOST_KEPT = 16  # beyond this many packages, the whole catalog stands for them


class _Lookups:
    """What has been looked up in this process."""

    def __init__(self) -> None:
        self.now: list[str] = []  # for the item that is being answered
        self.own: set[str] = set()  # the games that the item is about
        # Other games' recipes. The code may have kept those, so every later answer depends on them too.
        self.kept: set[str] = set()
        self.entries: Any = {}  # as last loaded
        self.reads: Reads = {}  # of the recipes' folder, by that load

    def take(self) -> Json:
        """End an item, and return what its answer depends on."""
        self.kept.update(set(self.now) - self.own)
        if len(self.kept) > _MOST_KEPT:
            self.kept = {WHOLE_CATALOG}
        found = {"lookups": sorted({*self.now, *self.kept}), "keeps_recipes": bool(self.kept)}
        self.now = []
        self.own = set()
        return found if found["lookups"] else {}


lookups = _Lookups()


class _WatchedEntries(Mapping[Any, Any]):
    """The catalog, as `lookup` is given it."""

    def __init__(self, entries: Mapping[Any, Any]) -> None:
        self._entries = entries

    def __getitem__(self, package: Any) -> Any:
        lookups.now.append(text(package))
        return self._entries[package]

    def __iter__(self) -> Iterator[Any]:
        lookups.now.append(WHOLE_CATALOG)
        return iter(self._entries)

    def __len__(self) -> int:
        lookups.now.append(WHOLE_CATALOG)
        return len(self._entries)


@cache
def _watch_loader() -> Any:
    """Put a function that notes its use in the place of `catalog.load`, and return the loader itself."""
    loader = frameport("recommend.catalog").load

    def load(*args: Any, **kwargs: Any) -> Any:
        entries = loader(*args, **kwargs)
        if isinstance(entries, dict) and sys._getframe(1).f_code.co_name == "lookup":
            return _WatchedEntries(entries)
        lookups.now.append(WHOLE_CATALOG)
        return entries

    vars(load).update(vars(loader))
    replace_everywhere(loader, load)
    return loader


def reload_catalog() -> None:
    """Have FramePort load its catalog afresh."""
    loader = _watch_loader()
    games = os.path.join(os.path.abspath(frameport("recommend.catalog").catalog_dir()), "games")
    lookups.entries = {}
    try:
        with recorder.apart(games) as lookups.reads:
            lookups.entries = loader(**({"refresh": True} if "refresh" in parameters(loader) else {}))
    finally:
        lookups.now = []  # whatever the loader makes of one recipe for another is in the entries


def entry_of(package: str) -> Any:
    """Look up the recipe of the game that the item is about."""
    lookups.own.add(text(package))
    noted = len(lookups.now)
    entry = frameport("recommend.catalog").lookup(package)
    if len(lookups.now) == noted:  # `lookup` has a way to the recipes that is not watched
        lookups.now.append(WHOLE_CATALOG)
    return entry


def loaded(_: None) -> Json:
    """Return a digest of each entry of the last load, and what that load read of the recipes' folder."""
    entries = lookups.entries if isinstance(lookups.entries, dict) else {WHOLE_CATALOG: lookups.entries}
    digests = {text(key): _digest_of(getattr(entry, "__dict__", entry)) for key, entry in entries.items()}
    return {"entries": digests | {WHOLE_CATALOG: _digest_of(digests)}, "reads": lookups.reads}


def _digest_of(value: object) -> str:
    return digest(repr(value).encode("utf-8", "replace"))
