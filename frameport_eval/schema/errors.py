"""What can be wrong with an input, as data, and the one exception that carries it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import inf
from typing import Literal, NamedTuple

from .records import Value

Level = Literal["error", "warning", "note"]


class Problem(NamedTuple):
    """An error stops the run. A warning fails only `lint` and `check`. A note fails nothing."""

    level: Level
    code: str  # its kind, which stays the same when the wording changes; docs/json.md lists them
    cause: str
    hint: str
    file: str = ""
    line: int = 0
    consequence: str = ""  # what FramePort does with the fault; it is shown after the cause

    def with_consequence(self) -> "Problem":
        """Return the problem with its consequence written into its cause."""
        return self._replace(cause=f"{self.cause}; {self.consequence}", consequence="") if self.consequence else self


class EvalError(Exception):
    """Bad usage, bad input or an engine failure: printed a problem a line, with exit code 2."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems


class OutOfMemoryError(MemoryError):
    """Memory ran out over a file. It is no `EvalError`, which may be cached: the next run may have more memory."""

    def __init__(self, file: object) -> None:
        super().__init__(file)
        self.file = str(file)


@contextmanager
def reading(file: object) -> Iterator[None]:
    """Name this file if memory runs out."""
    try:
        yield
    except MemoryError:
        raise OutOfMemoryError(file) from None


def out_of_memory(file: object = "") -> EvalError:
    cause = "there is not enough memory to read this" if file else "there is not enough memory for this run"
    return error("no-memory", cause, "free some memory, or use a smaller input", file)


def error(code: str, cause: str, hint: str, file: object = "", line: int = 0) -> EvalError:
    return EvalError(Problem("error", code, cause, hint, str(file), line))


def has_errors(problems: Iterable[Problem]) -> bool:
    return any(problem.level == "error" for problem in problems)


def nearest(word: str, known: Iterable[str], otherwise: str) -> str:
    """The hint for an unknown word: the known one that it is a likely typo of, if there is one."""
    name = nearest_name(word, known)
    return f"did you mean {name}?" if name else otherwise


def nearest_name(word: str, known: Iterable[str]) -> str | None:
    slips, name = min(((_typo_distance(word, name), name) for name in known), default=(inf, ""))
    return name if slips <= 1 + len(word.rpartition(".")[2]) // 7 else None


def _typo_distance(typed: str, name: str) -> float:
    """How many letters are wrong. A wrong or missing prefix, such as `frame.`, counts as one."""
    from difflib import SequenceMatcher

    prefix, _, one = typed.lower().replace("-", "_").rpartition(".")
    other_prefix, _, other = name.lower().replace("-", "_").rpartition(".")
    if abs(len(one) - len(other)) > len(other):
        return inf
    matched = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    if not matched:
        return inf
    prefix_slips = 0 if prefix == other_prefix else 1
    return max(len(one), len(other)) - matched + prefix_slips


def count(number: int, noun: str, plural: str = "") -> str:
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def format_value(value: Value) -> str:
    """A value as text. Equal values read alike: 72.0 as 72."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)
