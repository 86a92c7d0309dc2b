"""How a setting's value is read. A parser raises `ValueError` with what to write instead."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from frameport_eval.core.system.files import readable

SWITCHES = {
    "1": True,
    "true": True,
    "yes": True,
    "on": True,
    "0": False,
    "false": False,
    "no": False,
    "off": False,
}


def text(value: object) -> str:
    """Read one value that is not blank, as text."""
    if isinstance(value, list | dict) or not str(value).strip():
        raise ValueError("give it one value")
    if "\0" in str(value):
        raise ValueError("take out the null character")
    return readable(str(value))


def path(value: object) -> Path:
    text(value)  # raises unless it is one value
    return Path(os.path.expanduser(str(value)))


def paths(value: object) -> tuple[Path, ...]:
    """Read a list of paths, or one text with the system's path separator between them."""
    if isinstance(value, list):
        return tuple(map(path, value))
    if os.path.exists(str(value)):  # a name may hold the separator
        return (path(value),)
    return tuple(map(path, str(value).split(os.pathsep)))


def switch(value: object) -> bool:
    if str(value).lower() not in SWITCHES:
        raise ValueError("use 1 or 0")
    return SWITCHES[str(value).lower()]


def choice(*choices: str) -> Callable[[object], str]:
    """Return a parser that takes one of these words, in any letter case."""

    def parse(value: object) -> str:
        if str(value).lower() not in choices:
            raise ValueError(f"use {', '.join(choices[:-1])} or {choices[-1]}")
        return str(value).lower()

    return parse


def whole(minimum: int) -> Callable[[object], int]:
    """Return a parser for a whole number that is at least `minimum`."""

    def parse(value: object) -> int:
        if not re.fullmatch(r"\d{1,9}", str(value)) or int(str(value)) < minimum:
            raise ValueError(f"use a whole number, {minimum} or more, of up to nine digits")
        return int(str(value))

    return parse


def seconds(value: object) -> float:
    if not re.fullmatch(r"\d{0,9}\.\d+|\d{1,9}", str(value)) or float(str(value)) == 0:
        raise ValueError("use a number of seconds above 0")
    return float(str(value))


def names(value: object) -> tuple[str, ...]:
    """Read names from a list, or from text with commas or spaces. Repeats are dropped."""
    if value == "":
        return ()
    items = value if isinstance(value, list) else [value]
    words = " ".join(map(text, items))
    return tuple(dict.fromkeys(words.replace(",", " ").split()))
