"""Giving FramePort's loader a side's recipes, and noting when a game needs more than its own.

A build that has used only its game's recipe can be kept when another recipe changes.
"""

import json
import os
import shutil
from collections import UserDict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any

from .bytecode import cache_yaml
from .checkout import (
    HOME,
    Json,
    frameport,
    optional_module,
    parameters,
    places,
    raise_if_accident,
    replace_everywhere,
    text,
)
from .shared import is_litter, sent_bytes

_UPDATES_OFF = "FRAMEPORT_NO_CATALOG_UPDATE"


@dataclass
class _State:
    """The catalog that this process has, and how the code has used it."""

    is_on: bool = False  # while it is off, as for scoring, the code finds no recipe
    files: dict[str, bytes] = field(default_factory=dict)  # the recipes in the scratch folder
    load_failure: Exception | None = None  # what the downloads made the loader raise
    own_package: str = ""  # of the question that is being answered
    lookups: int = 0  # how often the code has used the catalog
    is_loading: bool = False  # FramePort's loader is at work
    # The code may have read a recipe that is not `own_package`'s. Once this is set, it stays: the
    # code may keep what it has read.
    reads_other_recipes: bool = False

    def note_lookup(self, package: object) -> None:
        """Note that the code has asked for one game's recipe."""
        self.lookups += 1
        if package != self.own_package:
            self.reads_other_recipes = True

    def note_any_recipe(self) -> None:
        """Note that the code could have read any recipe."""
        self.lookups += 1
        self.reads_other_recipes = True


state = _State()


class _WatchedEntries(UserDict[Any, Any]):
    """The loaded catalog, which notes each use.

    `in` and `[]` count as a lookup of one game. `UserDict` does all else through `data`, which
    counts as reading any recipe.
    """

    def __init__(self, entries: Any = None) -> None:
        self._entries = {} if entries is None else entries

    @property
    def data(self) -> Any:  # type: ignore[override]
        state.note_any_recipe()
        return self._entries

    def __contains__(self, package: object) -> bool:
        state.note_lookup(package)
        return package in self._entries

    def __getitem__(self, package: object) -> Any:
        state.note_lookup(package)
        return self._entries[package]

    def copy(self) -> Any:
        return dict(self.data)


@cache
def _watch_catalog() -> Any:
    """Replace FramePort's `load` and `lookup` with functions that note each use.

    Return a function that calls the original `load`, or None if this revision has no `load`.
    """
    module = frameport("recommend.catalog")
    original_load: Any = getattr(module, "load", None)
    original_lookup: Any = getattr(module, "lookup", None)

    def load_unwatched(*args: Any, **kwargs: Any) -> Any:
        state.is_loading = True
        try:
            return original_load(*args, **kwargs)
        finally:
            state.is_loading = False

    def load(*args: Any, **kwargs: Any) -> Any:
        entries = load_unwatched(*args, **kwargs) if state.is_on else {}
        if isinstance(entries, dict):
            return _WatchedEntries(entries)
        state.note_any_recipe()
        return entries

    def lookup(*args: Any, **kwargs: Any) -> Any:
        if state.is_on:
            return original_lookup(*args, **kwargs)
        # suggest(use_catalog=False) still looks some games up, which would leak into the score.
        state.note_lookup(args[0] if args else None)
        return None

    if original_load:
        replace_everywhere(original_load, wraps(original_load)(load))
    if original_lookup:
        replace_everywhere(original_lookup, wraps(original_lookup)(lookup))
    if not original_load:
        return None
    return wraps(original_load)(load_unwatched)


def use(catalog: Json | None) -> None:
    """Have FramePort load these `files`, and any `downloads`. None switches the catalog off."""
    load = _watch_catalog()
    state.is_on = catalog is not None
    state.load_failure = None
    if catalog is None:
        return
    cache_yaml()
    _write_recipes(_as_bytes(catalog["files"]))
    frameport("recommend.catalog").catalog_dir = _catalog_dir
    if "refresh" in parameters(load):
        load = partial(load, refresh=True)
    downloads = _as_bytes(catalog["downloads"])
    if downloads and _write_downloads(downloads):
        _load_with_downloads(load)
    else:
        load()


