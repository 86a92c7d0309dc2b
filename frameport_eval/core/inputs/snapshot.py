"""Parse a snapshot into checked rows, and derive the analyses and games from them."""

import json
import re
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import EvalError, Problem, error, reading
from frameport_eval.core.records import Analysis, Game, PlayerBuild, Value
from frameport_eval.core.system.files import UnreadableError, line_at
from frameport_eval.core.wording import count

from . import app_files, json_limits
from .snapshot_rows import RowProblem, check_and_correct, whole_number

MEGABYTES = 512
RETRY_SECONDS = 3.0
Rows = dict[str, dict[str, Value]]

_ANALYSE_IN_APP = "only games that the app has analysed in full count"


class Snapshot(NamedTuple):
    """A parsed snapshot, or one of the app's files read as a snapshot."""

    rows: Rows  # by package; only those without an error
    problems: list[Problem]
    from_app: bool = False  # the file is the app's, so nothing may be written beside it
    # The builds that a bug report's player had. A library's are private, and are not read.
    players: Mapping[str, PlayerBuild | None] = {}


class IncompleteError(EvalError):
    """The bytes are not JSON, though they may be once their writer has finished."""


def parse_when_complete(path: Path, read: Callable[[], bytes]) -> Snapshot:
    """Parse what `read` gives, and read again for a few seconds while that is incomplete.

    An error is returned among the snapshot's problems, and is not raised.
    """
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
        cause = f"cannot read the snapshot ({why})"
        raise error("cannot-read", cause, "check the setting snapshot", path) from None


def parse(path: Path, data: bytes) -> Snapshot:
    """Parse the rows of a snapshot, or of one of the app's own files."""
    with reading(path):
        if app_files.is_zip(data):
            return _from_report(path, app_files.entries_in_zip(path, data))
        return _parse_json(path, data)


def _parse_json(path: Path, data: bytes) -> Snapshot:
    document, repeated_keys = _decode(path, data)
    if not isinstance(document, dict):
        kind = "a list" if isinstance(document, list) else "a single value"
        hint = "it must be an object, package -> row"
        raise EvalError(_unusable(path, f"the snapshot is {kind}", hint))
    if not document:
        raise EvalError(_unusable(path, "the snapshot has no games, so there is nothing to score"))
    entries = app_files.entries_in_json(document)
    number_of_games = len(entries) if entries else len(document)
    json_limits.require_within(path, number_of_games, json_limits.MAX_GAMES, "games")
    if entries is None:
        return _from_rows(path, data, document, repeated_keys)
    if entries == [document]:  # it is one entry.json, taken out of a bug report
        return _from_report(path, entries)
    return _from_app(path, entries)


