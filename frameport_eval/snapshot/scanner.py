"""Finding the games in folders of dumps, with the checkout's own scanner."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.engine.client import Launch, Worker
from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.records import Value
from frameport_eval.core.system import interrupts
from frameport_eval.core.system.files import remove_tree, stamp

TIMEOUT_FACTOR = 20  # one APK, or one folder's scan, may take this many times the usual timeout


class Apk(NamedTuple):
    """One game that the scanner has found."""

    path: str
    name: str
    root: str  # the folder of dumps that it is in
    data_bytes: int | str  # the size of the game's data, or the text of `data_error`
    facts: dict[str, Value]  # what the app adds to the analysis from the game's data folder
    # The file's size, times and id. Any write changes it, even one that restores the mtime, except
    # for such a write in place on Windows.
    stamp: str
    data_folder: str | None  # the folder that `facts` were read from

    @property
    def data_error(self) -> str:
        """Why the game's data cannot be measured, or "" if it can."""
        return self.data_bytes if isinstance(self.data_bytes, str) else ""


class Scan(NamedTuple):
    apks: list[Apk]
    skipped: dict[str, str]  # an archive's path -> why it cannot be read


def scan(launch: Launch, home: Path, roots: Sequence[Path]) -> Scan:
    """List the APKs in these folders, each once. Bundles are unpacked below `home`."""
    _require_folders(roots)
    apks: dict[str, Apk] = {}
    skipped: dict[str, str] = {}
    _remove_half_unpacked(home)  # what a killed run left behind
    with (
        interrupts.cleaning_up(lambda: _remove_half_unpacked(home)),
        Worker(launch, home, whole_environment=True) as worker,
    ):
        worker.root = launch.checkout
        for root in map(str, roots):
            found = worker.call("dumps.scan", root, root, TIMEOUT_FACTOR)
            skipped |= found["skipped"]
            for game in found["games"]:
                apks.setdefault(game["apk"], _apk(game, root))
    return Scan(list(apks.values()), skipped)


def _require_folders(roots: Sequence[Path]) -> None:
    problems = [
        Problem("error", "cannot-read", "no such dumps folder", "check the path", str(root))
        for root in roots
        if not os.path.isdir(root)
    ]
    if problems:
        raise EvalError(*problems)


def _apk(game: dict[str, Value], root: str) -> Apk:
    """Make an `Apk` of one game in the worker's answer."""
    return Apk(
        path=game["apk"],
        name=game["name"],
        root=root,
        data_bytes=game["data_bytes"],
        facts=game["facts"],
        stamp=stamp(game["apk"]),
        data_folder=game["data_folder"],
    )


def _remove_half_unpacked(home: Path) -> None:
    """Remove the bundles that FramePort had not finished unpacking."""
    for half in list(home.rglob("*.tmp-*")):
        remove_tree(half)
