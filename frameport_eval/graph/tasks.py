"""Hands the steps and views to doit."""

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from doit import Globals, get_initial_workdir
from doit.cmd_base import ModuleTaskLoader
from doit.dependency import Dependency
from doit.doit_cmd import DoitMain
from doit.exceptions import TaskError, TaskFailed
from doit.reporter import ZeroReporter
from doit.task import Task

from .. import console
from ..errors import EvalError, Problem
from ..files import remove_tree, shown
from ..inputs.git import forget_other_repository
from ..settings import PHRASES, Settings
from .run import Run
from .step import Step, View
from .store import is_ours, remove


def namespace(
    settings: Settings, steps: Sequence[Step], views: Sequence[View], tidying: bool = False
) -> dict[str, Any]:
    """What a dodo file holds. When `tidying` (clean, forget), naming no task means every step."""
    forget_other_repository()
    gc.disable()  # results are large trees without cycles, so searching them for garbage is wasted time
    run = Run(settings, steps)

    def task_graph() -> Iterator[Task]:
        # doit takes a backend only from an installed plugin's configuration, which a bare dodo file cannot supply.
        Dependency.__init__(Globals.dep_manager, lambda *_, **__: _Backend(run), "", checker_cls=_Checker)
        commands = {view.name for view in views}
        files = {watch: watch.files(settings) for watch in {watch for step in steps for watch in step.watches}}
        for step in steps:
            yield _step_task(run, step, commands, [file for watch in step.watches for file in files[watch]])
        yield from (_view_task(run, view) for view in views)

    config = {
        "default_tasks": [step.name for step in steps] if tidying else ["eval"],
        "backend": "json",
        "dep_file": "",
        "continue": True,  # so that one run lists every problem
        "num_process": 0,
        "reporter": ZeroReporter,
        "verbosity": 2,
    }
    return {"DOIT_CONFIG": config, "task__graph": task_graph}


def execute(settings: Settings, steps: Sequence[Step], views: Sequence[View], command: str) -> int:
    loader = ModuleTaskLoader(namespace(settings, steps, views, tidying=command == "clean"))
    return min(2, int(DoitMain(loader, config_filenames=()).run([command]) or 0))


def initial_folder() -> Path:
    return Path(get_initial_workdir())


def _step_task(run: Run, step: Step, commands: set[str], outside: list[str]) -> Task:
    cache = run.settings.cache
    command = step.name.partition(":")[0]
    targets = [cache / artifact.path for artifact in step.writes]

    @console.exit_on_error()
    def clean(_: object, dryrun: bool) -> None:
        run.state.lock()
        for artifact in step.writes:
            if (path := cache / artifact.path).is_file() and is_ours(cache, artifact):
                console.out(f"removing {shown(path)}\n")
                if not dryrun:
                    remove(cache, artifact)
        if not dryrun:
            run.state.forget(step.name)
            for folder in filter(None, (step.folder, *step.memory)):
                remove_tree(cache / folder)

    task = Task(
        step.name,
        [_guarded(run, lambda: run.build(step))],
        file_dep=outside + [str(cache / artifact.path) for artifact in step.reads],
        targets=targets or ([cache / step.folder] if step.folder else []),
        task_dep=run.needs(step),
        uptodate=[_Current(run, step)],
        subtask_of=command if command in commands and command != step.name else None,
        doc=step.doc,
        io={"capture": False},
    )
    task.clean = clean  # doit's own way prints the address of each function
    return task


def _view_task(run: Run, view: View) -> Task:
    def show() -> TaskFailed | None:
        if task.pos_arg_val:
            words: dict[str, Any] = {view.positional[0]: " ".join(task.pos_arg_val)}
            run.settings = run.settings._replace(**words)
            run.restart()
        result = run.show(view)
        console.out(result.text)
        return None if not result.code else TaskFailed("a gate failed") if result.code == 1 else TaskError("bad input")

    task = Task(
        view.name,
        [_guarded(run, show)],
        file_dep=[str(run.settings.cache / artifact.path) for artifact in view.reads],
        task_dep=run.needs(view),
        uptodate=[False],
        pos_arg="words" if view.positional in PHRASES else None,
        doc=view.doc,
        io={"capture": False},
    )
    return task


def _guarded(run: Run, action: Callable[[], Any]) -> Callable[..., Any]:
    def guarded(words: object = None) -> Any:
        try:
            return action()
        except EvalError as failure:
            run.fail(failure)
        except Exception as failure:  # doit would swallow it
            sys.excepthook(type(failure), failure, failure.__traceback__)
            run.fail(EvalError(Problem("error", "a fault in frameport-eval", "please report the traceback above")))
        return TaskError("see the messages")

    return guarded


class _Current:
    """A task's `uptodate`. `doit info` prints it, so it reads as the reason."""

    def __init__(self, run: Run, step: Step) -> None:
        self._run, self._step, self._reason = run, step, ""

    def __call__(self) -> bool:
        with console.exit_on_error():
            self._reason = self._run.why_stale(self._step) or ""
        return not self._reason

    def __repr__(self) -> str:
        return self._reason


class _Checker:
    """doit's checkers trust mtimes, and record a file as it is after the action. `_Current` has compared contents."""

    CheckerError = OSError

    def exists(self, path: str) -> bool:
        return True

    def info(self, path: str) -> None:
        return None

    def check_modified(self, path: str, info: None, state: object) -> bool:
        return False

    def get_state(self, path: str, state: object) -> None:
        return None


class _Backend:
    """Shows doit the run's records, so that `forget` works and there is only one state file."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.name = str(run.settings.steps / "state")

    def get(self, task: str, key: str) -> bool | None:
        return None if key.endswith(":") else True  # doit's own keys end in a colon; the rest are file dependencies

    def set(self, task: str, key: str, value: object) -> None:
        if key == "ignore:":
            console.complain([Problem("note", f"{task} is not ignored", "that could show a stale result")])

    def in_(self, task: str) -> bool:
        return task in self._run.state.records

    def remove(self, task: str) -> None:
        # doit also asks this after a failure, but a record stays true, and lets the next run do less.
        if task in self._run.steps and not self._run.failures:
            with console.exit_on_error():
                self._run.state.forget(task)

    def remove_all(self) -> None:
        for task in self._run.steps:
            self.remove(task)

    def dump(self) -> None:
        """doit calls this last, whatever happened."""
        with console.exit_on_error():
            self._run.close(interrupted=sys.exc_info()[0] is not None)
