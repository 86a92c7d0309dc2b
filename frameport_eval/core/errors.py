"""What can be wrong with an input, as data, and the one exception that carries it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

Level = Literal["error", "warning", "note"]


class Problem(NamedTuple):
    """Something that is wrong, and what to do about it.

    An error stops the run. A warning fails only `lint` and `check`. A note fails nothing.
    """

    level: Level
    code: str  # its kind, which stays the same when the wording changes; docs/json.md lists them
    cause: str
    hint: str
    file: str = ""
    line: int = 0
    consequence: str = ""  # what FramePort does with the fault; it is shown after the cause
    in_checkout: bool = False  # the checkout is at fault, and not the machine or the settings

    def with_consequence(self) -> "Problem":
        """Return the problem with its consequence written into its cause."""
        if not self.consequence:
            return self
        return self._replace(cause=f"{self.cause}; {self.consequence}", consequence="")


class EvalError(Exception):
    """Bad usage, bad input or an engine failure: printed a problem a line, with exit code 2."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems


class InputChangedError(Exception):
    """An input changed while the run was using it, so the run starts over."""


class OutOfMemoryError(MemoryError):
    """Memory ran out while a file was read.

    It is not an `EvalError`, since those may be cached, and the next run may have more memory.
    """

    def __init__(self, file: object) -> None:
        super().__init__(file)
        self.file = str(file)


@contextmanager
def reading(file: object) -> Iterator[None]:
    """Turn a `MemoryError` in the block into an `OutOfMemoryError` that names this file."""
    try:
        yield
    except MemoryError:
        raise OutOfMemoryError(file) from None


def out_of_memory(file: object = "") -> EvalError:
    """Return the error for running out of memory, over this file if one is given."""
    if file:
        cause = "there is not enough memory to read this"
    else:
        cause = "there is not enough memory for this run"
    return error("no-memory", cause, "free some memory, or use a smaller input", file)


def error(code: str, cause: str, hint: str, file: object = "", line: int = 0) -> EvalError:
    """Return an exception that carries one problem of the level `error`."""
    return EvalError(Problem("error", code, cause, hint, str(file), line))


def has_errors(problems: Iterable[Problem]) -> bool:
    return any(problem.level == "error" for problem in problems)


def with_consequences(problems: Sequence[Problem]) -> list[Problem]:
    """Return the problems with their consequences written into their causes.

    A problem that is there both with and without a consequence keeps only the longer form.
    """
    short_forms = {problem._replace(consequence="") for problem in problems if problem.consequence}
    return [problem.with_consequence() for problem in problems if problem not in short_forms]
