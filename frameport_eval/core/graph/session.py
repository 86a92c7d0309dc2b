"""One run of the graph: its settings, its workers, and what its tasks have found."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from doit.task import Task

from frameport_eval.core.engine.client import Launch, Worker
from frameport_eval.core.engine.reads import Observer
from frameport_eval.core.errors import EvalError, Problem, with_consequences
from frameport_eval.core.graph.freshness.lock import SCRATCH, lock
from frameport_eval.core.graph.freshness.run import Run
from frameport_eval.core.inputs import catalog, source
from frameport_eval.core.output.printing import Result, request
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.system.console import Screen
from frameport_eval.core.system.files import keep_newest

from .exports import Exported

REMEMBERED = 10_000  # compiled modules, and parsed recipes
_READ_ONLY = {"check", "diff", "lint"}  # hooks run these, and a hook must leave the work tree as it is


class Fact(NamedTuple):
    """An input that is not a file's content, such as the git history."""

    name: str  # fits "... changed"
    value: Callable[["Session"], Any]
    probes: Callable[[Settings], Iterable[tuple[str, str]]] = lambda settings: ()  # where `watch` can see it change


class Session:
    """What one run's tasks share. `Session.current` is the run under way."""

    current: ClassVar["Session"]  # doit calls the `task_*` functions with no arguments

    def __init__(self, settings: Settings, screen: Screen | None = None) -> None:
        """Only a run for `watch` is given a `screen`, since another process shows its result."""
        self.settings = settings
        self.screen = screen
        self.watched = screen is not None
        self.read_only = bool(request.commands) and _READ_ONLY.issuperset(request.commands)
        self.tasks: list[Task] = []  # as doit loads them
        self.run = Run(settings.steps)
        self.observer = Observer(self.run.files.digest)
        self.workers: dict[str, Worker] = {}
        self.commits: dict[str, Exported] = {}  # those that tasks have looked into
        self.loaded: dict[str, Any] = {}  # artifacts, shared between tasks, which must not change them
        self.ran: list[str] = []
        self.results: dict[str, Result] = {}
        self.failures: list[Problem] = []
        self.changed_input = ""  # the name of one that changed during the run
        self.when_done: Callable[[], None] = lambda: None
        self._facts: dict[Fact, Any] = {}
        Session.current = self

    @cached_property
    def tool(self) -> str:
        return source.tool_digest()

    @cached_property
    def source_files(self) -> list[str]:
        """List the files of the checkout's `src`. The built-in example's are known only by what the engine reads."""
        found = [] if self.settings.built_in else list(source.walk(self.settings.checkout / "src"))
        if self.watched:
            for folder, _ in found:
                self.observer.see("visible", folder)
        return [path for _, paths in found for path in paths]

    @cached_property
    def recipe_files(self) -> list[str]:
        """List the paths of the catalog's recipes."""
        if self.watched:
            self.observer.see("visible", str(self.settings.catalog))
        return catalog.recipe_paths(self.settings.catalog)

    def fact(self, fact: Fact) -> Any:
        """Return a fact's value. Each is found out once in a run, even if that fails."""
        if fact not in self._facts:
            if self.watched:
                for kind, subject in fact.probes(self.settings):
                    self.observer.see(kind, subject)
            try:
                self._facts[fact] = fact.value(self)
            except EvalError as failure:
                self._facts[fact] = failure
        if isinstance(self._facts[fact], EvalError):
            raise self._facts[fact]
        return self._facts[fact]

    def problems(self) -> list[Problem]:
        """Return what the current tasks found in the inputs, whether they ran now or earlier."""
        stored = (problem for values in self.run.done.values() for problem in values.get("problems", ()))
        return with_consequences([Problem(*problem) for problem in stored])

    def scratch(self, name: str) -> Path:
        """Return a place in the cache that lasts for this run."""
        lock(self.settings.steps)
        return self.settings.steps / SCRATCH / name

    def launch(self, checkout: Path, home: Path) -> Launch:
        return Launch(self.settings.python, checkout, home, self.settings.steps / "engine", self.settings.timeout)

    def worker(self, name: str) -> Worker:
        """Return a worker on the work tree's code. One process of each name serves the whole run."""
        if name not in self.workers or self.workers[name].closed:
            source.require_checkout(self.settings.checkout, self.settings.python)
            self.workers[name] = Worker(self.launch(self.settings.checkout, self.scratch(f"home-{name}")))
        return self.workers[name]

    def close_workers(self) -> None:
        """End every worker, and remove every export."""
        if self.workers or self.commits:
            for folder in ("bytecode", "yaml"):
                keep_newest(self.settings.steps / "engine" / folder, REMEMBERED)
        while self.workers:
            self.workers.popitem()[1].close()
        while self.commits:
            self.commits.popitem()[1].close()
