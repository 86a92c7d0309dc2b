"""Starting a worker, and asking it questions."""

import json
import queue
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from frameport_eval.core.errors import EvalError, Problem, error
from frameport_eval.core.records import Failure
from frameport_eval.core.system import children, console
from frameport_eval.core.system.files import strerror
from frameport_eval.core.wording import count
from frameport_eval.core.worker.shared import is_accident

from .environment import worker_environment

Reply = dict[str, Any]  # as `worker/serve.py` sends it

CHOOSE_PYTHON = (
    "choose an interpreter that has FramePort's dependencies with python=PATH (--python PATH)"
)
LOADING = "FramePort's start-up"
MEMORY = "engine"  # the folder below `_steps` for bytecode and parsed YAML
WORKER = Path(__file__).parent.with_name("worker")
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


class Launch(NamedTuple):
    """How to start a worker."""

    python: str
    checkout: Path  # the user's own
    steps: Path
    timeout: float
    jobs: int


class CannotRunError(EvalError):
    """The checkout's code, or an input that a commit brings, is broken."""

    def __init__(
        self, problems: Sequence[Problem], launch: Launch, transient: bool = False
    ) -> None:
        super().__init__(*problems)
        self.transient = transient  # another try could go better
        first = problems[0]
        # This goes into reports, so it names no path of this machine.
        self.reason = first.cause.replace(launch.python, "this interpreter")
        if first.line and Path(first.file).is_relative_to(launch.checkout):
            place = Path(first.file).relative_to(launch.checkout).as_posix()
            self.reason = f"{place}:{first.line}: {self.reason}"


class AccidentError(EvalError):
    """The machine failed the code, as by running out of file handles. That says nothing of the code."""


class WorkerLostError(AccidentError):
    """The worker hung or died."""


class Answerer(ABC):
    """Answers questions about a checkout's code. A job is a `module.function` of the `worker` package."""

    launch: Launch

    @abstractmethod
    def replies(
        self, job: str, items: Mapping[str, Any], timeout_factor: float = 1
    ) -> Iterator[tuple[str, Reply]]:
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
        for name, reply in self.replies(job, items, timeout_factor):
            if failure := reply.get("error"):
                names = failed.setdefault((failure["file"], failure["line"]), (failure, []))[1]
                if LOADING not in names:
                    names.append(reply.get("name", name))
            answers[name] = reply.get("ok")
        failures = [failure for failure, _ in failed.values()]
        problems = [self.problem(failure, names) for failure, names in failed.values()]
        if any(failure["accident"] for failure in failures):
            raise AccidentError(*problems)
        if failures:
            raise CannotRunError(problems, self.launch, any(one["transient"] for one in failures))
        return answers

    def call(
        self, job: str, item: Any = None, name: str = LOADING, timeout_factor: float = 1
    ) -> Any:
        """Return one item's answer. `name` is what an error calls the item."""
        return self.ask(job, {name: item}, timeout_factor)[name]

    def problem(self, failure: Failure, names: list[str]) -> Problem:
        others = f" and {count(len(names) - 1, 'more game')}" if len(names) > 1 else ""
        cause = f"the engine failed on {names[0]}{others} ({failure['message']})"
        hint = "fix the code"
        if failure["accident"]:
            hint = "free what the machine is short of, and run again"
        elif failure["dependency"]:
            cause = f"FramePort cannot run with {self.launch.python} ({failure['message']})"
            hint = f"run uv sync in the checkout, or {CHOOSE_PYTHON}"
        elif not failure["file"] and names == [LOADING]:
            cause = f"this FramePort cannot be evaluated with {self.launch.python} ({failure['message']})"
            hint = f"check the setting checkout, or {CHOOSE_PYTHON}"
        in_checkout = bool(failure["file"]) and not (failure["accident"] or failure["dependency"])
        file = str(self.launch.checkout / failure["file"]) if failure["file"] else ""
        problem = Problem("error", "engine-failed", cause, hint, file, failure["line"])
        return problem._replace(in_checkout=in_checkout)


class Worker(Answerer):
    """One process that runs a checkout's code."""

    def __init__(self, launch: Launch, home: Path, whole_environment: bool = False) -> None:
        self.launch = launch
        self.root: Path | None = None  # the checkout that it runs; it is set once
        self.closed = False
        self.catalogs: list[str] = []  # the keys of those that it has loaded, in order
        self.reads_other_recipes = False  # the code has asked for more than a game's own
        self._answered = False
        self._unawaited = 0  # replies to pass over
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        try:
            home.mkdir(parents=True, exist_ok=True)
            self._process = children.start(
                [
                    launch.python,
                    "-c",
                    _START,
                    str(WORKER),
                    str(launch.steps / MEMORY),
                    str(launch.checkout),
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=home,
                env=worker_environment(home, launch.steps, whole_environment),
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

    @property
    def may_hold_other_recipes(self) -> bool:
        """Whether its answers may rest on a catalog that it had before the present one."""
        return self.reads_other_recipes and len(self.catalogs) > 1

    def close(self) -> None:
        self.closed = True
        children.stop(self._process)
        self._requests.put(b"")
        self._relay.join(1)

    def replies(
        self, job: str, items: Mapping[str, Any], timeout_factor: float = 1
    ) -> Iterator[tuple[str, Reply]]:
        values = list(items.values())
        for index, name in enumerate(items):
            if index % _BATCH == 0:
                root = str(self.root or "")
                self._send({"do": job, "items": values[index : index + _BATCH], "root": root})
            seconds = self.launch.timeout * timeout_factor
            reply = self._reply(
                name, max(seconds, _LOADING_SECONDS) if name == LOADING else seconds
            )
            self.reads_other_recipes |= reply.get("other_recipes", False)
            yield name, reply

    def send_unawaited(self, job: str) -> None:
        """Have the worker do a job meanwhile, whatever comes of it."""
        self._unawaited += 1
        self._send({"do": job, "items": [None], "root": str(self.root)})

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
                console.say(
                    f"the engine printed more than {PRINTED_LINES} lines; the rest is left out"
                )
            while printed.read(2**16):
                pass

    def _reply(self, name: str, seconds: float) -> Reply:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                line = self._lines.get(
                    timeout=0.1
                )  # in slices: on Windows, Ctrl-C cannot end the wait
            except queue.Empty:
                if self._process.poll() is None or not self._lines.empty():
                    continue
                line = b""
            if line.startswith((b'{"ok"', b'{"error"')) and line.endswith(b"\n"):
                self._answered = True
                if self._unawaited:
                    self._unawaited -= 1
                    continue
                reply: Reply = json.loads(line)
                return reply
            if not line:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(1)
                self.close()
                cause = f"the engine died on {name} (exit code {self._process.returncode}, run by {self.launch.python})"
                hint = (
                    "look for a crash in the code that handles it"
                    if self._answered
                    else CHOOSE_PYTHON
                )
                raise WorkerLostError(Problem("error", "engine-lost", cause, hint))
        self.close()
        cause = f"the engine gave no answer for {name} in {seconds:g} s"
        hint = "look for a rule that hangs, or raise the setting timeout"
        raise WorkerLostError(Problem("error", "engine-lost", cause, hint))


def _bytes_as_text(data: bytes) -> str:
    """Spell a file's bytes as Latin-1, which JSON can hold. The worker turns them back."""
    return data.decode("latin-1")
