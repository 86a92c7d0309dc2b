"""Starting a worker, and asking it questions."""

import json
import os
import queue
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from frameport_eval.core.engine.worker.probes import ENVIRONMENT, SEALED, Reads, is_accident, probe
from frameport_eval.core.errors import EvalError, Problem, error
from frameport_eval.core.records import Failure
from frameport_eval.core.system import children, console
from frameport_eval.core.system.files import strerror
from frameport_eval.core.wording import count

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Reply = dict[str, Any]  # as `worker/serve.py` sends it

CHOOSE_PYTHON = "choose an interpreter that has FramePort's dependencies with python=PATH (--python PATH)"
LOADING = "FramePort's start-up"
WORKER = Path(__file__).with_name("worker")
# Loads that folder as a package without adding to the path, where our own libraries could shadow FramePort's.
_START = (
    "import gc; gc.set_threshold(50_000); "  # Python's default has it search for garbage many times in each import
    "import sys; sys.modules['_worker'] = package = type(sys)('_worker'); package.__path__ = [sys.argv.pop(1)]; "
    "sys.dont_write_bytecode = False; from _worker.serve import main; sys.dont_write_bytecode = True; main()"
)
_LOADING_SECONDS = 30  # the least that importing FramePort gets, however short a game's timeout is
_BATCH = 100  # items in one request, which the worker holds in memory
# How much of what a worker prints is passed on.
PRINTED_LINES = 200
PRINTED_WIDTH = 500


class Supplier(Protocol):
    """A folder whose files are put in place as the worker needs them."""

    def places(self) -> list[str]: ...

    def supply(self, kind: str, path: str) -> dict[str, list[str]]: ...


class Launch(NamedTuple):
    python: str
    checkout: Path
    home: Path  # FRAMEPORT_HOME
    memory: Path  # for bytecode and parsed YAML
    timeout: float
    export: Supplier | None = None  # for a past commit


class EngineError(EvalError):
    """The checkout's code failed. If that is `transient`, it may not fail again, so it is never cached."""

    transient = False


class AccidentError(EngineError):
    """The machine failed the checkout's code, as by running out of file handles. That says nothing of the code."""

    transient = True


class WorkerLostError(AccidentError):
    """The worker hung or died."""


class Answerer(ABC):
    """Answers questions about a checkout's code. A job is a `module.function` of the `worker` package."""

    python: str

    @abstractmethod
    def replies(self, job: str, items: Mapping[str, Any], timeout_factor: float = 1) -> Iterator[tuple[str, Reply]]:
        """Yield each item's name with its reply. An item may take `timeout_factor` timeouts."""

    def each(
        self, job: str, items: Mapping[str, Any], timeout_factor: float = 1
    ) -> Iterator[tuple[str, Any, Failure | None]]:
        """Yield each item's name with its answer or its failure."""
        for name, reply in self.replies(job, items, timeout_factor):
            yield name, reply.get("ok"), reply.get("error")

    def ask(self, job: str, items: Mapping[str, Any], timeout_factor: float = 1) -> dict[str, Any]:
        """Return every item's answer, or raise an error with one line for each place that raised."""
        answers: dict[str, Any] = {}
        failed: dict[tuple[str, int], tuple[Failure, list[str]]] = {}
        for name, answer, failure in self.each(job, items, timeout_factor):
            if failure:
                failed.setdefault((failure["file"], failure["line"]), (failure, []))[1].append(name)
            answers[name] = answer
        if failed:
            kind = AccidentError if any(failure["accident"] for failure, _ in failed.values()) else EngineError
            raised = kind(*(self.problem(failure, names) for failure, names in failed.values()))
            raised.transient |= any(failure["transient"] for failure, _ in failed.values())
            raise raised
        return answers

    def call(self, job: str, item: Any = None, name: str = LOADING, timeout_factor: float = 1) -> Any:
        """Return one item's answer. `name` is what an error calls the item."""
        return self.ask(job, {name: item}, timeout_factor)[name]

    def load_catalog(self, job: str, item: Any, version: object = None) -> Any:
        """Ask a question that has FramePort load a catalog, which the next questions are then about."""
        return self.call(job, item, timeout_factor=10)

    def problem(self, failure: Failure, names: list[str]) -> Problem:
        others = f" and {count(len(names) - 1, 'more game')}" if len(names) > 1 else ""
        cause = f"the engine failed on {names[0]}{others} ({failure['message']})"
        hint = "fix the code"
        if failure["accident"]:
            hint = "free what the machine is short of, and run again"
        elif failure["dependency"]:
            cause = f"FramePort cannot run with {self.python} ({failure['message']})"
            hint = f"run uv sync in the checkout, or {CHOOSE_PYTHON}"
        elif not failure["file"] and names == [LOADING]:
            cause = f"this FramePort cannot be evaluated with {self.python} ({failure['message']})"
            hint = f"check the setting checkout, or {CHOOSE_PYTHON}"
        in_checkout = bool(failure["file"]) and not (failure["accident"] or failure["dependency"])
        problem = Problem("error", "engine-failed", cause, hint, failure["file"], failure["line"])
        return problem._replace(in_checkout=in_checkout)


