"""Giving FramePort's loader a side's recipes, and telling whether a game needed more than its own."""

import json
import os
import shutil
from collections import UserDict
from dataclasses import dataclass, field
from functools import cache, wraps
from pathlib import Path
from typing import Any

from .bytecode import remember_yaml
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
from .shared import is_litter

_UPDATES_OFF = "FRAMEPORT_NO_CATALOG_UPDATE"


@dataclass
class _State:
    is_on: bool = False  # while it is off, as for scoring, the code finds no recipe
    files: dict[str, bytes] = field(default_factory=dict)  # that are in the scratch folder
    load_failure: Exception | None = None  # what the downloads made the loader raise
    own_package: str = ""  # of the question that is being answered
    lookups: int = 0
    is_loading: bool = False
    # Once this is set, it stays: the code may keep what it has read.
    reads_other_recipes: bool = False

    def look_up(self, package: object) -> None:
        self.lookups += 1
        self.reads_other_recipes |= package != self.own_package


state = _State()


class _Entries(UserDict[Any, Any]):
    """The loaded catalog. Any use of it but taking the game's own recipe is noted."""

    def __init__(self, entries: Any = None) -> None:
        self._entries = {} if entries is None else entries

    @property
    def data(self) -> Any:  # type: ignore[override]
        state.look_up(None)
        return self._entries

    def __contains__(self, package: object) -> bool:
        state.look_up(package)
        return package in self._entries

    def __getitem__(self, package: object) -> Any:
        state.look_up(package)
        return self._entries[package]

    def copy(self) -> Any:
        return dict(self.data)


@cache
def _watch() -> Any:
    """Stand between the checkout's code and its catalog. Return its own loader, if it has one."""
    module = frameport("recommend.catalog")
    own_load = getattr(module, "load", None)
    own_lookup = getattr(module, "lookup", None)

    def load_from_folder(*args: Any, **kwargs: Any) -> Any:
        assert own_load
        state.is_loading = True
        try:
            return own_load(*args, **kwargs)
        finally:
            state.is_loading = False

    def load(*args: Any, **kwargs: Any) -> Any:
        entries = load_from_folder(*args, **kwargs) if state.is_on else {}
        if isinstance(entries, dict):
            return _Entries(entries)
        state.look_up(None)
        return entries

    def lookup(*args: Any, **kwargs: Any) -> Any:
        # suggest(use_catalog=False) still looks some games up, which would leak into the score.
        assert own_lookup
        if state.is_on:
            return own_lookup(*args, **kwargs)
        state.look_up(args[0] if args else None)
        return None

    for own, replacement in ((own_load, load), (own_lookup, lookup)):
        if own:
            replace_everywhere(own, wraps(own)(replacement))
    return own_load and wraps(own_load)(load_from_folder)


def use(catalog: Json | None) -> None:
    """Have FramePort load these `files`, and any `downloads`. None switches the catalog off."""
    loader = _watch()
    state.is_on = catalog is not None
    state.load_failure = None
    if catalog is None:
        return
    remember_yaml()
    _write_recipes(_as_bytes(catalog["files"]))
    frameport("recommend.catalog").catalog_dir = _catalog_dir
    options = {"refresh": True} if "refresh" in parameters(loader) else {}
    if not (catalog["downloads"] and _write_downloads(_as_bytes(catalog["downloads"]))):
        loader(**options)
        return
    switch = os.environ.pop(_UPDATES_OFF)
    try:
        loader(**options)
    except Exception as raised:  # players would meet this, so it is an answer
        raise_if_accident(raised)
        state.load_failure = raised
    finally:
        os.environ[_UPDATES_OFF] = switch


def packages(_: None) -> list[str]:
    """List the packages that FramePort has loaded a recipe for."""
    entries = _watch()()
    return sorted(map(text, entries)) if isinstance(entries, dict) else []


def entry_of(package: str) -> Any:
    """Return the recipe of the game that the question is about, or None."""
    before = state.lookups
    entry = frameport("recommend.catalog").lookup(package)
    require_lookup_since(before)
    return entry


def require_lookup_since(lookups: int) -> None:
    """Note it if the code has had a recipe without asking `load`, since it may have had any."""
    if state.lookups == lookups:
        state.reads_other_recipes = True


def _as_bytes(files: dict[str, str]) -> dict[str, bytes]:
    return {name: spelled.encode("latin-1") for name, spelled in files.items()}


def _catalog_dir() -> Path:
    if not state.is_loading:  # the code may read any recipe there
        state.look_up(None)
    return _scratch_catalog()


@cache
def _scratch_catalog() -> Path:
    """Return a copy of the checkout's `catalog` folder, less its recipes."""
    own = Path(places.root, "catalog")
    copy = Path(HOME, "side", "catalog")
    (copy / "games").mkdir(parents=True)
    for parent, _, names in os.walk(own, followlinks=True):
        for name in names:
            is_recipe = Path(parent) == own / "games" and not name.startswith(".")
            is_wanted = not is_recipe if name.endswith(".yaml") else not is_litter(name)
            if is_wanted and os.path.isfile(file := Path(parent, name)):
                target = copy / file.relative_to(own)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
    return copy


def _write_recipes(files: dict[str, bytes]) -> None:
    games = os.path.join(_scratch_catalog(), "games", "")
    for name in state.files.keys() - files.keys():
        os.unlink(games + _file_name(name))
    for name, data in files.items():
        if state.files.get(name) != data:
            with open(games + _file_name(name), "wb", buffering=0) as file:
                file.write(data)
    state.files = files


def _file_name(name: str) -> str:
    """Return a file's name as git spells it, in any locale."""
    return os.fsdecode(name.encode("utf-8", "surrogateescape"))


def _write_downloads(files: dict[str, bytes]) -> bool:
    """Put files where a fresh install keeps its downloads. Return False if it has no such place."""
    cache_dir = getattr(optional_module("core.cache"), "cache_dir", None)
    if not cache_dir or not Path(cache_dir()).resolve().is_relative_to(Path(HOME).resolve()):
        return False  # any other folder would hold the user's own downloads
    folder = Path(cache_dir())
    for earlier in folder.glob("catalog-*"):  # the app would fall back on the last usable text
        earlier.unlink()
    index = {name: f"{number:040x}" for number, name in enumerate(files)}
    for name, data in files.items():
        (folder / f"catalog-gh-{index[name]}.yaml").write_bytes(data)
    (folder / "catalog-github.json").write_text(json.dumps({"files": index}), encoding="utf-8")
    return True
