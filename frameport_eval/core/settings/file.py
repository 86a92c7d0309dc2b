"""Checking settings, as `frameport-eval.toml` or the command line gives them."""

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
MAX_KEY_PARTS = 16  # tomllib's memory grows with the square of this
_RETIRED_KEYS = ("require_trailer",)  # a release has written them, and they now have no effect
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = rf"(?:\.{_KEY_PART}){{{MAX_KEY_PARTS}}}"


def read(file: Path) -> bytes:
    try:
        return read_limited(file, MEGABYTES)
    except UnreadableError as why:
        raise _unreadable(str(why), file) from None


def stored_values(data: bytes, file: Path, root: Path | None = None) -> dict[str, Any]:
    """Return the checked values of a settings file with these bytes. Paths count from `root`, else from its folder."""
    text, stored = _decode(data, file)
    stored = {key: stored[key] for key in stored if key.replace("-", "_") not in _RETIRED_KEYS}
    return checked_values(stored, root or file.parent, str(file), text)


def _unreadable(why: str, file: Path) -> EvalError:
    return error(
        "cannot-read",
        f"cannot read the settings: {why}",
        "check the file and its permissions",
        file,
    )


def _decode(data: bytes, file: Path) -> tuple[str, dict[str, Any]]:
    """Return the file's text, and its keys with their unchecked values."""
    import tomllib

    if len(data) > MEGABYTES * 2**20:
        raise _unreadable(f"it is larger than {MEGABYTES} MB", file)
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        if long_key := re.search(_LONG_KEY, text):
            cause = f"a name has more than {MAX_KEY_PARTS} dotted parts"
            raise error(
                "bad-setting",
                cause,
                "write key = 'value'",
                file,
                text.count("\n", 0, long_key.start()) + 1,
            )
        stored = tomllib.loads(text)
    except MemoryError:
        raise out_of_memory(file) from None
    except UnicodeDecodeError:
        raise error(
            "bad-setting", "the settings are not UTF-8 text", "save the file as UTF-8", file, 1
        ) from None
    except tomllib.TOMLDecodeError as failure:
        line = re.search(r"at line (\d+)", str(failure))
        hint = "write key = 'value'; a path with backslashes needs single quotes"
        raise error(
            "bad-setting", f"not valid TOML ({failure})", hint, file, int(line[1]) if line else 1
        ) from None
    except (RecursionError, ValueError):
        cause = "the settings are nested too deep, or hold a huge number"
        raise error("bad-setting", cause, "write plain values", file, 1) from None
    if len(stored) > MAX_KEYS:
        cause = f"the settings have more than {MAX_KEYS} keys"
        raise error("bad-setting", cause, "check that this is the right file", file, 1)
    return text, stored


def checked_values(
    raw: Mapping[str, Any], folder: Path, file: str = "", text: str = ""
) -> dict[str, Any]:
    """Parse each value, or raise an error that lists all that is wrong with them."""
    problems: list[Problem] = []

    def complain(key: str, cause: str, hint: str) -> None:
        found = re.search(rf"(?m)^[ \t\[\"']*{re.escape(key)}\b", text)
        line = text.count("\n", 0, found.start()) + 1 if found else 0
        problems.append(Problem("error", "bad-setting", cause, hint, file, line))

    values: dict[str, Any] = {}
    for key, value in raw.items():
        name = key.replace("-", "_")
        if name not in OPTIONS:
            complain(
                key,
                f"unknown setting {key}",
                nearest(name, OPTIONS, f"the settings are {', '.join(OPTIONS)}"),
            )
            continue
        try:
            typed = repr(value)
        except (
            ValueError,
            RecursionError,
        ):  # Python refuses to print a number of thousands of digits
            complain(key, f"{name} cannot be so large", "write a plain value")
            continue
        try:
            parsed = OPTIONS[name].parse(value)
        except ValueError as failure:
            huge = isinstance(value, int) and value.bit_length() > 64
            complain(key, f"{name} cannot be {'so large' if huge else typed[:80]}", str(failure))
            continue
        if isinstance(parsed, Path):
            on_path = name == "python" and len(parsed.parts) == 1 and shutil.which(parsed)
            # An interpreter's own link is not followed: it is what makes a virtual environment.
            if name == "python":
                parsed = Path(os.path.abspath(on_path or folder / parsed))
            else:
                parsed = real_path(folder / parsed)
        elif name in ("dumps", "add") and isinstance(parsed, tuple):
            parsed = tuple(real_path(folder / root) for root in parsed)
        values[name] = parsed
    if {"snapshot", "dumps"} <= values.keys():
        complain("dumps", "both snapshot and dumps are set", "keep one of them")
    if problems:
        raise EvalError(*problems)
    return values
