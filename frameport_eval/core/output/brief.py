"""Cutting a command's JSON down to a size that a program with little room can read, whatever it holds."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

LIMIT = 10_000  # bytes of the whole line
_ITEMS = 50  # of one list, at most
_TEXT = 600  # bytes of one text, as JSON spells it
_KEY = 200
_PATH = 2000
_DEPTH = 10
_REST = "for the rest, run the command again without brief"


class Brief(NamedTuple):
    """What a command knows of its own result. All else is cut by size alone, from the end of each list."""

    report: str | None = None  # the file that holds the full result
    replace: Mapping[
        str, Any
    ] = {}  # top-level keys, with their items worst first; those not taken are counted
    omit: Sequence[str] = ()  # patterns of keys not worth their room, as in `result.games[].want`
    left_out: Mapping[str, int] = {}  # what `replace` has dropped further down


def shorten(whole: dict[str, Any], form: Brief) -> dict[str, Any]:
    """Cut one command's object down to `LIMIT`. The key `brief` says what is missing, and where it is."""
    dropped = Counter(form.left_out)
    result = whole["result"]
    for key, items in form.replace.items():
        dropped[f"result.{key}"] += len(result[key]) - len(items)
    if form.replace:
        result = {**result, **form.replace}
    levels = Counter(problem["level"] for problem in whole["problems"])
    errors_first = sorted(
        whole["problems"], key=lambda problem: ("error", "warning", "note").index(problem["level"])
    )
    ordered = {**whole, "problems": errors_first, "result": result}
    report = form.report if _size(form.report) <= _PATH else None
    about = {
        "report": report,
        "errors": levels["error"],
        "warnings": levels["warning"],
        "notes": levels["note"],
    }

    # Each round shortens the lists that take the most room. If one item of each is still too much, depth goes too.
    for depth in range(_DEPTH, -1, -1):
        limits: dict[str, int] = {}
        while True:
            cut = _Cut(limits, depth, form.omit)
            short = {key: cut.copy(value, key, 1) for key, value in ordered.items()}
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
    """One attempt. A path names all the values in one place: `result.worse[].packages` is every finding's list."""

    def __init__(self, limits: Mapping[str, int], depth: int, omit: Sequence[str]) -> None:
        self._limits = limits
        self._depth = depth
        self._omit = omit
        self._room: Counter[str] = (
            Counter()
        )  # the bytes of each list, apart from the lists inside it
        self._longest: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()

    def copy(self, value: Any, path: str, depth: int, owner: str = "") -> Any:
        """Return a shortened copy of the value. `owner` is the innermost list around it."""
        if isinstance(value, str):
            short = _clip(value)
            self._room[owner] += _size(short)
            if short != value:
                self.left_out[path] += len(value) - len(short.removesuffix("..."))
            return short
        if isinstance(value, float) and not math.isfinite(value):
            value = None  # as it will be printed
        if not isinstance(value, dict | list | tuple):
            self._room[owner] += _size(value)
            return value
        if depth > self._depth:
            self.left_out[path] += len(value)
            return {} if isinstance(value, dict) else []
        if not isinstance(value, dict):
            return [
                self.copy(item, f"{path}[]", depth + 1, path)
                for item in self._first(value, len(value), path)
            ]
        if _is_record(value):
            return self._record(value, path, depth, owner)
        keys = self._first([key for key in value if _size(key) <= _KEY], len(value), path)
        self._room[path] += _size(keys)
        return {key: self.copy(value[key], f"{path}[]", depth + 1, path) for key in keys}

    def tighter_limits(self) -> dict[str, int]:
        """Return lower limits for the largest of the lists that have an item to spare."""
        room = {path: self._room[path] for path, longest in self._longest.items() if longest > 1}
        largest = max(room.values(), default=0)
        return {path: self._longest[path] * 4 // 5 for path in room if room[path] >= largest * 0.8}

    def _record(self, record: dict[str, Any], path: str, depth: int, owner: str) -> dict[str, Any]:
        kept = {}
        for key, value in record.items():
            place = f"{path}.{key}"
            pattern = next(
                (one for one in self._omit if fnmatchcase(place, one.replace("[", "[[]"))), None
            )
            if pattern:
                self.left_out[pattern] += len(value) if isinstance(value, dict | list) else 1
            else:
                self._room[owner] += _size(key)
                kept[key] = self.copy(value, place, depth + 1, owner)
        return kept

    def _first(self, items: Sequence[Any], total: int, path: str) -> Sequence[Any]:
        kept = items[: self._limits.get(path, _ITEMS)]
        self.left_out[path] += total - len(kept)
        self._longest[path] = max(self._longest[path], len(kept))
        return kept


def _is_record(mapping: dict[str, Any]) -> bool:
    """Whether this is a record, which keeps all its keys. A mapping by patch or package is cut like a list."""
    return len(mapping) <= _ITEMS and all(
        str(key).isidentifier() and _size(key) <= _KEY for key in mapping
    )


def _clip(text: str) -> str:
    if _size(text[:_TEXT]) <= _TEXT:
        return text
    text = text[:_TEXT]
    while _size(text) > _TEXT - len("..."):
        text = text[: len(text) * 9 // 10]
    return f"{text}..."


def _size(value: Any) -> int:
    return len(json.dumps(value))
