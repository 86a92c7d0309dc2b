"""Starting a worker, and asking it questions."""

import json
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from frameport_eval.core.errors import EvalError, Problem, error
from frameport_eval.core.records import Failure
from frameport_eval.core.system.files import strerror
from frameport_eval.core.wording import count
from frameport_eval.core.worker.shared import is_accident, sendable_text

from .catalog import RecipeSet
from .environment import worker_environment
from .process import Process

Reply = dict[str, Any]  # as `worker/serve.py` sends it
Replies = dict[str, Reply]  # by the items' names

CHOOSE_PYTHON = (
    "choose an interpreter that has FramePort's dependencies with python=PATH (--python PATH)"
)
# What an error calls an item that is about no game, such as importing FramePort.
LOADING = "FramePort's start-up"
WORKER_CACHE = "engine"  # the folder below `_steps` for bytecode and parsed YAML
WORKER_FOLDER = Path(__file__).parent.with_name("worker")
# This loads that folder as a package without adding to the path, where our own libraries could
# shadow FramePort's. With Python's default threshold, each import would search for garbage often.
_START_PROGRAM = (
    "import gc; gc.set_threshold(50_000); "
    "import sys; sys.modules['_worker'] = package = type(sys)('_worker'); "
    "package.__path__ = [sys.argv.pop(1)]; "
    "sys.dont_write_bytecode = False; from _worker.serve import main; "
    "sys.dont_write_bytecode = True; main()"
)
_LOADING_SECONDS = 30  # the least that importing FramePort gets, however short a game's timeout is
_ITEMS_PER_REQUEST = 100  # the worker holds a whole request in memory


class Launch(NamedTuple):
    """How to start a worker."""

    python: str
    checkout: Path  # the user's own
    steps: Path  # the cache's `_steps` folder
    timeout: float  # seconds for one item
    jobs: int  # no second worker starts once this many workers are running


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
    """The machine is at fault and not the code, as when it runs out of file handles."""


class WorkerLostError(AccidentError):
    """The worker hung or died."""


class _FailuresAtLine(NamedTuple):
    """The items that have failed at the same line of the checkout's code."""

    first_failure: Failure
    item_names: list[str]


class Answerer(ABC):
    """Answers questions about a checkout's code.

    A job is a `module.function` of the `worker` package, and each item is one argument for it.
    Items are given by name, which is usually a game's package. An item's reply holds the job's
    answer under "ok", or its `Failure` under "error".
    """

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
        """Return every item's answer, by name. If any fail, raise one error for all of those."""
        answers: dict[str, Any] = {}
        failures: list[tuple[str, Failure]] = []
        for name, reply in self.replies(job, items, timeout_factor):
            answers[name] = reply.get("ok")
            if "error" in reply:
                # After a failed start-up, `Attempt.ask` has put the name `LOADING` in each reply.
                blamed_name = reply.get("name", name)
                failures.append((blamed_name, reply["error"]))
        if failures:
            raise self._error_for(failures)
        return answers

    def call(
        self, job: str, item: Any = None, name: str = LOADING, timeout_factor: float = 1
    ) -> Any:
        """Return one item's answer. `name` is what an error calls the item."""
        return self.ask(job, {name: item}, timeout_factor)[name]

    def problem(self, failure: Failure, names: list[str]) -> Problem:
        """Turn a failure into a problem for the user. `names` are the items that failed so."""
        message = failure["message"]
        others = f" and {count(len(names) - 1, 'more game')}" if len(names) > 1 else ""
        cause = f"the engine failed on {names[0]}{others} ({message})"
        hint = "fix the code"
        in_checkout = False
        if failure["accident"]:
            hint = "free what the machine is short of, and run again"
        elif failure["dependency"]:
            cause = f"FramePort cannot run with {self.launch.python} ({message})"
            hint = f"run uv sync in the checkout, or {CHOOSE_PYTHON}"
        elif failure["file"]:
            in_checkout = True
        elif names == [LOADING]:
            cause = f"this FramePort cannot be evaluated with {self.launch.python} ({message})"
            hint = f"check the setting checkout, or {CHOOSE_PYTHON}"
        file = str(self.launch.checkout / failure["file"]) if failure["file"] else ""
        line = failure["line"]
        return Problem("error", "engine-failed", cause, hint, file, line, in_checkout=in_checkout)

    def _error_for(self, failures: list[tuple[str, Failure]]) -> EvalError:
        """Return the error for these items' failures, with one problem for each line of code."""
        groups = _grouped_by_line(failures)
        problems = [self.problem(group.first_failure, group.item_names) for group in groups]
        if any(failure["accident"] for _, failure in failures):
            return AccidentError(*problems)
        transient = any(failure["transient"] for _, failure in failures)
        return CannotRunError(problems, self.launch, transient)


def _grouped_by_line(failures: list[tuple[str, Failure]]) -> list[_FailuresAtLine]:
    """Group the failed items by the file and line at which they raised."""
    groups: dict[tuple[str, int], _FailuresAtLine] = {}
    for name, failure in failures:
        place = (failure["file"], failure["line"])
        group = groups.setdefault(place, _FailuresAtLine(failure, []))
        if LOADING not in group.item_names:  # a failed start-up is in every reply, but counts once
            group.item_names.append(name)
    return list(groups.values())


