"""Read the app's own analyses: its `library.json`, a diagnostics zip, or an `entry.json` from one."""

import copy
import io
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from frameport_eval.core.errors import error
from frameport_eval.core.records import PlayerBuild, Value

from . import json_limits

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo


# The fields of FramePort's `Recipe` that make a build, as they are when an entry leaves them out.
_FLAGS: dict[str, Value] = {
    "use_alt": False,
    "as_is": False,
    "overport": True,
    "status": "unknown",
    "source": "",
}
_BUILD_DEFAULTS = {"patches": {}, "alt_patches": [], **_FLAGS}

ZIP_MEGABYTES = 100  # for the zip, and for its entries once they are unpacked in memory
ZIP_FILES = 100_000
_LZMA_MEMORY = 2**28
_ENTRY = re.compile(
    r"(?:[^/]+/)?games/[^/]+/entry\.json"
)  # zipping it again may add a folder at the top


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def entries_in_zip(path: Path, data: bytes) -> list[Value]:
    """Return each game's entry. The logs are never read, and nothing is written to disk."""
    import zipfile
    import zlib

    _require_small(path, len(data))
    json_limits.require_within(
        path, data.count(b"PK\x01\x02"), ZIP_FILES, "files"
    )  # each one's mark in the index
    damage = (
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
            members = [
                member
                for member in archive.infolist()
                if _ENTRY.fullmatch(member.filename.replace("\\", "/"))
            ]
            _require_small(path, sum(member.file_size for member in members))
            entries = [_unpack(archive, member) for member in members]
    except damage as failure:
        raise error(
            "bad-snapshot", f"the zip cannot be read ({failure})", "download it again", path
        ) from None
    json_limits.require_bounded(path, entries)
    return [_json_or_none(entry) for entry in entries]


def _require_small(path: Path, size: int) -> None:
    if size > ZIP_MEGABYTES * 2**20:
        cause = f"the zip, or the entries in it, are larger than {ZIP_MEGABYTES} MB"
        raise error("too-large", cause, "take out the entry.json that you need", path)


def _unpack(archive: "ZipFile", member: "ZipInfo") -> bytes:
    """Unpack a member, up to the size that the zip declares. zipfile keeps to that only for the two usual methods."""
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
    """Unpack a zip's LZMA data: four bytes, five of properties, and the stream. lzma wants a size before that."""
    import lzma

    unknown_size = b"\xff" * 8
    try:
        decompressor = lzma.LZMADecompressor(lzma.FORMAT_ALONE, memlimit=_LZMA_MEMORY)
        return decompressor.decompress(packed[4:9] + unknown_size + packed[9:], size)
    except lzma.LZMAError as failure:
        raise ValueError(failure) from None


def entries_in_json(whole: dict[str, Value]) -> list[Value] | None:
    """Return a library's entries, or a lone one, or None for a snapshot, whose keys are packages."""
    if isinstance(whole.get("package"), str):
        return [whole]
    games = whole.get("games")
    return list(games.values()) if isinstance(games, dict) and "analysis" not in games else None


def row_of(entry: Value) -> dict[str, Value] | None:
    """Return an entry's analysis and title, as the rest is private. A Linux game has no full analysis, so no row."""
    if (
        not isinstance(entry, dict)
        or not isinstance(entry.get("analysis"), dict)
        or entry.get("kind") == "linux"
    ):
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
        if isinstance(entry, dict) and isinstance(entry.get("analysis"), dict):
            found[str(entry["analysis"].get("package"))] = _player_build(entry.get("recipe"))
    return found


def _player_build(recipe: Value) -> PlayerBuild | None:
    if not isinstance(recipe, dict) or not isinstance(recipe.get("patches"), dict):
        return None
    fields = {
        name: usual if recipe.get(name) is None else recipe[name]
        for name, usual in _BUILD_DEFAULTS.items()
    }
    if not all(isinstance(fields[name], type(usual)) for name, usual in _BUILD_DEFAULTS.items()):
        return None
    if not all(isinstance(params, dict | None) for params in fields["patches"].values()):
        return None
    patches = {patch: params or {} for patch, params in fields["patches"].items()}
    flags = {flag: fields[flag] for flag in _FLAGS}
    return cast(
        PlayerBuild, {"patches": patches, "alt": sorted(map(str, fields["alt_patches"])), **flags}
    )
