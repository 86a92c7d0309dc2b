"""Cut a command's JSON down to a size that a program with little room can read."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

LIMIT = 10_000  # bytes of the whole line
_MAX_ITEMS = 50  # of one list
_MAX_TEXT_BYTES = 600  # of one text, as JSON spells it
_MAX_KEY_BYTES = 200
_MAX_PATH_BYTES = 2000  # of the report's path
_MAX_DEPTH = 10
_LEVEL_ORDER = ("error", "warning", "note")
_REST = "for the rest, run the command again without brief"


class Brief(NamedTuple):
    """A command's advice on how to shorten its result.

    All else is cut by size alone, from the end of each list.
    """

    report: str | None = None  # the file that holds the full result
    # New values for top-level keys, with their items worst first. Dropped items are counted.
    replace: Mapping[str, Any] = {}
    omit: Sequence[str] = ()  # patterns of keys not worth their room, as in `result.games[].want`
    left_out: Mapping[str, int] = {}  # what `replace` has dropped further down


def shorten(whole: dict[str, Any], advice: Brief) -> dict[str, Any]:
    """Cut one command's object down to `LIMIT`. The key `brief` says what is missing."""
    dropped = Counter(advice.left_out)
    result = whole["result"]
    for key, items in advice.replace.items():
        dropped[f"result.{key}"] += len(result[key]) - len(items)
    if advice.replace:
        result = {**result, **advice.replace}
    errors_first = sorted(whole["problems"], key=lambda one: _LEVEL_ORDER.index(one["level"]))
    ordered = {**whole, "problems": errors_first, "result": result}
    levels = Counter(problem["level"] for problem in whole["problems"])
    about = {
        "report": advice.report if _size(advice.report) <= _MAX_PATH_BYTES else None,
        "errors": levels["error"],
        "warnings": levels["warning"],
        "notes": levels["note"],
    }

    # Each round shortens the lists that take the most room. If one item of each is still too much,
    # the rounds start again with one level of nesting less.
    for depth in range(_MAX_DEPTH, -1, -1):
        limits: dict[str, int] = {}
        while True:
            cut = _Cut(limits, depth, advice.omit)
            short = {key: cut.copy(value, path=key, depth=1) for key, value in ordered.items()}
            left_out = dict(sorted((dropped + cut.left_out).items()))
            short["brief"] = {**about, "left_out": left_out, "rest": _REST if left_out else None}
            if _size(short) < LIMIT:
                return short
            tighter = cut.tighter_limits()
            if not tighter:
                break
            limits |= tighter
    raise AssertionError("with no depth left, only the fixed keys remain")


class _Cut:
    """One attempt to shorten an object, which also measures where its room goes.

    A path names all the values in one place: `result.worse[].packages` is every finding's list.
    """

    def __init__(self, limits: Mapping[str, int], max_depth: int, omit: Sequence[str]) -> None:
        self._limits = limits  # path -> how many items a list there may keep
        self._max_depth = max_depth
        self._omit = omit
        self._room: Counter[str] = Counter()  # path -> its lists' bytes, less those of inner lists
        self._longest: Counter[str] = Counter()  # path -> the most items that a list there kept
        self.left_out: Counter[str] = Counter()

    def copy(self, value: Any, path: str, depth: int, list_path: str = "") -> Any:
        """Return a shortened copy of the value. `list_path` is that of the list that holds it."""
        if not isinstance(value, dict | list | tuple):
            return self._copy_scalar(value, path, list_path)
        if depth > self._max_depth:
            self.left_out[path] += len(value)
            return {} if isinstance(value, dict) else []
        if not isinstance(value, dict):
            items = self._first_items(value, len(value), path)
            return [self.copy(item, f"{path}[]", depth + 1, path) for item in items]
        if _is_record(value):
            return self._copy_record(value, path, depth, list_path)
        short_keys = [key for key in value if _size(key) <= _MAX_KEY_BYTES]
        keys = self._first_items(short_keys, len(value), path)
        self._room[path] += _size(keys)
        return {key: self.copy(value[key], f"{path}[]", depth + 1, path) for key in keys}

    def tighter_limits(self) -> dict[str, int]:
        """Return limits a fifth lower for the largest lists that have more than one item."""
        room = {path: self._room[path] for path, longest in self._longest.items() if longest > 1}
        largest = max(room.values(), default=0)
        among_largest = [path for path in room if room[path] >= largest * 0.8]
        return {path: self._longest[path] * 4 // 5 for path in among_largest}

    def _copy_scalar(self, value: Any, path: str, list_path: str) -> Any:
        short = value
        if isinstance(value, str):
            short = _clip(value)
            if short != value:
                self.left_out[path] += len(value) - len(short.removesuffix("..."))
        elif isinstance(value, float) and not math.isfinite(value):
            short = None  # as it will be printed
        self._room[list_path] += _size(short)
        return short

    def _copy_record(
        self, record: dict[str, Any], path: str, depth: int, list_path: str
    ) -> dict[str, Any]:
        kept = {}
        for key, value in record.items():
            place = f"{path}.{key}"
            if pattern := self._omitting_pattern(place):
                self.left_out[pattern] += len(value) if isinstance(value, dict | list) else 1
            else:
                self._room[list_path] += _size(key)
                kept[key] = self.copy(value, place, depth + 1, list_path)
        return kept

    def _omitting_pattern(self, path: str) -> str | None:
        """Return the first pattern of `omit` that matches the path. Its brackets are literal."""
        for pattern in self._omit:
            if fnmatchcase(path, pattern.replace("[", "[[]")):
                return pattern
        return None

    def _first_items(self, items: Sequence[Any], total: int, path: str) -> Sequence[Any]:
        """Return the items that the path's limit allows, and count the rest of `total`."""
        kept = items[: self._limits.get(path, _MAX_ITEMS)]
        self.left_out[path] += total - len(kept)
        self._longest[path] = max(self._longest[path], len(kept))
        return kept


def _is_record(mapping: dict[str, Any]) -> bool:
    """Return whether the keys are field names, which all stay.

    A mapping by patch or by package is no record, and is cut like a list.
    """
    if len(mapping) > _MAX_ITEMS:
        return False
    return all(str(key).isidentifier() and _size(key) <= _MAX_KEY_BYTES for key in mapping)


def _clip(text: str) -> str:
    """Cut a text to `_MAX_TEXT_BYTES` of JSON, in which one character may take twelve bytes."""
    if _size(text[:_MAX_TEXT_BYTES]) <= _MAX_TEXT_BYTES:
        return text
    text = text[:_MAX_TEXT_BYTES]
    while _size(text) > _MAX_TEXT_BYTES - len("..."):
        text = text[: len(text) * 9 // 10]
    return f"{text}..."


def _size(value: Any) -> int:
    """Return the bytes that a value takes as JSON."""
    return len(json.dumps(value))
