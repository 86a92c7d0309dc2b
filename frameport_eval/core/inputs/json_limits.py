"""Limits on the JSON that holds analyses.

A limit on bytes is not enough: the three bytes of `[],` take 64 in memory.
"""

from collections.abc import Sequence
from pathlib import Path

from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.records import Value

# A real row has about 15 lists and objects, and 75 values.
MAX_GAMES = 250_000
MAX_CONTAINERS = 4_000_000
MAX_VALUES = 20_000_000
MAX_DEPTH = 100  # Python's own limit depends on where a value is copied or written


class TooLargeError(EvalError):
    """A file is past one of the limits."""


def require_within(path: Path, number: int, limit: int, what: str) -> None:
    """Raise if the file holds more than `limit` of `what`."""
    if number > limit:
        cause = f"it holds more than {limit:,} {what}"
        hint = "check that this is the right file, or split it"
        raise TooLargeError(Problem("error", "too-large", cause, hint, str(path)))


def require_bounded(path: Path, documents: Sequence[bytes]) -> None:
    """Raise if the documents have too many brackets or commas.

    Those inside strings count too, since nothing is parsed yet.
    """
    containers = sum(data.count(b"[") + data.count(b"{") for data in documents)
    require_within(path, containers, MAX_CONTAINERS, "lists and objects")
    values = sum(data.count(b",") for data in documents)
    require_within(path, values, MAX_VALUES, "values")


def is_too_deep(value: Value) -> bool:
    """Return whether a list or an object is nested more than `MAX_DEPTH` deep."""
    level = [value]
    for _ in range(MAX_DEPTH):
        below = []
        for container in level:
            members = container.values() if isinstance(container, dict) else container
            below += [member for member in members if isinstance(member, (dict, list))]
        if not below:
            return False
        level = below
    return True
