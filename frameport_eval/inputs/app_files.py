"""The app's own analyses: its `library.json`, a diagnostics zip, or an `entry.json` from one."""

import io
import json
import re
from pathlib import Path

from ..schema.errors import error
from ..schema.records import Value

ZIP_MEGABYTES = 100  # for the zip, and for its entries once they are unpacked in memory
_ENTRY = re.compile(r"(?:[^/]+/)?games/[^/]+/entry\.json")  # zipping it again may add a folder at the top


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def entries_in_zip(path: Path, data: bytes) -> list[Value]:
    """Each game's entry. The logs are never read, and nothing is written to disk."""
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if _ENTRY.fullmatch(member.filename.replace("\\", "/"))]
            if max(len(data), sum(member.file_size for member in members)) > ZIP_MEGABYTES * 2**20:
                cause = f"the zip, or the entries in it, are larger than {ZIP_MEGABYTES} MB"
                raise error(cause, "take out the entry.json that you need", path)
            return [_json_or_none(archive.open(member).read(member.file_size)) for member in members]
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as failure:
        raise error(f"the zip cannot be read ({failure})", "download it again", path) from None


def entries_in_json(whole: dict[str, Value]) -> list[Value] | None:
    """A library's entries, or a lone one. None for a snapshot, whose keys are packages."""
    if isinstance(whole.get("package"), str):
        return [whole]
    games = whole.get("games")
    return list(games.values()) if isinstance(games, dict) and "analysis" not in games else None


def row_of(entry: Value) -> dict[str, Value] | None:
    """Only the analysis and the title: the rest is the user's own. A Linux game has just part of an analysis."""
    if not isinstance(entry, dict) or not isinstance(entry.get("analysis"), dict) or entry.get("kind") == "linux":
        return None
    row = {"analysis": entry["analysis"]}
    if isinstance(entry.get("title"), str):
        row["title"] = entry["title"]
    return row


def _json_or_none(data: bytes) -> Value:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None
