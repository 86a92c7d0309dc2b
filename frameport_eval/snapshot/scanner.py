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

TIMEOUT_FACTOR = 20  # one APK, or one folder's scan, may take this many of a game's timeouts


class Apk(NamedTuple):
    path: str
    name: str
    root: str
    data_bytes: int | str  # or why they cannot be counted
    facts: dict[str, Value]  # what the app adds to the analysis from the game's data folder
    stamp: str  # differs after any write, even one that restores the mtime (but for an in-place one on Windows)
    data_folder: str | None  # that `facts` were read from


class Scan(NamedTuple):
    apks: list[Apk]
    skipped: dict[str, str]  # an archive's path -> why it cannot be read


def scan(launch: Launch, home: Path, roots: Sequence[Path]) -> Scan:
    if missing := [root for root in roots if not os.path.isdir(root)]:
        problem = Problem("error", "cannot-read", "no such dumps folder", "check the path")
        raise EvalError(*(problem._replace(file=str(root)) for root in missing))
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
                path = game["apk"]
                apk = Apk(
                    path,
                    game["name"],
                    root,
                    game["data_bytes"],
                    game["facts"],
                    stamp(path),
                    game["data_folder"],
                )
                apks.setdefault(path, apk)
    return Scan(list(apks.values()), skipped)


def _remove_half_unpacked(home: Path) -> None:
    """Remove the bundles that FramePort had not finished unpacking."""
    for half in list(home.rglob("*.tmp-*")):
        remove_tree(half)
