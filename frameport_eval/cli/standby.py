"""One run for `watch`. It imports all that it can and starts its workers, then waits to be told of a save.

None of the checkout's code is loaded before that, so the run is as fresh as one that was typed.
"""

import json
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from frameport_eval.core.engine.client import Worker
from frameport_eval.core.errors import EvalError
from frameport_eval.core.graph import runner
from frameport_eval.core.graph.freshness.run import FileView
from frameport_eval.core.graph.session import Session
from frameport_eval.core.inputs.source import interpreter_digest, tool_digest
from frameport_eval.core.output.printing import Printout, compose, request
from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings import project
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.system import console
from frameport_eval.core.system.files import has_working_folder
from frameport_eval.core.system.threads import in_parallel
from frameport_eval.watch.loop import Reply, WatchRequest, worker_homes

from .tasks import TASKS

_COMPARING = ("check", "diff")  # these need a worker for the release too
_LATE_MODULES = ("core.inputs.recipe",)  # a run imports these on first use


def main() -> None:
    try:
        _serve()
    except OSError:
        if has_working_folder():  # otherwise the parent says what is wrong
            raise


def _serve() -> None:
    console.prepare()
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    tool_digest()  # now, while it is that of the code which this process has loaded
    if not (line := sys.stdin.readline()):  # the parent was interrupted as it started this process
        return
    order = WatchRequest(*json.loads(line))
    ready = _Ready(order)
    if not (line := sys.stdin.readline()):
        return
    folder = Path(order.folder)
    file, checkout = project.find_project(folder)
    main = project.in_main_worktree(checkout or folder)
    settings_files = (
        folder / project.FILE,
        file,
        main and main / project.FILE,
        project.git_config(folder),
    )
    project_files = FileView()
    for path in filter(None, (*settings_files, folder, *project.project_markers(folder))):
        project_files.watch(str(path))
    request.commands = [order.command]
    inputs = {}
    try:
        request.screen = console.Screen(*json.loads(line))
        session = Session(_settings(order), [order.command], watched=True)
        for path in _interpreter_paths(session.settings):
            project_files.watch(str(path))
        session.workers.spare = ready.workers_for(session.settings)
        try:
            printout, session = runner.run(session, TASKS, [order.command])
        except SystemExit:  # the cache cannot be used, and that has been said
            printout = Printout([], "", 2)
        inputs = _inputs(session)
    except EvalError as failure:
        runner.guess_output(order.given)
        printout = compose({}, failure.problems)
    inputs |= project_files.watched
    print(json.dumps(Reply(printout, inputs, ready.libraries)), file=replies, flush=True)
    sys.stdin.readline()  # the parent ends this process, once it has shown the verdict


def _settings(order: WatchRequest) -> Settings:
    return resolve(
        order.given,
        Path(order.folder),
        Path(order.cache),
        Path(order.clone) if order.clone else None,
    )


def _interpreter_paths(settings: Settings) -> list[Path]:
    """Return the paths that decide which interpreter runs, and whether there is a checkout for it to run."""
    python = Path(settings.python)
    found = [python, *project.interpreters(python)]
    if not settings.built_in:
        found += [settings.checkout / project.SOURCE, settings.checkout / project.EXAMPLE_MARK]
        found += (
            python
            for place in project.environments(settings.checkout)
            for python in project.interpreters(place)
        )
    return found


def _inputs(session: Session) -> dict[str, str]:
    """Return what the run has looked at, apart from its own files."""
    cache = session.settings.cache
    own = tuple(os.path.join(cache, name, "") for name in ("_steps", "reports"))
    seen = session.run.files.watched | session.run.files.digests
    return {path: state for path, state in seen.items() if not path.startswith(own)}


class _Ready:
    """Starts the workers and imports the libraries, which can be done before the save."""

    def __init__(self, order: WatchRequest) -> None:
        self.libraries = order.libraries
        self._workers: list[Worker] = []
        self._started_for: object = None
        with suppress(EvalError):  # the run itself says what is wrong
            self._start_workers(order, _settings(order))
        for module in (*_LATE_MODULES, *(["page.html"] if order.command == "report" else [])):
            import_module(f"frameport_eval.{module}")
        libraries = ["filelock", "tomllib", "difflib", "sqlite3"]
        if order.command != "eval":
            libraries += ["git", "packaging.version"]
        for library in libraries:
            with suppress(ImportError):
                import_module(library)

    def workers_for(self, settings: Settings) -> list[Worker]:
        """Return the waiting workers, unless the settings have changed since they started. Call this after the save."""
        return self._workers if self._started_for == _identity(settings) else []

    def _start_workers(self, order: WatchRequest, settings: Settings) -> None:
        self._started_for = _identity(settings)
        launch = Session(settings, [order.command]).workers.launch
        home = worker_homes(order.cache, os.getpid())
        if self.libraries is None:
            with Worker(launch, home / "scout") as scout:
                scout.root = settings.checkout
                scout.call("checkout.load")
                list(
                    scout.each("dumps.analyser_version", {"the analyser": None}, timeout_factor=10)
                )
                self.libraries = scout.call("serve.libraries")
        number = 2 if order.command in _COMPARING else 1
        workers = [Worker(launch, home / str(index)) for index in range(number)]
        libraries = [*self.libraries, "yaml"]
        list(
            in_parallel(
                lambda worker: worker.call("serve.preload", libraries), workers, len(workers)
            )
        )
        self._workers = workers


def _identity(settings: Settings) -> object:
    """Return what a waiting worker depends on."""
    interpreter = interpreter_digest(settings.python, settings.checkout)
    return settings.python, settings.checkout, settings.cache, settings.timeout, interpreter
