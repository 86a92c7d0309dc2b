"""Read and check settings, as `frameport-eval.toml` or the command line gives them."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from frameport_eval.core.errors import EvalError, Problem, error, out_of_memory
from frameport_eval.core.system.files import UnreadableError, read_limited
from frameport_eval.core.wording import nearest

from .options import OPTIONS
from .paths import real_path

MEGABYTES = 1
MAX_KEYS = 200
MAX_KEY_PARTS = 16  # of a key such as a.b.c; tomllib's memory grows with their square
_RETIRED_KEYS = ("require_trailer",)  # ignored, since an earlier release wrote them
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = rf"(?:\.{_KEY_PART}){{{MAX_KEY_PARTS}}}"


class _BadValueError(Exception):
    """A setting cannot have the value that it was given."""

    def __init__(self, cause: str, hint: str) -> None:
        super().__init__(cause, hint)
        self.cause = cause
        self.hint = hint


def read(file: Path) -> bytes:
    """Return the bytes of a settings file."""
    try:
        return read_limited(file, MEGABYTES)
    except UnreadableError as why:
        raise _unreadable(str(why), file) from None


def stored_values(data: bytes, file: Path, root: Path | None = None) -> dict[str, Any]:
    """Return the checked values of a settings file with these bytes.

    Relative paths count from `root`, or else from the file's folder.
    """
    text, stored = _decode(data, file)
    stored = {key: stored[key] for key in stored if key.replace("-", "_") not in _RETIRED_KEYS}
    return checked_values(stored, root or file.parent, str(file), text)


def _unreadable(why: str, file: Path) -> EvalError:
    hint = "check the file and its permissions"
    return error("cannot-read", f"cannot read the settings: {why}", hint, file)


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _decode(data: bytes, file: Path) -> tuple[str, dict[str, Any]]:
    """Return the file's text, and its keys with their unchecked values."""
    import tomllib

    if len(data) > MEGABYTES * 2**20:
        raise _unreadable(f"it is larger than {MEGABYTES} MB", file)
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        _refuse_long_keys(text, file)
        stored = tomllib.loads(text)
    except MemoryError:
        raise out_of_memory(file) from None
    except UnicodeDecodeError:
        cause = "the settings are not UTF-8 text"
        raise error("bad-setting", cause, "save the file as UTF-8", file, 1) from None
    except tomllib.TOMLDecodeError as failure:
        place = re.search(r"at line (\d+)", str(failure))
        line = int(place[1]) if place else 1
        hint = "write key = 'value'; a path with backslashes needs single quotes"
        raise error("bad-setting", f"not valid TOML ({failure})", hint, file, line) from None
    except (RecursionError, ValueError):
        cause = "the settings are nested too deep, or hold a huge number"
        raise error("bad-setting", cause, "write plain values", file, 1) from None
    if len(stored) > MAX_KEYS:
        cause = f"the settings have more than {MAX_KEYS} keys"
        raise error("bad-setting", cause, "check that this is the right file", file, 1)
    return text, stored


def _refuse_long_keys(text: str, file: Path) -> None:
    if long_key := re.search(_LONG_KEY, text):
        cause = f"a name has more than {MAX_KEY_PARTS} dotted parts"
        line = _line_at(text, long_key.start())
        raise error("bad-setting", cause, "write key = 'value'", file, line)


def checked_values(
    raw: Mapping[str, Any], folder: Path, file: str = "", text: str = ""
) -> dict[str, Any]:
    """Parse each value, or raise an error that lists all that is wrong with them.

    Relative paths count from `folder`. `file` and its `text` give each problem its place.
    """
    problems: list[Problem] = []

    def report(key: str, cause: str, hint: str) -> None:
        found = re.search(rf"(?m)^[ \t\[\"']*{re.escape(key)}\b", text)
        line = _line_at(text, found.start()) if found else 0
        problems.append(Problem("error", "bad-setting", cause, hint, file, line))

    values: dict[str, Any] = {}
    for key, value in raw.items():
        name = key.replace("-", "_")
        if name not in OPTIONS:
            hint = nearest(name, OPTIONS, f"the settings are {', '.join(OPTIONS)}")
            report(key, f"unknown setting {key}", hint)
            continue
        try:
            parsed = _parse(name, value)
        except _BadValueError as failure:
            report(key, failure.cause, failure.hint)
        else:
            values[name] = _with_absolute_paths(name, parsed, folder)
    if "snapshot" in values and "dumps" in values:
        report("dumps", "both snapshot and dumps are set", "keep one of them")
    if problems:
        raise EvalError(*problems)
    return values


def _parse(name: str, value: object) -> object:
    """Parse the value of a known setting, or raise `_BadValueError`."""
    try:
        shown = repr(value)[:80]
    except (ValueError, RecursionError):  # Python refuses to print a number of thousands of digits
        raise _BadValueError(f"{name} cannot be so large", "write a plain value") from None
    if isinstance(value, int) and value.bit_length() > 64:
        shown = "so large"
    try:
        return OPTIONS[name].parse(value)
    except ValueError as failure:
        raise _BadValueError(f"{name} cannot be {shown}", str(failure)) from None


def _with_absolute_paths(name: str, parsed: object, folder: Path) -> object:
    """Return a parsed value with any paths in it made absolute, counting from `folder`."""
    if isinstance(parsed, Path):
        if name == "python":
            return _interpreter_path(parsed, folder)
        return real_path(folder / parsed)
    if name in ("dumps", "add") and isinstance(parsed, tuple):
        return tuple(real_path(folder / path) for path in parsed)
    return parsed


def _interpreter_path(python: Path, folder: Path) -> Path:
    """Return an interpreter's absolute path. A bare name is looked for on the PATH first.

    Links are not followed: a virtual environment's Python is a link to one outside it.
    """
    on_path = shutil.which(python) if len(python.parts) == 1 else None
    return Path(os.path.abspath(on_path or folder / python))