def _decode(path: Path, data: bytes) -> tuple[Value, list[str]]:
    """Return the JSON's value, and the keys that any one object in it has more than once."""
    json_limits.require_bounded(path, [data])
    repeated_keys: list[str] = []

    def make_object(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
        made = dict(pairs)
        if len(made) < len(pairs):
            uses = Counter(key for key, _ in pairs)
            repeated_keys.extend(key for key in uses if uses[key] > 1)
        return made

    try:
        return json.loads(data, object_pairs_hook=make_object), repeated_keys
    except json.JSONDecodeError as failure:
        cause = f"the snapshot is cut short or is not JSON ({failure.msg.removesuffix(' at')})"
        raise IncompleteError(_unusable(path, cause, line=failure.lineno)) from None
    except UnicodeDecodeError as failure:
        cause = "the snapshot is cut short or is not UTF-8 text"
        line = line_at(data, failure.start)
        raise IncompleteError(_unusable(path, cause, "write it again, as UTF-8", line)) from None
    except (RecursionError, ValueError):
        cause = "the snapshot is nested too deep, or holds a huge number"
        raise EvalError(_unusable(path, cause)) from None


def _from_rows(path: Path, data: bytes, rows: Rows, repeated_keys: Sequence[str]) -> Snapshot:
    """Check a snapshot's rows. `data` is the file's bytes, to find each problem's line."""
    found: list[tuple[str, RowProblem]] = []
    for package, row in rows.items():
        for problem in check_and_correct(package, row):
            found.append((package, problem))
    for key in repeated_keys:
        found.append((key, RowProblem("error", "is repeated", "keep one of them")))

    lines = _key_lines(data) if found else {}
    problems = []
    broken = set()
    for key, (level, predicate, hint) in found:
        subject = "row" if key in rows else "key"
        cause = f"the {subject} {key} {predicate}"
        problems.append(Problem(level, "bad-snapshot", cause, hint, str(path), lines.get(key, 1)))
        if level == "error":
            broken.add(key)
    usable_rows = {package: rows[package] for package in sorted(rows) if package not in broken}
    return Snapshot(usable_rows, problems)


def _unusable(path: Path, cause: str, hint: str = "write it again", line: int = 1) -> Problem:
    """Return an error about the file as a whole."""
    return Problem("error", "bad-snapshot", cause, hint, str(path), line)


def _from_report(path: Path, entries: Sequence[Value]) -> Snapshot:
    """Read the entries of a bug report: their analyses, and the builds that the player had."""
    found = _from_app(path, entries)
    builds = app_files.player_builds(entries)
    players = {package: build for package, build in builds.items() if package in found.rows}
    return found._replace(players=players)


def _from_app(path: Path, entries: Sequence[Value]) -> Snapshot:
    """Read the analyses in the app's entries.

    The user cannot edit those, so the unusable ones are only counted, in one note.
    """
    rows: Rows = {}
    for entry in entries:
        row = app_files.row_of(entry)
        if row is None:
            continue
        package = str(row["analysis"].get("package"))
        problems = check_and_correct(package, row)
        if not any(problem.level == "error" for problem in problems):
            rows[package] = row
    if not rows:
        cause = f"the app's file has no usable analysis, in {count(len(entries), 'game')}"
        raise error("bad-snapshot", cause, _ANALYSE_IN_APP, path)
    notes = []
    if unusable := len(entries) - len(rows):
        games_have = count(unusable, "game has", "games have")
        cause = f"{games_have} no usable analysis, and so no part in this"
        notes.append(Problem("note", "bad-snapshot", cause, _ANALYSE_IN_APP, str(path)))
    return Snapshot(dict(sorted(rows.items())), notes, from_app=True)


def _key_lines(data: bytes) -> dict[str, int]:
    """Map each key in the JSON, at any depth, to the first line that has it."""
    text = data.decode(json.detect_encoding(data), "replace")
    lines: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        for key in re.findall(r'"([^"]*)"\s*:', line):
            lines.setdefault(key, number)
    return lines


def analyses(rows: Rows) -> dict[str, Analysis]:
    """Return each row's analysis as the rules get it."""
    found = {}
    for package, row in rows.items():
        extra = row["analysis"].get("extra") or {}  # null would crash the rules
        found[package] = row["analysis"] | {"extra": extra}
    return found


def games(rows: Rows) -> dict[str, Game]:
    """Return what scoring needs of each row."""
    return {package: _game(package, row) for package, row in rows.items()}


def _game(package: str, row: dict[str, Value]) -> Game:
    analysis = row["analysis"]
    extra = analysis.get("extra") or {}
    converted = row.get("converted")
    if converted is None:
        converted = analysis.get("is_overport_output")
    version = whole_number(row.get("analysis_version"))
    analysed_by = version
    if analysed_by is None:
        analysed_by = whole_number(extra.get("analysis_version"))
    return {
        "engine": analysis.get("engine", ""),
        "xr": _valid_text(analysis.get("xr") or ""),
        "pc": package.startswith("rift.") or extra.get("kind") == "rift",
        "label": _valid_text(row.get("title") or analysis.get("label") or package),
        "converted": bool(converted),
        "analysis_version": version,
        "analysed_by": analysed_by,
    }


def _valid_text(value: Value) -> str:
    """Return a value as text that UTF-8 can hold. JSON allows half of a surrogate pair."""
    return str(value).encode("utf-8", "replace").decode()
