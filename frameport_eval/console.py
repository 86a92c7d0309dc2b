"""The two output streams: results go to one, progress and problems to the other."""

import errno
import io
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from .errors import EvalError, Problem, error
from .files import shown, strerror

# Control codes, line separators, direction overrides, and halves of a surrogate pair.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """One line that a terminal can only display: white space becomes a space, and other controls are escaped."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text)


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def width() -> int:
    return max(40, shutil.get_terminal_size((100, 24)).columns)


def colour() -> bool:
    understood = os.environ.get("TERM", "" if "WT_SESSION" in os.environ else "dumb") != "dumb"
    return sys.stdout.isatty() and understood and not os.environ.get("NO_COLOR")


def out(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as failure:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if failure.errno not in (errno.EPIPE, errno.EINVAL):  # `| head` has seen enough; Windows says EINVAL
            raise error(f"cannot write the output ({strerror(failure)})", "check where it is sent") from None


def say(line: str) -> None:
    try:
        print(plain(line), file=sys.stderr, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def problem_lines(problems: Iterable[Problem]) -> list[str]:
    """`file:line: level: cause: hint`, each problem once, errors last so that they stay on the screen."""
    order = {"note": 0, "warning": 1, "error": 2}
    lines = []
    for problem in sorted(set(problems), key=lambda p: (order[p.level], p.file, p.line, p.cause)):
        where = (shown(problem.file) + (f":{problem.line}: " if problem.line else ": ")) if problem.file else ""
        lines.append(plain(f"{where}{problem.level}: {problem.cause}: {problem.hint}"))
    return lines


def complain(problems: Iterable[Problem]) -> None:
    for line in problem_lines(problems):
        say(line)


@contextmanager
def exit_on_error() -> Iterator[None]:
    """For the places where nothing else would catch it: a traceback is no answer to bad input."""
    try:
        yield
    except EvalError as failure:
        complain(failure.problems)
        raise SystemExit(2) from None


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Yields the function to call after each item. A terminal gets a bar, and a log a line for each quarter.

    A total of 0 shows nothing.
    """
    if total and sys.stderr.isatty():
        from rich import progress as bars
        from rich.console import Console

        columns = (title, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
        with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(title, total=total)
            yield lambda: bar.advance(task)
        return
    done = 0

    def advance() -> None:
        nonlocal done
        done += 1
        if total and 4 * done // total > 4 * (done - 1) // total:
            say(f"{title}: {done}/{total}")

    yield advance
