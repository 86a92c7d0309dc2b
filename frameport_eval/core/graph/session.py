"""One run of the graph: its settings, its workers, and what its tasks have found."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, Generic, TypeVar, cast

from frameport_eval.core.engine.client import Launch
from frameport_eval.core.engine.shipped import Manifest, read_manifest
from frameport_eval.core.engine.workers import Workers
from frameport_eval.core.errors import EvalError, Problem, with_consequences
from frameport_eval.core.git.checkouts import Checkouts
from frameport_eval.core.graph.freshness.lock import SCRATCH
from frameport_eval.core.graph.freshness.run import Run
from frameport_eval.core.inputs import catalog, source
from frameport_eval.core.output.printing import Result
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.system.store import Store

_session_numbers = count()
_BUILDING_COMMANDS = {"check", "diff", "lint", "accept"}  # these build every game
# Hooks run these, and a hook must leave the work tree as it is.
_READ_ONLY_COMMANDS = {"check", "diff", "lint"}

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class ComputedInput(Generic[T]):
    """An input that is not a file's content, such as the git history. Every run computes it."""

    name: str  # as in the message "NAME changed"
    compute: Callable[["Session"], T]
    # The paths at which `watch` can see it change. A folder's ends in a separator.
    watched_paths: Callable[["Session"], Iterable[str]] = lambda session: ()
    is_by_file: bool = False  # its value maps paths to digests, so a change can be named


# Every task has this input.
TOOL = ComputedInput("frameport-eval or its libraries", lambda session: source.tool_digest())


class Session:
    """What the tasks of one run share."""

    def __init__(self, settings: Settings, commands: Sequence[str], watched: bool = False) -> None:
        """`commands` are those that the run is for. A `watched` run notes all that it looks at."""
        self.settings = settings
        self.commands = commands
        self.watched = watched
        self.read_only = bool(commands) and _READ_ONLY_COMMANDS.issuperset(commands)
        self.run = Run(settings.steps)
        launch = Launch(
            settings.python, settings.checkout, settings.steps, settings.timeout, settings.jobs
        )
        homes = settings.steps / SCRATCH / f"homes-{next(_session_numbers)}"
        self.workers = Workers(launch, homes, self._expected_builds)
        self.checkouts = Checkouts(settings.steps / "checkouts")
        self.store = Store(settings.steps / "store" / "answers.sqlite")
        # Analysing takes minutes, so no number of other answers may push these out.
        self.apk_store = Store(settings.steps / "apks" / "analyses.sqlite")
        self.loaded: dict[str, Any] = {}  # the values of artifacts, by name
        self.task_names: list[str] = []  # in the order of the list of tasks
        self.ran: set[str] = set()  # the stages that were stale
        self.results: dict[str, Result] = {}  # of the commands
        self.failures: list[Problem] = []  # those that stopped a task
        self.changed_input = ""  # the name of an input that changed during the run, if any did
        # Called when doit has run its last task. Under dodo.py, it prints the outcome.
        self.when_done: Callable[[], None] = lambda: None
        self._computed: dict[ComputedInput[Any], Any] = {}

    @cached_property
    def source_files(self) -> list[str]:
        """List the files of the checkout's `src`.

        The built-in example has none here: its files are known only by what the engine reads.
        """
        if self.settings.built_in:
            return []
        files = []
        for folder, paths in source.walk(self.settings.checkout / "src"):
            if self.watched:
                self.run.files.watch(os.path.join(folder, ""))
            files += paths
        return files

    @cached_property
    def recipe_files(self) -> list[str]:
        """List the paths of the catalog's recipes."""
        if self.watched:
            self.run.files.watch(os.path.join(self.settings.catalog, ""))
        return catalog.recipe_paths(self.settings.catalog)

    @cached_property
    def manifest(self) -> Manifest:
        """Return the work tree's shipped files."""
        return read_manifest(self.settings.checkout, lambda: self.store)

    def _expected_builds(self) -> int:
        """Estimate how many games the run will build."""
        return 0 if _BUILDING_COMMANDS.isdisjoint(self.commands) else len(self.recipe_files)

    def computed(self, wanted: ComputedInput[T]) -> T:
        """Return an input's value. Each is computed once in a run, even if that fails."""
        if wanted not in self._computed:
            if self.watched:
                for path in wanted.watched_paths(self):
                    self.run.files.watch(path)
            try:
                self._computed[wanted] = wanted.compute(self)
            except EvalError as failure:
                self._computed[wanted] = failure
        value = self._computed[wanted]
        if isinstance(value, EvalError):
            raise value
        return cast(T, value)

    def problems(self) -> list[Problem]:
        """Return the problems that the up-to-date tasks found, in this run or in an earlier one."""
        problems = []
        for values in self.run.done.values():
            problems += [Problem(*fields) for fields in values.get("problems", ())]
        return with_consequences(problems)

    def all_problems(self) -> list[Problem]:
        """Return the inputs' problems, and those that stopped a task."""
        return [*self.problems(), *self.failures]

    def close(self) -> None:
        """End every worker, and close the stores."""
        self.workers.close()
        self.store.close()
        self.apk_store.close()
