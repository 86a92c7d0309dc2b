"""Every setting that a user can give: how its value is read, and what `--help` says of it."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .files import readable
from .records import SPLITS

SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)
FORMATS = ("text", "json", "github")


def _text(value: object) -> str:
    if isinstance(value, list | dict) or not str(value).strip():
        raise ValueError("give it one value")
    if "\0" in str(value):
        raise ValueError("take out the null character")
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


def _choice(*choices: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if str(value).lower() not in choices:
            raise ValueError(f"use {', '.join(choices[:-1])} or {choices[-1]}")
        return str(value).lower()

    return parse


def _whole(least: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if not re.fullmatch(r"\d{1,9}", str(value)) or int(str(value)) < least:
            raise ValueError(f"use a whole number, {least} or more, of up to nine digits")
        return int(str(value))

    return parse


def _seconds(value: object) -> float:
    if not re.fullmatch(r"\d{0,9}\.\d+|\d{1,9}", str(value)) or not float(str(value)):
        raise ValueError("use a number of seconds above 0")
    return float(str(value))


def _names(value: object) -> tuple[str, ...]:
    words = " ".join(map(_text, value if isinstance(value, list) else [value] if value != "" else []))
    return tuple(dict.fromkeys(words.replace(",", " ").split()))


class Option(NamedTuple):
    parse: Callable[[object], object]
    metavar: str  # empty for a switch
    help: str


OPTIONS = {
    "checkout": Option(_path, "DIR", "FramePort's git checkout (default: the one that you are in, else the example)"),
    "snapshot": Option(_path, "FILE", "the stored analyses: a snapshot, the app's library.json or a diagnostics zip"),
    "dumps": Option(_paths, "DIR", "a folder of APKs to analyse, in place of a snapshot"),
    "catalog": Option(_path, "DIR", "the folder of recipes (default: the checkout's catalog/games)"),
    "python": Option(
        _path, "FILE", "the interpreter that runs the rules (default: the checkout's .venv, else this one)"
    ),
    "cache": Option(_path, "DIR", "where results and reports go (default: .eval-results)"),
    "split": Option(_choice(*SPLITS), "SPLIT", "dev (the default), holdout or all"),
    "verbose": Option(_switch, "", "show every field, patch and game"),
    "runtime_only": Option(_names, "LIST", "fields and adapter settings to score apart from the headline"),
    "timeout": Option(_seconds, "SECONDS", "how long the rules may take for one game (default: 30)"),
    "jobs": Option(_whole(1), "N", "processes that analyse APKs or run old revisions (default: up to 4)"),
    "baseline": Option(_path, "FILE", "the accepted results (default: eval-baseline.yaml)"),
    "base": Option(_text, "REV", "the git revision to compare with (default: HEAD)"),
    "since": Option(_text, "WHEN", "the date (YYYY-MM-DD) or revision at which the history starts"),
    "points": Option(_whole(0), "N", "how many commits of the history to score (default: 20)"),
    "name": Option(_text, "NAME", "a game or a patch; a unique part is enough"),
    "out": Option(_path, "OUT", "the file to write"),
    "portable": Option(_switch, "", "leave out local paths"),
    "dir": Option(_path, "DIR", "a new or empty folder"),
    "command": Option(_text, "COMMAND", "the command to rerun (default: eval)"),
    "against": Option(_text, "REV", "check against this git revision, with no baseline and no floors"),
    "allow": Option(_names, "LIST", "patch ids or packages whose changes are meant"),
    "add": Option(_paths, "FILE", "merge in the analyses of a snapshot, a library.json or a diagnostics zip"),
    "format": Option(_choice(*FORMATS), "FORMAT", "text (the default), json, or github for annotations"),
}
FLAGS = {name: f"--{name.replace('_', '-')}" for name in OPTIONS}
REPEATABLE = ("dumps", "add", "allow")
