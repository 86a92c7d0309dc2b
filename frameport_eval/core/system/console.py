"""The two output streams: results go to one, progress and problems to the other."""

import errno
import io
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TextIO

from frameport_eval.core.errors import error

from .files import strerror

# Control codes, line separators, direction overrides, and halves of a surrogate pair.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub Actions obeys `::name` after any white space at the start of a line, and the older
# `##[name]` anywhere.
_WORKFLOW_COMMAND = re.compile(r"(?m)^[^!-~\n]*+(?=::)|##(?=\[)")

quiet = False  # the setting: no progress, and no notes


def without_workflow_commands(text: str) -> str:
    """Put a backslash in whatever GitHub would take for a command.

    `::stop-commands::` would not do: GitHub reads the two streams in no fixed order.
    """
    return _WORKFLOW_COMMAND.sub(r"\g<0>\\", text)


def plain(text: str) -> str:
    """Return the text as one line that is safe to print."""
    return _UNPRINTABLE.sub(_printable, text)


def _printable(match: re.Match[str]) -> str:
    """Return a space for white space, and an escape such as `\\x1b` for any other character."""
    character = match[0]
    if character.isspace():
        return " "
    return ascii(character)[1:-1]


def prepare() -> None:
    """Make both streams UTF-8, with line ends as written.

    A stream that was closed, as by `>&-`, discards its text.
    """
    _fill_closed_descriptors()
    if not sys.stdout:
        sys.stdout = os.fdopen(1, "w")
    if not sys.stderr:
        sys.stderr = os.fdopen(2, "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def _fill_closed_descriptors() -> None:
    """Open the null device as each closed standard descriptor, or the next file would become it."""
    descriptor = os.open(os.devnull, os.O_RDWR)
    while descriptor <= 2:
        os.set_inheritable(descriptor, True)
        descriptor = os.open(os.devnull, os.O_RDWR)
    os.close(descriptor)


class Screen(NamedTuple):
    """What standard output can show."""

    width: int
    colour: bool
    redraws: bool  # it is a terminal that understands escape codes


def screen() -> Screen:
    """Find out what standard output can show."""
    default_term = "" if "WT_SESSION" in os.environ else "dumb"  # Windows Terminal sets no TERM
    understands_codes = os.environ.get("TERM", default_term) != "dumb"
    redraws = sys.stdout.isatty() and understands_codes
    colour = redraws and not os.getenv("NO_COLOR")
    columns = shutil.get_terminal_size((100, 24)).columns
    return Screen(width=max(40, columns), colour=colour, redraws=redraws)


def out(text: str) -> bool:
    """Write to standard output. Return False if its reader has left, as `| head` does."""
    failure = _write(sys.stdout, text)
    if failure and failure.errno not in (errno.EPIPE, errno.EINVAL):  # Windows says EINVAL
        cause = f"cannot write the output ({strerror(failure)})"
        raise error("cannot-write", cause, "check where it is sent")
    return not failure


def say(line: str) -> None:
    """Write a line to standard error. If that fails, there is nowhere left to say so."""
    _write(sys.stderr, without_workflow_commands(plain(line)) + "\n")


def status(line: str) -> None:
    """Say how the run is going, unless it is to be quiet."""
    if not quiet:
        say(line)


def _write(stream: TextIO, text: str) -> OSError | None:
    """Write and flush. If that fails, return the error and discard the stream's later text."""
    try:
        stream.write(text)
        stream.flush()
    except OSError as failure:
        # Otherwise Python would fail again at exit, with code 120.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return failure
    return None


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Show progress, and yield the function to call after each item.

    A terminal gets a bar, and a log gets a line for each quarter. A total of 0 shows nothing.
    """
    if total and not quiet and sys.stderr.isatty():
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
        if not total:
            return
        quarters_before = 4 * (done - 1) // total
        if 4 * done // total > quarters_before:
            status(f"{title}: {done}/{total}")

    yield advance
