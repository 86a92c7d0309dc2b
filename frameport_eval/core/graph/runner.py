"""How doit is set up to run the graph, and how a run ends."""

import gc
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from doit.cmd_base import ModuleTaskLoader
from doit.doit_cmd import DoitMain
from doit.reporter import ZeroReporter

from frameport_eval.core.errors import EvalError, Problem, has_errors
from frameport_eval.core.git.client import forget_other_repository
from frameport_eval.core.graph.freshness import backend
from frameport_eval.core.graph.freshness.lock import unlock
from frameport_eval.core.graph.freshness.run import DeferringChecker
from frameport_eval.core.output.printing import Printout, compose, request
from frameport_eval.core.resolution import with_git_config_hints
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.settings.parsers import SWITCHES
from frameport_eval.core.system import children, console
from frameport_eval.core.system.files import has_working_folder, working_folder_gone

from . import own_files
from .declare import TaskCreator
from .doit_tasks import doit_tasks
from .session import Session

ATTEMPTS = 3  # at a run whose inputs keep changing
_DOIT_FAILED = 3  # doit's exit code for an error outside any task
_PLUGINS = {"BACKEND": {backend.NAME: f"{backend.__name__}:{backend.SealedBackend.__name__}"}}


class Finished(NamedTuple):
    """A run that has ended, and has printed nothing yet."""

    printout: Printout
    session: Session  # of its last attempt


class Reporter(ZeroReporter):  # type: ignore[misc]
    """A doit reporter that says nothing, since a failed run must show no part of a result."""

    def __init__(self, session: Session) -> None:
        super().__init__(sys.stdout, {})
        self._session = session

    def complete_run(self) -> None:
        self._session.when_done()


def guess_output(given: Mapping[str, object]) -> None:
    """Choose the form of the output from the command line alone.

    That is how an error in the command line or in the settings file is printed.
    """
    request.brief = is_on("brief", given)
    default_format = "json" if request.brief else "text"
    request.format = str(given.get("format", default_format)).lower()
    console.quiet = is_on("quiet", given)


def is_on(switch: str, given: Mapping[str, object]) -> bool:
    """Whether the command line turns a switch on."""
    return SWITCHES.get(str(given.get(switch)).lower(), False)


def set_output(settings: Settings) -> None:
    """Choose the form of the output, once the settings are known."""
    request.format = settings.format
    request.brief = settings.brief
    request.verbose = settings.verbose
    console.quiet = settings.quiet


def doit_config(session: Session) -> dict[str, Any]:
    """Prepare the output for a session, and return its `DOIT_CONFIG`."""
    settings = session.settings
    set_output(settings)
    request.example = settings.example
    request.built_in = settings.built_in
    forget_other_repository()
    return {
        "backend": backend.NAME,
        "dep_file": str(settings.steps / "state"),
        "check_file_uptodate": DeferringChecker,
        "reporter": Reporter(session),
        "continue": True,  # so that one run lists every problem
        "num_process": 0,
        "verbosity": 2,
        "default_tasks": ["eval"],
    }


def run(
    session: Session,
    creators: Sequence[TaskCreator],
    selected: Sequence[str],
    notes: Sequence[Problem] = (),
) -> Finished:
    """Run the selected tasks with doit, and start over if an input changes meanwhile."""
    for attempt in range(1, ATTEMPTS + 1):
        _run_doit(session, creators, selected)
        if not session.changed_input or attempt == ATTEMPTS or not has_working_folder():
            break
        session = restarted(session)
    return Finished(conclude(session, notes), session)


def _run_doit(session: Session, creators: Sequence[TaskCreator], selected: Sequence[str]) -> None:
    def task_graph() -> Iterator[dict[str, Any]]:
        yield from doit_tasks(session, creators)

    loader = ModuleTaskLoader({"task_graph": task_graph, "DOIT_CONFIG": doit_config(session)})
    doit = DoitMain(loader, config_filenames=(), extra_config=_PLUGINS)
    if doit.run(["run", *selected]) == _DOIT_FAILED:
        cause = "doit could not run the graph"
        session.failures.append(Problem("error", "bug", cause, "see the message above"))


def restarted(session: Session) -> Session:
    """Close a session, and return a new one that has seen no file yet.

    Tasks whose inputs prove to be the same do not run again.
    """
    session.close()
    return Session(session.settings, session.commands, session.watched)


def conclude(session: Session, notes: Sequence[Problem] = ()) -> Printout:
    """Publish the reports if all went well, release the cache, and return what to print."""
    session.close()
    problems = _final_problems(session, notes)
    if not has_errors(problems):
        try:
            problems += own_files.publish(session)
        except EvalError as failure:
            session.failures += failure.problems
            problems += failure.problems
    unlock(session.settings.steps)
    if not session.watched:
        children.stop_all()
        gc.freeze()  # or Python would search everything for garbage once more as it exits

    if not has_errors(problems):
        return compose(session.results, problems, _progress(session))
    if session.failures or session.changed_input:
        return compose({}, problems)
    listings = {name: result for name, result in session.results.items() if result.lists_problems}
    return compose(listings, problems)  # lint's result is the errors themselves


def _final_problems(session: Session, notes: Sequence[Problem]) -> list[Problem]:
    """Return the problems to print.

    If the working folder is gone or an input kept changing, that is the only one: the rest follow
    from it.
    """
    problems = with_git_config_hints([*session.all_problems(), *notes], session.settings)
    has_failed = session.changed_input or has_errors(problems)
    if has_failed and not has_working_folder():
        problems = list(working_folder_gone().problems)
        session.failures += problems
    elif session.changed_input:
        cause = f"{session.changed_input} kept changing during the run"
        problems = [Problem("error", "input-changing", cause, "run again once it is saved")]
    return problems


def _progress(session: Session) -> list[str]:
    """Return a line "ran TASKS: REASON" for each reason, without the tasks that doit hides."""
    by_reason: dict[str, list[str]] = {}
    for name in session.task_names:  # the order in which doit runs them varies
        if name in session.ran and not name.startswith("_"):
            reason = session.run.reasons.get(name, "asked to")
            by_reason.setdefault(reason, []).append(name)
    return [f"ran {', '.join(names)}: {reason}" for reason, names in by_reason.items()]
