"""The checkout's scanner and analyser, used as the app uses them."""

import gc
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from .checkout import Json, depfile, failure, frameport, optional_module, parameters

_BUNDLES = (".xapk", ".apks", ".apkm")
_DATA_FACTS = {"lang_packs": "find_tags", "asset_files": "find_content_files"}


def analyser_version(_: None) -> Any:
    return getattr(frameport("analysis.detect"), "ANALYSIS_VERSION", None)


def scan(root: str) -> Json:
    """The games below a folder, and the archives that had to be skipped, each with the reason."""
    analyser_version(None)  # pyaxmlparser logs noise unless the analyser is imported first
    scanner = frameport("sources.quest_dump").scan
    skipped = dict[str, str]()
    note_errors = {
        "on_error": lambda path, raised: skipped.setdefault(str(path), failure(raised)["message"])
    }
    with depfile.ignoring(root):
        archives = list(_archives(root))
        skipped |= {
            path: "it is cut short, or is no zip file"
            for path in archives
            if not zipfile.is_zipfile(path)
        }

        def games() -> list[Any]:
            with _listings_filtered(_listing_filter(root, set(skipped))):
                options = note_errors if "on_error" in parameters(scanner) else {}
                return list(scanner(Path(root), **options))

        try:
            found = games()
        except Exception:  # a bad CRC does not say which file it is in
            bundles = (
                path for path in archives if path.lower().endswith(_BUNDLES) and path not in skipped
            )
            damage = {path: _damage(path) for path in bundles}
            damaged = {path: why for path, why in damage.items() if why}
            if not damaged:
                raise
            skipped |= damaged
            found = games()
        return {"games": [_describe(game) for game in found], "skipped": skipped}


def analyse(game: Json) -> Json:
    gc.collect()  # a worker seldom does, and the last APK's garbage can be large
    with depfile.ignoring(os.path.dirname(game["apk"])):
        analysis = frameport("analysis.detect").analyze(
            Path(game["apk"]), data_bytes=game["data_bytes"]
        )
    return {"analysis": analysis.to_dict(), "analysis_version": analyser_version(None)}


def _describe(game: Any) -> Json:
    own = getattr(game, "data_dir", None) if getattr(game, "data_files", None) is None else None
    folder = str(own) if own else None
    try:
        data_bytes = game.data_bytes()
        facts = data_facts(folder)
    except OSError as unreadable:
        data_bytes = f"its data cannot be measured: {unreadable.strerror}"
        facts = {}
    return {
        "name": game.name,
        "apk": str(game.apk),
        "data_bytes": data_bytes,
        "facts": facts,
        "data_folder": folder,
    }


def data_facts(data_folder: str | None) -> Json:
    """What the app adds to an analysis from the game's data folder. An older checkout adds less, or nothing."""
    langpacks = optional_module("analysis.langpacks")
    folder = Path(data_folder) if data_folder else None
    return {
        fact: getattr(langpacks, name)(folder)
        for fact, name in _DATA_FACTS.items()
        if hasattr(langpacks, name)
    }


def _is_set_aside(name: str) -> bool:
    return name.startswith(("_", "."))


def _archives(root: str) -> Iterator[str]:
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not _is_set_aside(name))
        files = (
            name
            for name in sorted(names)
            if name.lower().endswith((".apk", *_BUNDLES)) and name[0] != "."
        )
        yield from (os.path.join(parent, name) for name in files)


def _damage(bundle: str) -> str:
    """Why the bundle cannot be unpacked. Empty if it can."""
    try:
        with zipfile.ZipFile(bundle) as archive:
            bad_member = archive.testzip()
            return f"{bad_member} in it is damaged" if bad_member else ""
    except Exception as raised:
        return str(failure(raised)["message"])


def _listing_filter(root: str, files: set[str]) -> Callable[[Any, Any], bool]:
    """A filter that keeps these files, and folders that start with _ or a dot, out of every listing below `root`.

    An older scanner would enter them, and unpacking an old copy of a bundle deletes the newer copy's files.
    """

    def shows(folder: Any, name: Any) -> bool:
        if isinstance(folder, int):
            return True
        name = os.fsdecode(name)
        path = os.path.abspath(os.path.join(os.fsdecode(folder), name))
        if not path.startswith(os.path.join(root, "")) or path.startswith(
            os.environ["FRAMEPORT_HOME"]
        ):
            return True
        return path not in files and not (
            _is_set_aside(name) and (name[0] == "." or os.path.isdir(path))
        )

    return shows


@contextmanager
def _listings_filtered(shows: Callable[[Any, Any], bool]) -> Iterator[None]:
    """Let a folder's listing hold only the names for which `shows(folder, name)` holds, meanwhile."""
    listdir = os.listdir
    scandir = os.scandir

    def list_names(folder: Any = ".") -> list[Any]:
        return [name for name in listdir(folder) if shows(folder, name)]

    def list_entries(folder: Any = ".") -> _Entries:
        with scandir(folder) as entries:
            return _Entries([entry for entry in entries if shows(folder, entry.name)])

    vars(os).update(listdir=list_names, scandir=list_entries)
    try:
        yield
    finally:
        vars(os).update(listdir=listdir, scandir=scandir)


class _Entries(nullcontext[Any]):
    """Stands in for the iterator of `os.scandir`."""

    def __init__(self, entries: list[Any]) -> None:
        super().__init__(self)
        self._entries = iter(entries)

    def __iter__(self) -> Iterator[Any]:
        return self._entries

    def __next__(self) -> Any:
        return next(self._entries)

    def close(self) -> None:
        pass
