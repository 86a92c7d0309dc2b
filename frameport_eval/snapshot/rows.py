"""Changing a snapshot's rows: merging in others, and taking out the paths of the machine that wrote them."""

import re
from pathlib import PureWindowsPath
from typing import NamedTuple

from frameport_eval.core.inputs.snapshot import Rows, games
from frameport_eval.core.records import Value

_COPIED = ("analysis", "title", "converted", "analysis_version")  # the last two say what kind of analysis it is
_ABSOLUTE = re.compile(r"/|~[/\\]|[A-Za-z]:[/\\]|\\\\")
# In an analysis, a path such as /sdcard/x or /Game/Maps/Main is a fact that rules can read. These begin a local one.
_LOCAL = (
    r"/(?:home|Users|root|media|run/media|mnt(?!/sdcard)|Volumes|tmp|var|private|opt|srv)(?=/)",
    r"~(?=[/\\])",
    r"[A-Za-z]:(?=[/\\])",
    r"\\\\(?=\w)",
)


class Merged(NamedTuple):
    rows: Rows
    added: list[str]
    replaced: list[str]
    kept: list[str]  # offered too, but no better than the row that was there


def merge(rows: Rows, offers: list[Rows], fresh: Rows) -> Merged:
    """Add rows. An original beats a converted APK, then the newer analyser wins, and else the earlier row.

    `fresh` rows come first, are copied whole, and win a tie: they may be of a newer APK.
    """

    def rank(package: str, among: Rows) -> tuple[bool, int]:
        game = games({package: among[package]})[package]
        return not game["converted"], game["analysed_by"] or 0

    merged = rows | {p: row for p, row in fresh.items() if p not in rows or rank(p, fresh) >= rank(p, rows)}
    for offer in offers:
        for package, row in offer.items():
            if package not in merged or rank(package, offer) > rank(package, merged):
                merged[package] = {key: row[key] for key in _COPIED if key in row}
    taken = {package for package, row in merged.items() if repr(row) != repr(rows.get(package))}  # a row may hold NaN
    offered = {package for offer in offers for package in offer}
    return Merged(merged, sorted(taken - rows.keys()), sorted(taken & rows.keys()), sorted(offered - taken))


def portable(rows: Rows) -> Rows:
    """Drop `apk` and `root`, and cut any other local path down to its last part."""
    found: Rows = {}
    for package, row in rows.items():
        own = [re.escape(row["root"].rstrip("/"))] if _is_absolute(row.get("root")) and len(row["root"]) > 1 else []
        folders = re.compile(rf"(?:file://)?(?:(?<=//)|(?<![\w/.]))(?:{'|'.join([*own, *_LOCAL])})[^\n\"']*[/\\]")
        found[package] = {
            # PureWindowsPath splits at both kinds of slash.
            key: PureWindowsPath(value).name if _is_absolute(value) else _scrub(value, folders)
            for key, value in row.items()
            if key not in ("apk", "root")
        }
    return found


def _is_absolute(value: Value) -> bool:
    return isinstance(value, str) and bool(_ABSOLUTE.match(value))


def _scrub(value: Value, folders: re.Pattern[str]) -> Value:
    if isinstance(value, dict):
        return {_scrub(key, folders): _scrub(item, folders) for key, item in value.items()}
    if isinstance(value, list):
        return [_scrub(item, folders) for item in value]
    return folders.sub("", value) if isinstance(value, str) else value