def _load_with_downloads(load: Callable[[], object]) -> None:
    """Call the loader with catalog updates switched on, and note any exception in `state`."""
    saved_value = os.environ.pop(_UPDATES_OFF)
    try:
        load()
    except Exception as raised:  # players would meet this, so it is an answer
        raise_if_accident(raised)
        state.load_failure = raised
    finally:
        os.environ[_UPDATES_OFF] = saved_value


def packages(_: None) -> list[str]:
    """List the packages that FramePort has loaded a recipe for."""
    load = _watch_catalog()
    entries = load()
    return sorted(map(text, entries)) if isinstance(entries, dict) else []


def entry_of(package: str) -> Any:
    """Return the recipe of the game that the question is about, or None."""
    lookups_before = state.lookups
    entry = frameport("recommend.catalog").lookup(package)
    note_if_no_lookup_since(lookups_before)
    return entry


def note_if_no_lookup_since(lookups_before: int) -> None:
    """Assume that the code has read other recipes, if `state.lookups` has not risen.

    Call this after code that must have used the catalog. If no lookup was noted, that code has
    bypassed the watched `load`, so nothing is known of what it read.
    """
    if state.lookups == lookups_before:
        state.reads_other_recipes = True


def _as_bytes(files: dict[str, str]) -> dict[str, bytes]:
    return {name: sent_bytes(content) for name, content in files.items()}


def _catalog_dir() -> Path:
    """Stand in for FramePort's `catalog_dir`."""
    if not state.is_loading:  # the code may read any recipe there
        state.note_any_recipe()
    return _scratch_catalog()


@cache
def _scratch_catalog() -> Path:
    """Return a copy of the checkout's `catalog` folder, less its recipes."""
    original = Path(places.root, "catalog")
    copy = Path(HOME, "side", "catalog")
    (copy / "games").mkdir(parents=True)
    for parent, _, names in os.walk(original, followlinks=True):
        for name in names:
            file = Path(parent, name)
            relative = file.relative_to(original)
            if _is_copied(relative) and os.path.isfile(file):
                (copy / relative).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy / relative)
    return copy


def _is_copied(path: Path) -> bool:
    """Whether the file at this path below `catalog` is neither a recipe nor litter."""
    if not path.name.endswith(".yaml"):
        return not is_litter(path.name)
    is_recipe = path.parent == Path("games") and not path.name.startswith(".")
    return not is_recipe


def _write_recipes(files: dict[str, bytes]) -> None:
    """Make the scratch catalog hold just these recipes. Only those that differ are written."""
    games = os.path.join(_scratch_catalog(), "games", "")
    for name in state.files.keys() - files.keys():
        os.unlink(games + _file_name(name))
    for name, data in files.items():
        if state.files.get(name) != data:
            with open(games + _file_name(name), "wb", buffering=0) as file:
                file.write(data)
    state.files = files


def _file_name(name: str) -> str:
    """Return the name whose bytes on disk are UTF-8, as git's are, in any locale."""
    return os.fsdecode(name.encode("utf-8", "surrogateescape"))


def _write_downloads(files: dict[str, bytes]) -> bool:
    """Put files where a fresh install keeps its downloads. Return False if it has no such place."""
    cache_dir = getattr(optional_module("core.cache"), "cache_dir", None)
    if not cache_dir:
        return False
    folder = Path(cache_dir())
    if not folder.resolve().is_relative_to(Path(HOME).resolve()):
        return False  # any other folder would hold the user's own downloads
    for earlier in folder.glob("catalog-*"):  # the app would fall back on the last usable text
        earlier.unlink()
    fake_blob_ids = {name: f"{number:040x}" for number, name in enumerate(files)}
    for name, data in files.items():
        (folder / f"catalog-gh-{fake_blob_ids[name]}.yaml").write_bytes(data)
    index = json.dumps({"files": fake_blob_ids})
    (folder / "catalog-github.json").write_text(index, encoding="utf-8")
    return True
