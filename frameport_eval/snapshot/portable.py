"""A snapshot without the paths of the machine that wrote it."""

import re
from pathlib import PureWindowsPath

from frameport_eval.core.inputs.snapshot import Rows
from frameport_eval.core.records import Value

_ABSOLUTE = re.compile(r"/|~[/\\]|[A-Za-z]:[/\\]|\\\\")
# In an analysis, a path such as /sdcard/x or /Game/Maps/Main is a fact that rules can read. These begin a local one.
_LOCAL = (
    r"/(?:home|Users|root|media|run/media|mnt(?!/sdcard)|Volumes|tmp|var|private|opt|srv)(?=/)",
    r"~(?=[/\\])",
    r"[A-Za-z]:(?=[/\\])",
    r"\\\\(?=\w)",
)


def portable(rows: Rows) -> Rows:
    """Drops `apk` and `root`, and cuts any other local path down to its last part."""
    found: Rows = {}
    for package, row in rows.items():
        own = [re.escape(row["root"].rstrip("/"))] if _is_absolute(row.get("root")) and len(row["root"]) > 1 else []
        folders = re.compile(rf"(?:file://)?(?:(?<=//)|(?<![\w/.]))(?:{'|'.join([*own, *_LOCAL])})[^\n\"']*[/\\]")
        found[package] = {
            key: _without_local_paths(value, folders) for key, value in row.items() if key not in ("apk", "root")
        }
    return found


def _without_local_paths(value: Value, folders: re.Pattern[str]) -> Value:
    if _is_absolute(value):
        return PureWindowsPath(value).name  # it splits at both kinds of slash
    return _scrub(value, folders)


def _is_absolute(value: Value) -> bool:
    return isinstance(value, str) and bool(_ABSOLUTE.match(value))


def _scrub(value: Value, folders: re.Pattern[str]) -> Value:
    if isinstance(value, dict):
        return {_scrub(key, folders): _scrub(item, folders) for key, item in value.items()}
    if isinstance(value, list):
        return [_scrub(item, folders) for item in value]
    return folders.sub("", value) if isinstance(value, str) else value
