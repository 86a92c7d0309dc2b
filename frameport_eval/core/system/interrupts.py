"""Handling Ctrl-C.

The handler never raises, since an exception inside a C extension's import can crash Python.
"""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_cleanups: list[Callable[[], object]] = []


def install() -> None:
    """From now on, Ctrl-C runs the cleanups in order, prints "interrupted" and exits 130."""
    signal.signal(signal.SIGINT, _interrupted)


def register(cleanup: Callable[[], object]) -> None:
    """Have `cleanup` run on Ctrl-C, for the rest of the process."""
    _cleanups.append(cleanup)


@contextmanager
def cleaning_up(cleanup: Callable[[], object]) -> Iterator[None]:
    """Run `cleanup` at the end of the block, or on Ctrl-C."""
    register(cleanup)
    try:
        yield
    finally:
        cleanup()
        _cleanups.remove(cleanup)


@contextmanager
def postponed() -> Iterator[None]:
    """Let a short piece of work finish before Ctrl-C takes effect."""
    pressed: list[int] = []
    previous_handler = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)


def _interrupted(*_: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second one must not cut the cleanups short
    for cleanup in _cleanups:
        with suppress(Exception):
            cleanup()
    with suppress(OSError):
        os.write(2, b"interrupted\n")
    os._exit(130)
