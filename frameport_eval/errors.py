"""What can be wrong with an input, as data, and the one exception that carries it."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal, NamedTuple

Level = Literal["error", "warning", "note"]


class Problem(NamedTuple):
    """An error stops the run. A warning fails only `lint` and `check`. A note fails nothing."""

    level: Level
    cause: str
    hint: str
    file: str = ""
    line: int = 0


class EvalError(Exception):
    """Bad usage, bad input or an engine failure: printed a problem a line, with exit code 2."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems


def error(cause: str, hint: str, file: object = "", line: int = 0) -> EvalError:
    return EvalError(Problem("error", cause, hint, str(file), line))


def has_errors(problems: Iterable[Problem]) -> bool:
    return any(problem.level == "error" for problem in problems)


def nearest(word: str, known: Iterable[str], otherwise: str) -> str:
    """The hint for a misspelt word: the nearest known one, if any is near."""
    by_lower = {name.lower(): name for name in known}
    found = get_close_matches(word.lower(), sorted(by_lower), n=1)
    return f"did you mean {by_lower[found[0]]}?" if found else otherwise


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
