"""The checkout's scanner and analyser, used as the app uses them."""

import gc
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from .checkout import Json, depfile, failure, frameport, optional_module, parameters

_BUNDLES = (".xapk", ".apks", ".apkm")
# A fact about a game's data folder -> the function of `analysis.langpacks` that finds it.
_DATA_FACTS = {"lang_packs": "find_tags", "asset_files": "find_content_files"}


def analyser_version(_: None) -> Any:
    """Import the analyser, and return its `ANALYSIS_VERSION` if it has one."""
    return getattr(frameport("analysis.detect"), "ANALYSIS_VERSION", None)


def scan(root: str) -> Json:
    """Return the games below a folder, and the archives that were skipped, each with the reason."""
    analyser_version(None)  # pyaxmlparser logs noise unless the analyser is imported first
    scanner = frameport("sources.quest_dump").scan
    with depfile.ignoring(root):
        archives = list(_archives(root))
        skipped = {}
        for path in archives:
            if not zipfile.is_zipfile(path):
                skipped[path] = "it is cut short, or is no zip file"
        try:
            games = _run_scanner(scanner, root, skipped)
        except Exception:  # a bad CRC does not say which file it is in
            damaged = _damaged_bundles([path for path in archives if path not in skipped])
            if not damaged:
                raise
            skipped |= damaged
            games = _run_scanner(scanner, root, skipped)
        return {"games": [_describe(game) for game in games], "skipped": skipped}


def analyse(game: Json) -> Json:
    """Return the analysis of one game's APK, and the analyser's version."""
    gc.collect()  # a worker seldom does, and the last APK's garbage can be large
    with depfile.ignoring(os.path.dirname(game["apk"])):
        analyze = frameport("analysis.detect").analyze
        analysis = analyze(Path(game["apk"]), data_bytes=game["data_bytes"])
    return {"analysis": analysis.to_dict(), "analysis_version": analyser_version(None)}


def data_facts(data_folder: str | None) -> Json:
    """Return the facts that the app adds to an analysis from the game's data folder.

    An older checkout adds fewer, or none.
    """
    langpacks = optional_module("analysis.langpacks")
    folder = Path(data_folder) if data_folder else None
    facts = {}
    for fact, function_name in _DATA_FACTS.items():
        if hasattr(langpacks, function_name):
            facts[fact] = getattr(langpacks, function_name)(folder)
    return facts


def _run_scanner(scanner: Any, root: str, skipped: dict[str, str]) -> list[Any]:
    """Run FramePort's scanner without the `skipped` archives, and add those that it fails on."""

    def on_error(path: object, raised: BaseException) -> None:
        skipped.setdefault(str(path), failure(raised)["message"])

    options = {"on_error": on_error} if "on_error" in parameters(scanner) else {}
    with _listings_filtered(partial(_is_listed, root, set(skipped))):
        return list(scanner(Path(root), **options))


def _describe(game: Any) -> Json:
    """Turn one of the scanner's games into JSON."""
    folder = _data_folder(game)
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


def _data_folder(game: Any) -> str | None:
    """Return the folder of a game's data, unless the scanner has listed single files for it."""
    if getattr(game, "data_files", None) is not None:
        return None
    folder = getattr(game, "data_dir", None)
    return str(folder) if folder else None


def _archives(root: str) -> Iterator[str]:
    """Yield the APKs and bundles below a folder, apart from those that are set aside or hidden."""
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith(("_", ".")))
        for name in sorted(names):
            if name.lower().endswith((".apk", *_BUNDLES)) and not name.startswith("."):
                yield os.path.join(parent, name)


def _damaged_bundles(archives: list[str]) -> dict[str, str]:
    """Map each bundle among these archives that cannot be unpacked to the reason."""
    damaged = {}
    for path in archives:
        if not path.lower().endswith(_BUNDLES):
            continue
        try:
            with zipfile.ZipFile(path) as bundle:
                if bad_member := bundle.testzip():
                    damaged[path] = f"{bad_member} in it is damaged"
        except Exception as raised:
            damaged[path] = failure(raised)["message"]
    return damaged


def _is_listed(root: str, skipped: set[str], folder: Any, name: Any) -> bool:
    """Whether the scanner may see this name in a folder's listing.

    Below `root` it sees no skipped archive, nothing hidden, and no folder that starts with `_`. An
    older scanner would enter those, and unpacking an old copy of a bundle deletes the newer copy's
    files.
    """
    if isinstance(folder, int):  # a file descriptor
        return True
    name = os.fsdecode(name)
    path = os.path.abspath(os.path.join(os.fsdecode(folder), name))
    if not path.startswith(os.path.join(root, "")):
        return True
    if path.startswith(os.environ["FRAMEPORT_HOME"]):
        return True
    if path in skipped or name.startswith("."):
        return False
    return not (name.startswith("_") and os.path.isdir(path))


@contextmanager
def _listings_filtered(is_listed: Callable[[Any, Any], bool]) -> Iterator[None]:
    """Inside this block, `os` lists only the names for which `is_listed(folder, name)` holds."""
    listdir = os.listdir
    scandir = os.scandir

    def list_names(folder: Any = ".") -> list[Any]:
        return [name for name in listdir(folder) if is_listed(folder, name)]

    def list_entries(folder: Any = ".") -> _ScandirIterator:
        with scandir(folder) as entries:
            return _ScandirIterator([entry for entry in entries if is_listed(folder, entry.name)])

    vars(os).update(listdir=list_names, scandir=list_entries)
    try:
        yield
    finally:
        vars(os).update(listdir=listdir, scandir=scandir)


class _ScandirIterator(nullcontext[Any]):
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
