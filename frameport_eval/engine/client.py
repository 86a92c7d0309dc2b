"""Starts a worker, sends it requests, and turns its silence or death into an error that names the game."""

import json
import os
import queue
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self, TypedDict

from ..errors import EvalError, Problem, error
from ..files import strerror

CHOOSE_PYTHON = "choose an interpreter that has FramePort's dependencies with python=PATH (--python PATH)"
WORKER = Path(__file__).with_name("worker")
# Loads that folder as a package without adding to the path, where our own libraries could shadow FramePort's.
_START = (
    "import sys; sys.modules['_worker'] = package = type(sys)('_worker'); package.__path__ = [sys.argv.pop(1)]; "
    "from _worker.serve import main; main()"
)
_LOADING_SECONDS = 30  # the least that importing FramePort gets, however short a game's timeout is


class Launch(NamedTuple):
    python: str
    src: Path
    home: Path
    timeout: float
    bytecode: Path | None = None


class Failure(TypedDict):
    """An exception in the checkout's code."""

    message: str
    file: str
    line: int
    dependency: bool  # the interpreter lacks a package
    transient: bool  # another try could go better


class WorkerLostError(EvalError):
    """The worker hung or died. Unlike an exception in a rule, that need not happen again."""


class Worker:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self._answered = False
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        environment = os.environ | {
            "FRAMEPORT_HOME": str(launch.home),
            "FRAMEPORT_NO_CATALOG_UPDATE": "1",
            "FRAMEPORT_WINDOWS_DATA": "",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONHASHSEED": "0",  # a rule that walks a set answers the same on every run
            "PYTHONIOENCODING": "utf-8",
            "PYTHONSAFEPATH": "1",
        }
        environment.pop("FRAMEPORT_CATALOG_URL", None)  # it fetches recipes even when updates are off
        command = [launch.python, "-c", _START, str(WORKER), str(launch.src), str(launch.bytecode or "")]
        try:
            launch.home.mkdir(parents=True, exist_ok=True)
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=launch.home,
                env=environment,
                start_new_session=True,  # keeps Ctrl-C from a worker that is still starting; Windows ignores it
            )
        except OSError as failure:
            raise error(f"cannot start the engine with {launch.python}: {strerror(failure)}", CHOOSE_PYTHON) from None
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError, ValueError):
            assert self._process.stdin
            self._process.stdin.close()

    def each(
        self, job: str, items: Mapping[str, Any], patience: float = 1
    ) -> Iterator[tuple[str, Any, Failure | None]]:
        """Yields each item's name with its answer or its failure. An item may take `patience` timeouts."""
        with suppress(OSError, ValueError):  # a dead worker is reported below, with the item that it died on
            assert self._process.stdin
            self._process.stdin.write(json.dumps({"do": job, "items": list(items.values())}).encode() + b"\n")
            self._process.stdin.flush()
        for name in items:
            reply = self._reply(name, self.launch.timeout * patience)
            yield name, reply.get("ok"), reply.get("error")

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies:
            for line in replies:
                self._lines.put(line)
        self._lines.put(b"")

    def _reply(self, name: str, seconds: float) -> dict[str, Any]:
        seconds = seconds if self._answered else max(seconds, _LOADING_SECONDS)
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                line = self._lines.get(timeout=0.1)  # in slices: on Windows, Ctrl-C cannot end the wait
            except queue.Empty:
                if self._process.poll() is None or not self._lines.empty():
                    continue
                line = b""
            if line.startswith((b'{"ok"', b'{"error"')) and line.endswith(b"\n"):
                self._answered = True
                reply: dict[str, Any] = json.loads(line)
                return reply
            if not line:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(1)
                self.close()
                cause = f"the engine died on {name} (exit code {self._process.returncode}, run by {self.launch.python})"
                hint = "look for a crash in the code that handles it" if self._answered else CHOOSE_PYTHON
                raise WorkerLostError(Problem("error", cause, hint))
        self.close()
        cause = f"the engine gave no answer for {name} in {seconds:g} s"
        raise WorkerLostError(Problem("error", cause, "look for a rule that hangs, or raise the setting timeout"))
