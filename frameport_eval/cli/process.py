"""What every way in does alike: set the process up, and end it on bad input or Ctrl-C."""

import argparse
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from .. import console
from ..errors import error

CACHE = ".eval-results"  # FramePort's git ignores it


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise error(message, f"see {self.prog} --help")


@contextmanager
def starting() -> Iterator[None]:
    signal.signal(signal.SIGINT, _interrupted)
    console.use_utf8()
    with console.exit_on_error():
        yield


def _interrupted(*_: object) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second one must not cut the tidying short
    console.say("interrupted")
    raise SystemExit(130)