class Worker(Answerer):
    """One process that runs a checkout's code."""

    def __init__(self, launch: Launch, home: Path, whole_environment: bool = False) -> None:
        """Start the process, with `home` as its scratch folder. Set `root` before asking it."""
        self.launch = launch
        self.root: Path | None = None  # the checkout that it runs; it is set once
        self.closed = False
        self.reads_other_recipes = False  # asked about one game, the code has read another's recipe
        self._catalog_keys: list[str] = []  # of each catalog that `load` has been given, in order
        self._has_answered = False
        self._replies_to_drop = 0  # those that `send_unawaited` has asked for
        arguments = (WORKER_FOLDER, launch.steps / WORKER_CACHE, launch.checkout)
        command = [launch.python, "-c", _START_PROGRAM, *map(str, arguments)]
        try:
            home.mkdir(parents=True, exist_ok=True)
            env = worker_environment(home, launch.steps, whole_environment)
            self._process = Process(command, home, env)
        except OSError as failure:
            if is_accident(failure):
                raise
            cause = f"cannot start the engine with {launch.python}: {strerror(failure)}"
            raise error("engine-failed", cause, CHOOSE_PYTHON) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def has_loaded(self) -> bool:
        """Whether `load` has been called."""
        return bool(self._catalog_keys)

    @property
    def may_hold_stale_recipes(self) -> bool:
        """Whether the code may still remember recipes of a catalog that has been replaced since."""
        has_changed_catalog = len(self._catalog_keys) > 1
        return self.reads_other_recipes and has_changed_catalog

    def has_catalog(self, recipes: RecipeSet | None) -> bool:
        """Whether the last call of `load` was with these recipes."""
        return self.has_loaded and self._catalog_keys[-1] == _catalog_key(recipes)

    def load(self, recipes: RecipeSet | None) -> Reply | None:
        """Make these recipes the catalog, and import the engine. Return the reply if that fails.

        With None for `recipes`, the catalog is switched off.
        """
        if self.has_catalog(recipes):
            return None
        self._catalog_keys.append(_catalog_key(recipes))
        catalog = {"files": recipes.files, "downloads": recipes.downloads} if recipes else None
        for job, item in (("catalog.use", catalog), ("checkout.load", None)):
            reply = dict(self.replies(job, {LOADING: item}, timeout_factor=10))[LOADING]
            if "error" in reply:
                return reply
        return None

    def close(self) -> None:
        self.closed = True
        self._process.close()

    def replies(
        self, job: str, items: Mapping[str, Any], timeout_factor: float = 1
    ) -> Iterator[tuple[str, Reply]]:
        values = list(items.values())
        for index, name in enumerate(items):
            if index % _ITEMS_PER_REQUEST == 0:
                self._send(job, values[index : index + _ITEMS_PER_REQUEST])
            seconds = self.launch.timeout * timeout_factor
            if name == LOADING:
                seconds = max(seconds, _LOADING_SECONDS)
            reply = self._await_reply(name, seconds)
            if reply.get("other_recipes"):
                self.reads_other_recipes = True
            yield name, reply

    def send_unawaited(self, job: str) -> None:
        """Have the worker do a job in the background. Its reply is dropped."""
        self._replies_to_drop += 1
        self._send(job, [None])

    def _send(self, job: str, items: list[Any]) -> None:
        request = {"do": job, "items": items, "root": str(self.root or "")}
        self._process.send(json.dumps(request, default=sendable_text).encode() + b"\n")

    def _await_reply(self, name: str, seconds: float) -> Reply:
        """Return the reply for this item. If none comes, close the worker and raise."""
        try:
            return self._next_reply(deadline=time.monotonic() + seconds)
        except TimeoutError:
            self.close()
            cause = f"the engine gave no answer for {name} in {seconds:g} s"
            hint = "look for a rule that hangs, or raise the setting timeout"
        except EOFError:
            self._process.wait_briefly()
            self.close()
            code = self._process.child.returncode
            cause = f"the engine died on {name} (exit code {code}, run by {self.launch.python})"
            hint = "look for a crash in the code that handles it"
            if not self._has_answered:
                hint = CHOOSE_PYTHON
        raise WorkerLostError(Problem("error", "engine-lost", cause, hint))

    def _next_reply(self, deadline: float) -> Reply:
        """Return the next reply that is awaited, or raise as `Process.receive` does."""
        while True:
            line = self._process.receive(deadline)
            if not _is_reply(line):
                continue
            self._has_answered = True
            if self._replies_to_drop:
                self._replies_to_drop -= 1
                continue
            reply: Reply = json.loads(line, object_pairs_hook=_with_shared_keys)
            return reply


def _catalog_key(recipes: RecipeSet | None) -> str:
    return recipes.whole_key if recipes else ""


def _is_reply(line: bytes) -> bool:
    """Whether this is a whole reply. An interpreter may print other lines as it starts."""
    return line.startswith((b'{"ok"', b'{"error"')) and line.endswith(b"\n")


def _with_shared_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Make a dict whose keys are interned. Each game's answer would otherwise have its own copy."""
    return {sys.intern(key): value for key, value in pairs}
