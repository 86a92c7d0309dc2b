"""What a recipe may say, and how the recipes are loaded."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

from .. import __version__
from ..core.cache import cache_dir
from ..core.paths import catalog_dir
from ..patches.base import all_patches

PACKAGE_RE = re.compile(r"\w+(\.\w+)+$")  # the files that an app downloads, less their extension
TOGGLED_DEVICE = ("device.text_input_window",)  # a catalog game gets these only if its recipe lists them

# A key that holds a patch's parameters -> that patch. The ids are put together, or this file would date them.
FIELD_PATCHES = {key: f"device.{key}" for key in ("lepton_env", "config_sync", "foveation", "shared_folder")}
FIELD_PATCHES |= {"device_files": "device" + ".files", "proton_env": "pcvr" + ".proton_env"}


@dataclass
class CatalogEntry:
    package: str
    title: str
    origin: str
    status: str = "unknown"
    kind: str = "quest"
    engine: str = ""
    xr: str = ""
    notes: str = ""
    details: str = ""
    tested_version: str = ""
    source_hint: str = ""
    min_app: str = ""
    updated: str = ""
    verified: dict[str, Any] = field(default_factory=dict)
    as_is: bool = False
    use_alt: bool = False
    overport_extra: list[str] = field(default_factory=list)
    overport_remove: list[str] = field(default_factory=list)
    alt_overport: list[str] = field(default_factory=list)
    frame: list[str] = field(default_factory=list)
    frame_remove: list[str] = field(default_factory=list)
    device: list[str] = field(default_factory=list)
    pcvr: list[str] = field(default_factory=list)
    pcvr_remove: list[str] = field(default_factory=list)
    adapter: dict[str, Any] = field(default_factory=dict)
    device_files: dict[str, str] = field(default_factory=dict)
    lepton_env: dict[str, str] = field(default_factory=dict)
    proton_env: dict[str, str] = field(default_factory=dict)
    config_sync: dict[str, Any] = field(default_factory=dict)
    shared_folder: dict[str, Any] = field(default_factory=dict)
    foveation: str = ""
    foveation_radius: float = 0
    foveation_test: bool = False


_KEYS = {known.name for known in fields(CatalogEntry)}
_loaded: list[dict[str, CatalogEntry]] = []


def load(refresh: bool = False) -> dict[str, CatalogEntry]:
    """By package. Like FramePort, it says nothing of a file that it cannot read."""
    if refresh or not _loaded:
        import yaml

        entries = {}
        for file in sorted(catalog_dir().glob("games/*.yaml")):
            with suppress(Exception):
                entry = _entry(yaml.safe_load(file.read_text("utf-8")), "bundled")
                entries[entry.package] = entry
        for text in _downloads():
            with suppress(Exception):
                written = yaml.safe_load(text)
                entry = _entry(written, "remote")
                if not unusable_reason(written) and _day(entry) >= _day(entries.get(entry.package, entry)):
                    entries[entry.package] = entry
        _loaded[:] = [entries]
    return _loaded[0]


def _entry(written: dict[str, Any], origin: str) -> CatalogEntry:
    return CatalogEntry(origin=origin, **{key: written[key] for key in _KEYS & written.keys()})


def _day(entry: CatalogEntry) -> str:
    return max(str(entry.updated or ""), str((entry.verified or {}).get("date") or ""))


def _downloads() -> list[str]:
    """The recipes that the app has fetched since its release."""
    if os.environ.get("FRAMEPORT_NO_CATALOG_UPDATE") or not (cache_dir() / "catalog-github.json").exists():
        return []
    index = json.loads((cache_dir() / "catalog-github.json").read_bytes())
    return [(cache_dir() / f"catalog-gh-{key}.yaml").read_text("utf-8") for key in index["files"].values()]


def lookup(package: str) -> CatalogEntry | None:
    return load().get(package)


def unusable_reason(recipe: dict[str, Any]) -> str | None:
    """Why this version would pass over the recipe if it were downloaded."""
    versions = (recipe.get("min_app") or 0, __version__)
    needed, own = ([int(part) for part in str(version).split(".")] for version in versions)
    if needed > own:
        return f"it needs version {recipe['min_app']}"
    named = [patch for held in recipe.values() if isinstance(held, list) for patch in held]
    named += [f"adapter.{setting}" for setting in recipe.get("adapter") or ()]
    named += [patch for key, patch in FIELD_PATCHES.items() if recipe.get(key)]
    unknown = [*sorted(recipe.keys() - _KEYS), *sorted(set(named) - {patch.id for patch in all_patches()})]
    return f"{unknown[0]} is unknown" if unknown else None
