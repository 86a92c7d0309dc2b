"""Every setting, defined once: from the command line, then `frameport-eval.toml`, then the defaults."""

import os
import re
import shutil
import sys
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .errors import EvalError, Problem, error, nearest
from .files import readable, strerror
from .records import SPLITS, Split

FILE = "frameport-eval.toml"
SOURCE = "src/frameport"
GAMES = "catalog/games"
EXAMPLE_MARK = ".frameport-eval-example"  # in the root of a checkout that is the example or a copy of it
PACKAGE = Path(__file__).parent
BASELINE_MEGABYTES = 64

RUNTIME_ONLY = (
    "use_alt",
    "adapter.vk_shader_fix",
    "adapter.focus_hold",
    "adapter.focus_hold_ms",
    "adapter.sync_guard",
    "adapter.scale",
    "adapter.layer_debug",
    "adapter.refresh_rate",
    "adapter.pose_consistency",
    "lepton_env",
    "config_sync",
)
SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


class Settings(NamedTuple):
    cache: Path
    checkout: Path
    catalog: Path
    python: str
    baseline: Path
    built_in: bool  # the checkout is the example that is generated in the cache
    given: Mapping[str, Any]  # what the command line said, as it said it
    folder: Path
    snapshot: Path | None = None
    dumps: tuple[Path, ...] = ()
    split: Split = "dev"
    verbose: bool = False
    runtime_only: tuple[str, ...] = RUNTIME_ONLY
    timeout: float = 30
    jobs: int = min(4, os.cpu_count() or 1)
    base: str = "HEAD"
    since: str = ""
    points: int = 20
    name: str = ""
    out: Path | None = None
    portable: bool = False
    dir: Path | None = None
    command: str = "eval"

    @property
    def steps(self) -> Path:
        return self.cache / "_steps"

    @property
    def example(self) -> bool:
        return self.built_in or os.path.exists(self.checkout / EXAMPLE_MARK)


def _text(value: object) -> str:
    if isinstance(value, list | dict) or not str(value).strip():
        raise ValueError("give it one value")
    return readable(str(value))


def _path(value: object) -> Path:
    _text(value)
    return Path(os.path.expanduser(str(value)))


def _paths(value: object) -> tuple[Path, ...]:
    if isinstance(value, list):
        return tuple(map(_path, value))
    return (_path(value),) if os.path.exists(str(value)) else tuple(map(_path, str(value).split(os.pathsep)))


def _switch(value: object) -> bool:
    if str(value).lower() not in SWITCHES:
        raise ValueError("use 1 or 0")
    return SWITCHES[str(value).lower()]


def _split(value: object) -> str:
    if str(value).lower() not in SPLITS:
        raise ValueError("use dev, holdout or all")
    return str(value).lower()


