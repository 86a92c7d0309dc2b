"""Parse a snapshot into checked rows, and derive the analyses and games from them."""

import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from frameport_eval.core.errors import EvalError, Level, Problem, error, reading
from frameport_eval.core.records import Analysis, Game, PlayerBuild, Value
from frameport_eval.core.settings.parsers import SWITCHES
from frameport_eval.core.system.files import UnreadableError, line_at
from frameport_eval.core.wording import count

from . import app_files, json_limits

MEGABYTES = 512
RETRY_SECONDS = 3.0
Rows = dict[str, dict[str, Value]]

# FramePort checks none of these, and a rule would take the text "false" for yes.
_TYPES: dict[str, type] = {
    **dict.fromkeys(("direct_vrapi", "has_info_category", "uses_glad_gl"), bool),
    **dict.fromkeys(("oculus_os_classes", "is_overport_output", "debuggable"), bool),
    "unity_msaa_levels": int,
}
_TEXT_SWITCHES = ("true", "false", "True", "False", "TRUE", "FALSE")
_ENGINES = {"unity": "Unity", "unreal": "Unreal", "other": "Other"}
_ANALYSE_AGAIN = "analyse the game again, or delete its row"
_ANALYSE_IN_APP = "only games that the app has analysed in full count"


class Snapshot(NamedTuple):
    rows: Rows  # only the sound ones
    problems: list[Problem]
    from_app: bool = False  # the file is the app's, so nothing may be written beside it
    players: Mapping[
        str, PlayerBuild | None
    ] = {}  # only from a bug report: a library was not handed in to be read


class IncompleteError(EvalError):
    """The bytes are not JSON, though they may be once their writer has finished."""


def parse_when_complete(path: Path, read: Callable[[], bytes]) -> Snapshot:
    """Parse what `read` gives, and read again for a few seconds while that is incomplete."""
    deadline = time.monotonic() + RETRY_SECONDS
    while True:
        try:
            return load(path, read)
        except EvalError as failure:
            if not isinstance(failure, IncompleteError) or time.monotonic() > deadline:
                return Snapshot({}, list(failure.problems))
        time.sleep(0.1)


def load(path: Path, read: Callable[[], bytes]) -> Snapshot:
    """Parse what `read` gives, which may raise `UnreadableError`."""
    try:
        return parse(path, read())
    except UnreadableError as why:
        raise error(
            "cannot-read", f"cannot read the snapshot ({why})", "check the setting snapshot", path
        ) from None


def parse(path: Path, data: bytes) -> Snapshot:
    """Parse the rows of a snapshot, or of one of the app's own files."""
    with reading(path):
        if app_files.is_zip(data):
            return _from_report(path, app_files.entries_in_zip(path, data))
        return _parse_json(path, data)


