"""One run for `watch`, in a process that gets ready before the save.

It imports all that it can, starts its workers, and waits to be told of a save. None of the
checkout's code is loaded before that, so the run is as fresh as one that was typed.
"""

import json
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from frameport_eval.core.engine.client import Launch, Worker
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

_TWO_WORKER_COMMANDS = ("check", "diff")  # these need a worker for the release too


def main() -> None:
    """Serve one run, for the `watch` that has started this process."""
    try:
        _serve()
    except OSError:
        if has_working_folder():  # otherwise the parent says what is wrong
            raise


def _serve() -> None:
    """Read the request, get ready, wait for the line that says to run, and send the reply."""
    console.prepare()
    # Only the reply may reach the parent's pipe, so all other output goes to standard error.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    tool_digest()  # cached now, so that it describes the code that this process has loaded
    line = sys.stdin.readline()
    if not line:  # the parent was interrupted as it started this process
        return
    watch_request = WatchRequest(*json.loads(line))
    waiting = _WaitingWorkers(watch_request)
    _import_ahead(watch_request.command)

    line = sys.stdin.readline()
    if not line:
        return
    request.commands = [watch_request.command]
    request.screen = console.Screen(*json.loads(line))
    print(json.dumps(_run(watch_request, waiting)), file=replies, flush=True)
    sys.stdin.readline()  # the parent ends this process, once it has shown the result


class _WaitingWorkers:
    """Workers that have started before the save, and have imported FramePort's libraries."""

    def __init__(self, watch_request: WatchRequest) -> None:
        self.libraries = watch_request.libraries
        self._workers: list[Worker] = []
        self._started_for: object = None
        with suppress(EvalError):  # the run itself says what is wrong
            self._start(watch_request, _settings(watch_request))

    def usable_for(self, settings: Settings) -> list[Worker]:
        """Return the workers, or none if the settings have changed since they started."""
        return self._workers if self._started_for == _worker_dependencies(settings) else []

    def _start(self, watch_request: WatchRequest, settings: Settings) -> None:
        """Start the workers, and have each import the libraries."""
        self._started_for = _worker_dependencies(settings)
        launch = Session(settings, [watch_request.command]).workers.launch
        home = worker_homes(watch_request.cache, os.getpid())
        if self.libraries is None:
            self.libraries = _find_libraries(launch, home / "scout")
        libraries = [*self.libraries, "yaml"]
        worker_count = 2 if watch_request.command in _TWO_WORKER_COMMANDS else 1
        workers = [Worker(launch, home / str(index)) for index in range(worker_count)]

        def preload(worker: Worker) -> None:
            worker.call("serve.preload", libraries)

        list(in_parallel(preload, workers, len(workers)))
        self._workers = workers


def _run(watch_request: WatchRequest, waiting: _WaitingWorkers) -> Reply:
    """Run the command, and return its output with all that the run has looked at."""
    settings_files = FileView()
    for path in _settings_paths(Path(watch_request.folder)):
        settings_files.watch(str(path))
    inputs = {}
    try:
        session = Session(_settings(watch_request), [watch_request.command], watched=True)
        for path in _interpreter_paths(session.settings):
            settings_files.watch(str(path))
        session.workers.spare = waiting.usable_for(session.settings)
        try:
            printout, session = runner.run(session, TASKS, [watch_request.command])
        except SystemExit:  # the cache cannot be used, and the error is already printed
            printout = Printout([], "", 2)
        inputs = _inputs(session)
    except EvalError as failure:
        runner.guess_output(watch_request.given)
        printout = compose({}, failure.problems)
    return Reply(printout, inputs | settings_files.watched, waiting.libraries)


def _settings(watch_request: WatchRequest) -> Settings:
    clone = Path(watch_request.tool_clone) if watch_request.tool_clone else None
    return resolve(
        watch_request.given, Path(watch_request.folder), Path(watch_request.cache), clone
    )


def _worker_dependencies(settings: Settings) -> object:
    """Return what a waiting worker depends on."""
    interpreter = interpreter_digest(settings.python, settings.checkout)
    return settings.python, settings.checkout, settings.cache, settings.timeout, interpreter


def _find_libraries(launch: Launch, home: Path) -> list[str]:
    """List the libraries that FramePort imports, by loading it in a throwaway worker."""
    with Worker(launch, home) as scout:
        scout.root = launch.checkout
        scout.call("checkout.load")
        # Import the analyser too. Unlike `call`, `each` raises nothing if that fails.
        list(scout.each("dumps.analyser_version", {"the analyser": None}, timeout_factor=10))
        libraries: list[str] = scout.call("serve.libraries")
    return libraries


def _import_ahead(command: str) -> None:
    """Import what a run of this command would import on first use."""
    import_module("frameport_eval.core.inputs.recipe")
    if command == "report":
        import_module("frameport_eval.page.html")
    libraries = ["filelock", "tomllib", "difflib", "sqlite3"]
    if command != "eval":
        libraries += ["git", "packaging.version"]
    for library in libraries:
        with suppress(ImportError):
            import_module(library)


def _settings_paths(folder: Path) -> list[Path]:
    """List the paths that decide which project a run in this folder has, and its settings."""
    settings_file, checkout = project.find_project(folder)
    main_worktree = project.in_main_worktree(checkout or folder)
    main_settings_file = main_worktree / project.FILE if main_worktree else None
    paths = [folder / project.FILE, settings_file, main_settings_file, project.git_config(folder)]
    paths += [folder, *project.project_markers(folder)]
    return [path for path in paths if path]


def _interpreter_paths(settings: Settings) -> list[Path]:
    """List the paths that decide which interpreter runs, and whether there is a checkout."""
    python = Path(settings.python)
    paths = [python, *project.interpreters(python)]
    if not settings.built_in:
        paths += [settings.checkout / project.SOURCE, settings.checkout / project.EXAMPLE_MARK]
        for environment in project.environments(settings.checkout):
            paths += project.interpreters(environment)
    return paths


def _inputs(session: Session) -> dict[str, str]:
    """Map each path that the run has looked at to its digest or stamp, less the run's outputs."""
    cache = session.settings.cache
    output_folders = tuple(os.path.join(cache, name, "") for name in ("_steps", "reports"))
    seen = session.run.files.watched | session.run.files.digests
    return {path: state for path, state in seen.items() if not path.startswith(output_folders)}