def _whole(least: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if not str(value).isdecimal() or int(str(value)) < least:
            raise ValueError(f"use a whole number, {least} or more")
        return int(str(value))

    return parse


def _seconds(value: object) -> float:
    if not re.fullmatch(r"\d*\.?\d+", str(value)) or not float(str(value)):
        raise ValueError("use a number of seconds above 0")
    return float(str(value))


def _names(value: object) -> tuple[str, ...]:
    names = map(_text, value) if isinstance(value, list) else str(value).replace(",", " ").split()
    return tuple(dict.fromkeys(names))


class Option(NamedTuple):
    parse: Callable[[object], object]
    metavar: str  # empty for a switch
    help: str


OPTIONS = {
    "checkout": Option(
        _path, "DIR", "FramePort's git checkout (default: the working folder if it is one, else the example)"
    ),
    "snapshot": Option(_path, "FILE", "the stored analyses"),
    "dumps": Option(_paths, "DIR", "a folder of APKs to analyse, in place of a snapshot"),
    "catalog": Option(_path, "DIR", "the folder of recipes (default: the checkout's catalog/games)"),
    "python": Option(
        _path, "FILE", "the interpreter that runs the rules (default: the checkout's .venv, else this one)"
    ),
    "cache": Option(_path, "DIR", "where results and reports go (default: .eval-results)"),
    "split": Option(_split, "SPLIT", "dev (the default), holdout or all"),
    "verbose": Option(_switch, "", "show every field, patch and game"),
    "runtime_only": Option(_names, "LIST", "fields and adapter settings to score apart from the headline"),
    "timeout": Option(_seconds, "SECONDS", "how long the rules may take for one game (default: 30)"),
    "jobs": Option(_whole(1), "N", "processes that analyse APKs or run old revisions (default: up to 4)"),
    "baseline": Option(_path, "FILE", "the accepted results (default: eval-baseline.yaml)"),
    "base": Option(_text, "REV", "the git revision to compare with (default: HEAD)"),
    "since": Option(_text, "WHEN", "the date (YYYY-MM-DD) or revision at which the history starts"),
    "points": Option(_whole(0), "N", "how many commits of the history to score (default: 20)"),
    "name": Option(_text, "NAME", "a game or a patch; a unique part is enough"),
    "out": Option(_path, "OUT", "the snapshot to write"),
    "portable": Option(_switch, "", "leave out local paths"),
    "dir": Option(_path, "DIR", "a new or empty folder"),
    "command": Option(_text, "COMMAND", "the command to rerun (default: eval)"),
}
FLAGS = {name: f"--{name.replace('_', '-')}" for name in OPTIONS}
PHRASES = (("name",), ("command",))  # positional settings that take all the remaining words as one value


def resolve(given: Mapping[str, Any], folder: Path, default_cache: Path) -> Settings:
    """Relative paths count from `folder`, which is also where the settings file is looked for."""
    problems: list[Problem] = []
    file = folder / FILE
    text, stored = _read_file(file)
    values = _parse(stored, folder, problems, str(file), text)
    typed = _parse(given, folder, problems)
    if problems:
        raise EvalError(*problems)
    if typed.keys() & {"snapshot", "dumps"}:
        values.pop("snapshot", None)
        values.pop("dumps", None)
    values |= typed

    cache = values.setdefault("cache", default_cache)
    built_in = "checkout" not in values and not os.path.isdir(folder / SOURCE)
    if built_in:
        values["checkout"] = cache / "_steps" / "example" / "frameport"
        values.setdefault("catalog", example_catalog())
        if "dumps" not in values:
            values.setdefault("snapshot", values["checkout"].parent / "analyses.json")
    checkout = values.setdefault("checkout", folder)
    values.setdefault("catalog", checkout / GAMES)
    values.setdefault("baseline", folder / "eval-baseline.yaml")
    values["python"] = _interpreter(values.get("python"), checkout)
    if os.path.isdir(values["catalog"] / "games"):
        values["catalog"] /= "games"
    if cache.is_relative_to(checkout / "src") or cache.is_relative_to(checkout / "catalog"):
        raise error("the cache would be among the files that it keeps track of", "choose another cache", cache)
    return Settings(built_in=built_in, given=given, folder=folder, **values)


def example_catalog() -> Path:
    """A wheel carries the example's recipes inside the package; a clone has them at its top."""
    installed = PACKAGE / "example" / "games"
    return installed if installed.is_dir() else PACKAGE.parent / GAMES


def _read_file(file: Path) -> tuple[str, dict[str, Any]]:
    try:
        text = file.read_text(encoding="utf-8-sig")
        return text, tomllib.loads(text)
    except FileNotFoundError:
        return "", {}
    except OSError as failure:
        raise error(f"cannot read the settings: {strerror(failure)}", "check its permissions", file) from None
    except UnicodeDecodeError:
        raise error("the settings are not UTF-8 text", "save the file as UTF-8", file, 1) from None
    except tomllib.TOMLDecodeError as failure:
        line = re.search(r"at line (\d+)", str(failure))
        hint = "write key = 'value'; a path with backslashes needs single quotes"
        raise error(f"not valid TOML ({failure})", hint, file, int(line[1]) if line else 1) from None


def _parse(
    raw: Mapping[str, Any], folder: Path, problems: list[Problem], file: str = "", text: str = ""
) -> dict[str, Any]:
    def complain(key: str, cause: str, hint: str) -> None:
        found = re.search(rf"(?m)^[ \t\[\"']*{re.escape(key)}\b", text)
        problems.append(Problem("error", cause, hint, file, text.count("\n", 0, found.start()) + 1 if found else 0))

    values: dict[str, Any] = {}
    for key, value in raw.items():
        name = key.replace("-", "_")
        if name not in OPTIONS:
            complain(key, f"unknown setting {key}", nearest(name, OPTIONS, f"the settings are {', '.join(OPTIONS)}"))
            continue
        try:
            parsed = OPTIONS[name].parse(value)
        except ValueError as failure:
            complain(key, f"{name} cannot be {value!r}", str(failure))
            continue
        if isinstance(parsed, Path):
            on_path = name == "python" and len(parsed.parts) == 1 and shutil.which(parsed)
            # An interpreter's own link is not followed: it is what makes a virtual environment.
            absolute = os.path.abspath if name == "python" else os.path.realpath
            parsed = Path(absolute(on_path or folder / parsed))
        elif name == "dumps" and isinstance(parsed, tuple):
            parsed = tuple(Path(os.path.realpath(folder / root)) for root in parsed)
        values[name] = parsed
    if {"snapshot", "dumps"} <= values.keys():
        complain("dumps", "both snapshot and dumps are set", "keep one of them")
    return values


def _interpreter(chosen: Path | None, checkout: Path) -> str:
    environment = chosen or checkout / ".venv"
    for candidate in (environment / "bin" / "python", environment / "Scripts" / "python.exe"):
        if os.path.lexists(candidate):  # a broken one must fail, since another would analyse APKs more poorly
            return str(candidate)
    return str(chosen or sys.executable)
