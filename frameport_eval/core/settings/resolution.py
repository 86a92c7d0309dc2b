"""A run's settings: from the command line, then `frameport-eval.toml`, then the defaults."""

import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from frameport_eval.core.errors import EvalError, Problem, error, out_of_memory
from frameport_eval.core.system.files import UnreadableError, read_limited
from frameport_eval.core.wording import nearest

from . import project
from .options import OPTIONS, Settings
from .project import CATALOG_FOLDER, EXAMPLE_MARK, FILE

MEGABYTES = 1
MAX_KEYS = 200
MAX_KEY_PARTS = 16  # tomllib's memory grows with the square of this
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = rf"(?:\.{_KEY_PART}){{{MAX_KEY_PARTS}}}"


def resolve(
    given: Mapping[str, Any], folder: Path, default_cache: Path | None = None, clone: Path | None = None
) -> Settings:
    """Work out a run's settings. A relative path counts from `folder` if it was typed, else from its file."""
    problems: list[Problem] = []
    file, enclosing = project.find_project(folder)
    root = file.parent if file else enclosing or folder
    values: dict[str, Any] = {}
    if file:
        try:
            text, stored = _decode(read_limited(file, MEGABYTES), file)
        except UnreadableError as why:
            raise _unreadable(str(why), file) from None
        values = _parse(stored, root, problems, str(file), text)
    typed = _parse(given, folder, problems)
    if problems:
        raise EvalError(*problems)
    if typed.keys() & {"snapshot", "dumps"}:
        values.pop("snapshot", None)
        values.pop("dumps", None)
    if typed.get("brief"):  # in the settings file, it only shortens the JSON that is asked for
        typed.setdefault("format", "json")
    values |= typed

    cache = values.setdefault("cache", default_cache or root / project.CACHE)
    built_in = "checkout" not in values and not enclosing
    if built_in:
        values["checkout"] = cache / "_steps" / "example" / "frameport"
        values.setdefault("catalog", project.example_catalog(clone))
        if "dumps" not in values:
            values.setdefault("snapshot", values["checkout"].parent / "analyses.json")
    checkout = values.setdefault("checkout", enclosing)
    values.setdefault("catalog", checkout / CATALOG_FOLDER)
    values.setdefault("baseline", root / "eval-baseline.yaml")
    values["python"] = _interpreter(values.get("python"), checkout)
    if os.path.isdir(values["catalog"] / "games"):
        values["catalog"] /= "games"
    if cache.is_relative_to(checkout / "src") or cache.is_relative_to(checkout / "catalog"):
        cause = "the cache would be among the files that it keeps track of"
        raise error("bad-setting", cause, "choose another cache", cache)
    example = built_in or os.path.exists(checkout / EXAMPLE_MARK)
    return Settings(
        built_in=built_in, example=example, given=given, folder=folder, file=root / FILE, clone=clone, **values
    )


def stored_values(data: bytes, file: Path) -> dict[str, Any]:
    """Return the checked values of a settings file that has these bytes. Relative paths count from its folder."""
    problems: list[Problem] = []
    text, stored = _decode(data, file)
    values = _parse(stored, file.parent, problems, str(file), text)
    if problems:
        raise EvalError(*problems)
    return values


def _unreadable(why: str, file: Path) -> EvalError:
    return error("cannot-read", f"cannot read the settings: {why}", "check the file and its permissions", file)


def _decode(data: bytes, file: Path) -> tuple[str, dict[str, Any]]:
    """Return the file's text, and its keys with their unchecked values."""
    import tomllib

    if len(data) > MEGABYTES * 2**20:
        raise _unreadable(f"it is larger than {MEGABYTES} MB", file)
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        if long_key := re.search(_LONG_KEY, text):
            cause = f"a name has more than {MAX_KEY_PARTS} dotted parts"
            raise error("bad-setting", cause, "write key = 'value'", file, text.count("\n", 0, long_key.start()) + 1)
        stored = tomllib.loads(text)
    except MemoryError:
        raise out_of_memory(file) from None
    except UnicodeDecodeError:
        raise error("bad-setting", "the settings are not UTF-8 text", "save the file as UTF-8", file, 1) from None
    except tomllib.TOMLDecodeError as failure:
        line = re.search(r"at line (\d+)", str(failure))
        hint = "write key = 'value'; a path with backslashes needs single quotes"
        raise error("bad-setting", f"not valid TOML ({failure})", hint, file, int(line[1]) if line else 1) from None
    except (RecursionError, ValueError):
        cause = "the settings are nested too deep, or hold a huge number"
        raise error("bad-setting", cause, "write plain values", file, 1) from None
    if len(stored) > MAX_KEYS:
        cause = f"the settings have more than {MAX_KEYS} keys"
        raise error("bad-setting", cause, "check that this is the right file", file, 1)
    return text, stored


def _parse(
    raw: Mapping[str, Any], folder: Path, problems: list[Problem], file: str = "", text: str = ""
) -> dict[str, Any]:
    """Return the values that are sound, and add what is wrong with the others to `problems`."""

    def complain(key: str, cause: str, hint: str) -> None:
        found = re.search(rf"(?m)^[ \t\[\"']*{re.escape(key)}\b", text)
        line = text.count("\n", 0, found.start()) + 1 if found else 0
        problems.append(Problem("error", "bad-setting", cause, hint, file, line))

    values: dict[str, Any] = {}
    for key, value in raw.items():
        name = key.replace("-", "_")
        if name not in OPTIONS:
            complain(key, f"unknown setting {key}", nearest(name, OPTIONS, f"the settings are {', '.join(OPTIONS)}"))
            continue
        try:
            typed = repr(value)
        except (ValueError, RecursionError):  # Python refuses to print a number of thousands of digits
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
            absolute = os.path.abspath if name == "python" else os.path.realpath
            parsed = Path(absolute(on_path or folder / parsed))
        elif name in ("dumps", "add") and isinstance(parsed, tuple):
            parsed = tuple(Path(os.path.realpath(folder / root)) for root in parsed)
        values[name] = parsed
    if {"snapshot", "dumps"} <= values.keys():
        complain("dumps", "both snapshot and dumps are set", "keep one of them")
    return values


def _interpreter(chosen: Path | None, checkout: Path) -> str:
    places = [chosen] if chosen else project.environments(checkout)
    for candidate in (python for place in places for python in project.interpreters(place)):
        if os.path.lexists(candidate):  # a broken one must fail, since another would analyse APKs more poorly
            return str(candidate)
    return str(chosen or sys.executable)
