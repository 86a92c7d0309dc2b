"""Read the app's own files: its `library.json`, a diagnostics zip, or an `entry.json`.

An *entry* is the app's record of one game, with its analysis and the player's build.
"""

import copy
import io
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from frameport_eval.core.errors import error
from frameport_eval.core.records import PlayerBuild, Value

from . import json_limits

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo


# The fields of FramePort's `Recipe` that make a build, as they are when an entry leaves them out.
_BUILD_DEFAULTS: dict[str, Value] = {
    "alt_patches": [],
    "use_alt": False,
    "as_is": False,
    "overport": True,
    "status": "unknown",
    "source": "",
}

ZIP_MEGABYTES = 100  # for the zip, and for its entries once they are unpacked in memory
ZIP_FILES = 100_000
_LZMA_MEMORY = 2**28
_FILE_MARK = b"PK\x01\x02"  # starts each file's record in a zip's index
# Zipping a report again may add a folder at the top.
_ENTRY = re.compile(r"(?:[^/]+/)?games/[^/]+/entry\.json")


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def entries_in_zip(path: Path, data: bytes) -> list[Value]:
    """Return each game's entry. The logs are never read, and nothing is written to disk."""
    import zipfile
    import zlib

    _require_small(path, len(data))
    json_limits.require_within(path, data.count(_FILE_MARK), ZIP_FILES, "files")
    errors_of_damaged_zip = (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        OverflowError,
        ValueError,
        RuntimeError,
        ImportError,
    )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if _is_entry(member)]
            _require_small(path, sum(member.file_size for member in members))
            entries = [_unpack(archive, member) for member in members]
    except errors_of_damaged_zip as failure:
        cause = f"the zip cannot be read ({failure})"
        raise error("bad-snapshot", cause, "download it again", path) from None
    json_limits.require_bounded(path, entries)
    return [_json_or_none(entry) for entry in entries]


def _is_entry(member: "ZipInfo") -> bool:
    return bool(_ENTRY.fullmatch(member.filename.replace("\\", "/")))


def _require_small(path: Path, size: int) -> None:
    if size > ZIP_MEGABYTES * 2**20:
        cause = f"the zip, or the entries in it, are larger than {ZIP_MEGABYTES} MB"
        raise error("too-large", cause, "take out the entry.json that you need", path)


def _unpack(archive: "ZipFile", member: "ZipInfo") -> bytes:
    """Unpack a member, but no more of it than the size that the zip declares.

    zipfile keeps to that size only for the two usual methods, so the others are unpacked here.
    """
    import zipfile
    import zlib

    if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return archive.open(member).read(member.file_size)
    as_stored = copy.copy(member)
    as_stored.compress_type = zipfile.ZIP_STORED
    as_stored.file_size = member.compress_size
    del as_stored.CRC  # it is that of the unpacked bytes
    packed = archive.read(as_stored)
    if member.compress_type == zipfile.ZIP_BZIP2:
        import bz2

        data = bz2.BZ2Decompressor().decompress(packed, member.file_size)
    elif member.compress_type == zipfile.ZIP_LZMA:
        data = _unpack_lzma(packed, member.file_size)
    else:
        raise zipfile.BadZipFile(f"{member.filename} is packed by an unknown method")
    if zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile(f"{member.filename} is damaged, or larger than the zip says")
    return data


def _unpack_lzma(packed: bytes, size: int) -> bytes:
    """Unpack up to `size` bytes of a zip's LZMA data."""
    import lzma

    # A zip has four bytes of header, five of properties, and the stream. lzma wants the properties,
    # a size and the stream.
    properties = packed[4:9]
    stream = packed[9:]
    unknown_size = b"\xff" * 8
    try:
        decompressor = lzma.LZMADecompressor(lzma.FORMAT_ALONE, memlimit=_LZMA_MEMORY)
        return decompressor.decompress(properties + unknown_size + stream, size)
    except lzma.LZMAError as failure:
        raise ValueError(failure) from None


def entries_in_json(whole: dict[str, Value]) -> list[Value] | None:
    """Return the entries of a `library.json` or an `entry.json`, or None for a snapshot."""
    if isinstance(whole.get("package"), str):
        return [whole]
    games = whole.get("games")
    # With an analysis in it, `games` is the row of a package of that name.
    if isinstance(games, dict) and "analysis" not in games:
        return list(games.values())
    return None


def _has_analysis(entry: Value) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("analysis"), dict)


def row_of(entry: Value) -> dict[str, Value] | None:
    """Return a snapshot row of an entry's analysis and title. The rest of an entry is private.

    Return None if it has no full analysis, which a Linux game never has.
    """
    if not _has_analysis(entry) or entry.get("kind") == "linux":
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


def player_builds(entries: Iterable[Value]) -> dict[str, PlayerBuild | None]:
    """Map each entry's package to the player's build, or to None if that is absent or damaged."""
    found = {}
    for entry in entries:
        if _has_analysis(entry):
            package = str(entry["analysis"].get("package"))
            found[package] = _player_build(entry.get("recipe"))
    return found


def _player_build(recipe: Value) -> PlayerBuild | None:
    """Read the build in an entry's `recipe`. Return None if any field has the wrong type."""
    if not isinstance(recipe, dict) or not isinstance(recipe.get("patches"), dict):
        return None
    fields: dict[str, Value] = {}
    for name, default in _BUILD_DEFAULTS.items():
        value = recipe.get(name)
        if value is None:
            value = default
        if not isinstance(value, type(default)):
            return None
        fields[name] = value
    patches = {}
    for patch, params in recipe["patches"].items():
        if not isinstance(params, dict | None):
            return None
        patches[patch] = params or {}
    return PlayerBuild(
        patches=patches,
        alt=sorted(map(str, fields["alt_patches"])),
        use_alt=fields["use_alt"],
        as_is=fields["as_is"],
        overport=fields["overport"],
        status=fields["status"],
        source=fields["source"],
    )