def _parse_json(path: Path, data: bytes) -> Snapshot:
    json_limits.require_bounded(path, [data])
    repeated: list[str] = []

    def unique(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
        found = dict(pairs)
        if len(found) < len(pairs):
            repeated.extend(
                key for key, times in Counter(key for key, _ in pairs).items() if times > 1
            )
        return found

    try:
        rows = json.loads(data, object_pairs_hook=unique)
    except json.JSONDecodeError as failure:
        cause = f"the snapshot is cut short or is not JSON ({failure.msg.removesuffix(' at')})"
        raise IncompleteError(_unusable(path, cause, line=failure.lineno)) from None
    except UnicodeDecodeError as failure:
        cause = "the snapshot is cut short or is not UTF-8 text"
        line = line_at(data, failure.start)
        raise IncompleteError(_unusable(path, cause, "write it again, as UTF-8", line)) from None
    except (RecursionError, ValueError):
        raise EvalError(
            _unusable(path, "the snapshot is nested too deep, or holds a huge number")
        ) from None
    if not isinstance(rows, dict):
        kind = "a list" if isinstance(rows, list) else "a single value"
        raise EvalError(
            _unusable(path, f"the snapshot is {kind}", "it must be an object, package -> row")
        )
    if not rows:
        raise EvalError(_unusable(path, "the snapshot has no games, so there is nothing to score"))
    entries = app_files.entries_in_json(rows)
    json_limits.require_within(path, len(entries or rows), json_limits.MAX_GAMES, "games")
    if entries == [rows]:
        return _from_report(path, [rows])
    if entries is not None:
        return _from_app(path, entries)

    faults = [(key, *fault) for key, row in rows.items() for fault in _faults(key, row)]
    faults += [(key, "error", "is repeated", "keep one of them") for key in repeated]
    lines = _key_lines(data) if faults else {}
    problems = []
    for key, level, fault, hint in faults:
        cause = f"the {'row' if key in rows else 'key'} {key} {fault}"
        problems.append(Problem(level, "bad-snapshot", cause, hint, str(path), lines.get(key, 1)))
    broken = {key for key, level, _, _ in faults if level == "error"}
    return Snapshot({key: rows[key] for key in sorted(rows) if key not in broken}, problems)


def _unusable(path: Path, cause: str, hint: str = "write it again", line: int = 1) -> Problem:
    return Problem("error", "bad-snapshot", cause, hint, str(path), line)


def _from_report(path: Path, entries: Sequence[Value]) -> Snapshot:
    """Read the entries of a bug report: their analyses, and the builds that the player had."""
    found = _from_app(path, entries)
    builds = app_files.player_builds(entries)
    return found._replace(
        players={package: build for package, build in builds.items() if package in found.rows}
    )


def _from_app(path: Path, entries: Sequence[Value]) -> Snapshot:
    """Read the analyses in the app's entries. The user cannot edit those, so an unusable one is only counted."""
    rows: Rows = {}
    for row in filter(None, map(app_files.row_of, entries)):
        package = str(row["analysis"].get("package"))
        if not any(level == "error" for level, _, _ in list(_faults(package, row))):
            rows[package] = row
    if not rows:
        cause = f"the app's file has no usable analysis, in {count(len(entries), 'game')}"
        raise error("bad-snapshot", cause, _ANALYSE_IN_APP, path)
    cause = f"{count(len(entries) - len(rows), 'game has', 'games have')} no usable analysis, and so no part in this"
    notes = (
        [Problem("note", "bad-snapshot", cause, _ANALYSE_IN_APP, str(path))]
        if len(rows) < len(entries)
        else []
    )
    return Snapshot(dict(sorted(rows.items())), notes, from_app=True)


def _faults(package: str, row: Value) -> Iterator[tuple[Level, str, str]]:
    """Yield the level, cause and hint of each fault of a row. A value with only one meaning is corrected in place."""
    analysis = row.get("analysis") if isinstance(row, dict) else None
    if not isinstance(analysis, dict) or not analysis:
        yield (
            "error",
            "has an empty analysis" if analysis == {} else "has no analysis",
            _ANALYSE_AGAIN,
        )
        return
    if json_limits.is_too_deep(row):
        yield "error", f"is nested more than {json_limits.MAX_DEPTH} deep", _ANALYSE_AGAIN
        return
    if analysis.get("package") != package or not package.isprintable():
        yield (
            "error",
            f"holds the analysis of {analysis.get('package')!r}",
            "make the key and the package the same",
        )
    for name in ("libs", "abis"):
        held = analysis.get(name)
        if not isinstance(held, list) or not set(map(type, held)) <= {str}:
            yield "error", f"has no list of names in {name}", _ANALYSE_AGAIN
    if not isinstance(analysis.get("extra"), dict | None):
        yield "error", "has an extra that is not an object", _ANALYSE_AGAIN
    elif retyped := [
        key for key, held in (analysis.get("extra") or {}).items() if held in _TEXT_SWITCHES
    ]:
        analysis["extra"] |= {key: analysis["extra"][key].lower() == "true" for key in retyped}
        yield "warning", f"has text for true or false in extra.{retyped[0]}", "take the quotes off"
    abis = analysis.get("abis")
    if isinstance(abis, list) and abis != [str(abi).lower() for abi in abis]:
        analysis["abis"] = [str(abi).lower() for abi in abis]
        yield "warning", "has capitals in abis", "write them in lower case"
    if "engine" not in analysis:
        yield "warning", "has no engine, so it counts as Other", _ANALYSE_AGAIN
    engine = analysis.get("engine", "")
    if not isinstance(engine, str) or not engine.isprintable():
        yield "error", "has an engine that is not a name", _ANALYSE_AGAIN
    else:
        meant = _ENGINES.get(normalize("NFKC", engine).strip(" .").lower(), engine)
        if engine != meant:
            analysis["engine"] = meant
            yield "warning", f"has the engine '{engine}', read as {meant}", f"write {meant}"
    for holder, name, kind in (
        *((analysis, name, kind) for name, kind in _TYPES.items()),
        (row, "converted", bool),
        (row, "analysis_version", int),
    ):
        held = holder.get(name)
        hint = f"write {'true or false' if kind is bool else 'a whole number'}, without quotes"
        if held is None or held in (0, 1) or (kind is int and _whole_number(held) is not None):
            continue
        text = str(held).strip().lower()
        if kind is bool:
            holder[name] = SWITCHES.get(text)
        else:
            holder[name] = int(text) if re.fullmatch(r"[0-9]{1,9}", text) else None
        yield "error" if holder[name] is None else "warning", f"has {held!r} for {name}", hint


def _key_lines(data: bytes) -> dict[str, int]:
    lines: dict[str, int] = {}
    for number, line in enumerate(
        data.decode(json.detect_encoding(data), "replace").split("\n"), 1
    ):
        for key in re.findall(r'"([^"]*)"\s*:', line):
            lines.setdefault(key, number)
    return lines


def _whole_number(number: Value) -> int | None:
    return (
        int(number)
        if isinstance(number, int | float) and 0 <= number < 2**31 and number % 1 == 0
        else None
    )


def analyses(rows: Rows) -> dict[str, Analysis]:
    """Return each row's analysis as the rules get it, with `extra: null`, which would crash them, made empty."""
    return {
        package: row["analysis"] | {"extra": row["analysis"].get("extra") or {}}
        for package, row in rows.items()
    }


def games(rows: Rows) -> dict[str, Game]:
    """Return what scoring needs of each row."""
    found: dict[str, Game] = {}
    for package, row in rows.items():
        analysis = row["analysis"]
        extra = analysis.get("extra") or {}
        version = _whole_number(row.get("analysis_version"))
        found[package] = {
            "engine": analysis.get("engine", ""),
            "xr": str(analysis.get("xr") or "").encode("utf-8", "replace").decode(),
            "pc": package.startswith("rift.") or extra.get("kind") == "rift",
            "label": str(row.get("title") or analysis.get("label") or package)
            .encode("utf-8", "replace")
            .decode(),
            "converted": bool(
                analysis.get("is_overport_output")
                if row.get("converted") is None
                else row["converted"]
            ),
            "analysis_version": version,
            "analysed_by": _whole_number(extra.get("analysis_version"))
            if version is None
            else version,
        }
    return found