class Worker(Answerer):
    """One process that runs a checkout's code."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.python = launch.python
        self.closed = False
        self.catalog = ""  # stands for the catalog that it has loaded
        self.keeps_recipes = False  # the code may hold on to some of that catalog's recipes
        self._answered = False
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        environment = {**os.environ, **SEALED, "FRAMEPORT_HOME": str(launch.home)}
        export = launch.export.places() if launch.export else []
        if export:  # nothing may lead past code, or a git that it runs, back to the user's folder
            environment |= {"GIT_CEILING_DIRECTORIES": export[0], "PWD": str(launch.home), "OLDPWD": None}
        try:
            launch.home.mkdir(parents=True, exist_ok=True)
            self._process = children.start(
                [launch.python, "-c", _START, str(WORKER), str(launch.checkout / "src"), str(launch.memory), *export],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=launch.home,
                env={name: value for name, value in environment.items() if value is not None},
            )
        except OSError as failure:
            if is_accident(failure):
                raise
            cause = f"cannot start the engine with {launch.python}: {strerror(failure)}"
            raise error("engine-failed", cause, CHOOSE_PYTHON) from None
        threading.Thread(target=self._write_requests, daemon=True).start()
        threading.Thread(target=self._queue_replies, daemon=True).start()
        self._relay = threading.Thread(target=self._relay_stderr, daemon=True)
        self._relay.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.closed = True
        children.stop(self._process)
        self._requests.put(b"")
        self._relay.join(1)

    def replies(self, job: str, items: Mapping[str, Any], timeout_factor: float = 1) -> Iterator[tuple[str, Reply]]:
        values = list(items.values())
        for index, name in enumerate(items):
            if index % _BATCH == 0:
                self._send({"do": job, "items": values[index : index + _BATCH]})
            seconds = self.launch.timeout * timeout_factor
            reply = self._reply(name, max(seconds, _LOADING_SECONDS) if name == LOADING else seconds)
            self.keeps_recipes |= reply.get("keeps_recipes", False)
            yield name, reply

    def reads(self) -> Reads:
        """Return all that the checkout's code has looked at in this process, as it was then."""
        seen: Reads = self.call("serve.reads")
        for kind in ENVIRONMENT:
            names = seen[kind].keys() - {*SEALED, "FRAMEPORT_HOME"}
            seen[kind] = {name: probe(kind, name) for name in sorted(names)}
        return seen

    def _send(self, message: object) -> None:
        self._requests.put(json.dumps(message, default=_bytes_as_text).encode() + b"\n")

    def _write_requests(self) -> None:
        """Write from a thread, since a worker that has stopped reading would block the writer past any deadline."""
        assert self._process.stdin
        # `_reply` reports a dead worker, with the item that it died on.
        with suppress(OSError, ValueError), self._process.stdin as requests:
            while line := self._requests.get():
                requests.write(line)
                requests.flush()

    def _queue_replies(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies:
            for line in replies:
                self._lines.put(line)
        self._lines.put(b"")

    def _relay_stderr(self) -> None:
        assert self._process.stderr
        with self._process.stderr as printed:
            for _ in range(PRINTED_LINES):
                line = printed.readline(PRINTED_WIDTH)
                if not line:
                    return
                console.say(line.decode("utf-8", "replace").rstrip("\r\n"))
            if printed.read(1):
                console.say(f"the engine printed more than {PRINTED_LINES} lines; the rest is left out")
            while printed.read(2**16):
                pass

    def _reply(self, name: str, seconds: float) -> Reply:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                line = self._lines.get(timeout=0.1)  # in slices: on Windows, Ctrl-C cannot end the wait
            except queue.Empty:
                if self._process.poll() is None or not self._lines.empty():
                    continue
                line = b""
            if line.startswith(b'{"need"') and line.endswith(b"\n") and self.launch.export:
                start = time.monotonic()
                self._send(self.launch.export.supply(*json.loads(line)["need"]))
                deadline += time.monotonic() - start  # our own time is not charged to the rules
            elif line.startswith((b'{"ok"', b'{"error"')) and line.endswith(b"\n"):
                self._answered = True
                reply: Reply = json.loads(line)
                return reply
            if not line:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(1)
                self.close()
                cause = f"the engine died on {name} (exit code {self._process.returncode}, run by {self.launch.python})"
                hint = "look for a crash in the code that handles it" if self._answered else CHOOSE_PYTHON
                raise WorkerLostError(Problem("error", "engine-lost", cause, hint))
        self.close()
        cause = f"the engine gave no answer for {name} in {seconds:g} s"
        hint = "look for a rule that hangs, or raise the setting timeout"
        raise WorkerLostError(Problem("error", "engine-lost", cause, hint))


def _bytes_as_text(data: bytes) -> str:
    """Spell a file's bytes as Latin-1, which JSON can hold. The worker turns them back."""
    return data.decode("latin-1")


def in_parallel(work: Callable[[Item], Answer], items: Iterable[Item], jobs: int) -> Iterator[Answer]:
    """Run `work` on each item in threads, and yield answers as they come. An exception stops further items."""
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    with ThreadPoolExecutor(jobs) as threads:
        waiting = {threads.submit(work, item) for item in items}
        try:
            while waiting:
                done, waiting = wait(waiting, 0.1, FIRST_COMPLETED)  # in slices: on Windows, Ctrl-C cannot end a wait
                yield from (future.result() for future in done)
        finally:
            threads.shutdown(cancel_futures=True)
