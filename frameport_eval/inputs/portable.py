"""A snapshot without the paths of the machine that wrote it."""

import re
from pathlib import PureWindowsPath

from ..records import Value
from .snapshot import Rows

_ABSOLUTE = re.compile(r"/|~[/\\]|[A-Za-z]:[/\\]|\\\\")
# In an analysis, an absolute path may be a fact about the headset, which rules can read.
_ON_DEVICE = re.compile(
    r"/(sdcard|storage|system|vendor|apex|proc|dev|user|interaction_profiles|data/(data|app|local|user))(/|$)"
)


def portable(rows: Rows) -> Rows:
    """Drops `apk` and `root`, and cuts any other local path down to its last part."""
    return {
        package: {key: _scrub(value) for key, value in row.items() if key not in ("apk", "root")}
        for package, row in rows.items()
    }


def _scrub(value: Value) -> Value:
    if isinstance(value, dict):
        return {_scrub(key): _scrub(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_scrub(item) for item in value]
    if isinstance(value, str) and _ABSOLUTE.match(value) and not _ON_DEVICE.match(value):
        path = PureWindowsPath(value)  # which splits at both kinds of slash
        return path.name if len(path.parts) > 2 or path.drive else value
    return value
