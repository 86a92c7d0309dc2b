"""What dodo.py needs beside its tasks: the settings, and doit's configuration."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from doit import get_initial_workdir
from doit.cmd_base import Command, DodoTaskLoader
from doit.cmd_run import Run
from doit.cmdparse import CmdOption, CmdParse, CmdParseError
from doit.doit_cmd import DoitMain

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.graph import runner
from frameport_eval.core.graph.session import Session
from frameport_eval.core.output.printing import compose, emit, exit_on_error, request
from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings.project import PACKAGE
from frameport_eval.core.system import console
from frameport_eval.core.system.files import file_digest, has_working_folder, working_folder

from .tasks import COMMANDS, STAGES, TASKS

_STATE_OPTIONS = ("--backend", "--check_file_uptodate", "--db-file")
_TAKES_WORDS = {"explain": "name", "watch": "command"}


class DumpDB(Command):  # type: ignore[misc]
    """Stands in for doit's `dumpdb`, which reads only dbm files. pyproject.toml registers it."""

    name = "dumpdb"
    doc_purpose = "not supported here"

    def parse_execute(self, in_args: list[str]) -> int:
        cause = "doit dumpdb is not supported, since the state is no dbm file"
        emit(compose({}, [Problem("error", "usage", cause, "use doit info TASK")]))
        return 2


def start(dodo_file: str) -> tuple[Session, dict[str, Any]]:
    """Start a session for this process's command line, and return it with its `DOIT_CONFIG`."""
    console.prepare()
    # doit hands out `name=value` arguments only one by one, which would let a misspelt name pass.
    given = dict(
        word.split("=", 1) for word in sys.argv[1:] if "=" in word and not word.startswith("-")
    )
    runner.guess_output(given)
    with exit_on_error():
        subcommand, selected = _read_command_line(
            [w for w in sys.argv[1:] if "=" not in w or w.startswith("-")]
        )
        for index, task in enumerate(selected):
            if task in _TAKES_WORDS and selected[index + 1 :]:
                given[_TAKES_WORDS[task]] = " ".join(selected[index + 1 :])
                del selected[index + 1 :]
        request.commands = [task for task in selected if task in COMMANDS]
        # doit has moved to the dodo file's folder, unless -d chose one. Paths count from where the user is.
        clone = Path(dodo_file).resolve().parent
        if os.path.samefile(
            os.curdir, clone
        ):  # by identity: Windows has several names for one folder
            os.chdir(get_initial_workdir())
        session = Session(
            resolve(given, working_folder(), clone / "cache", clone), request.commands
        )
        session.when_done = lambda: _finish(session, selected, _other_code_notes(clone))
        config = runner.doit_config(session)
        if subcommand in ("clean", "forget"):
            stages = (create(session.settings) for create in STAGES)
            config["default_tasks"] = [stage.name for stage in stages if stage]
        return session, config


def _read_command_line(words: list[str]) -> tuple[str, list[str]]:
    """Return doit's subcommand and the tasks to run, by doit's own parser."""
    subcommands = [command.get_name() for command in DoitMain.DOIT_CMDS]
    _refuse_unsupported(words)
    options = (*Run.base_options, *Run.cmd_options, *DodoTaskLoader.cmd_options)
    parser = CmdParse(list(map(CmdOption, options)))
    with suppress(CmdParseError):  # doit says what is wrong
        before, words = parser.parse_only(words)
        subcommand = words.pop(0) if words and words[0] in subcommands else "run"
        if subcommand != "run":
            return subcommand, []
        after, words = parser.parse_only(words)
        if (before | after).get("num_process"):
            cause = "doit -n is not supported, since the tasks share one engine and one lock"
            raise error("usage", cause, "use jobs=N")
        return subcommand, words or ["eval"]
    return "", []


def _refuse_unsupported(words: list[str]) -> None:
    """Raise for an option of doit's that would change where or how it keeps its state."""
    for word in words:
        flag = word.partition("=")[0]
        # doit takes any unambiguous beginning of an option.
        if len(flag) > 3 and any(option.startswith(flag) for option in _STATE_OPTIONS):
            cause = (
                f"doit {flag} is not supported, since the state belongs to the results in the cache"
            )
            raise error("usage", cause, "leave it out; cache=DIR moves both")


def _other_code_notes(clone: Path) -> list[Problem]:
    """Return a note if an installed copy of this tool runs, and its code differs from the clone's.

    doit imports the installed backend plugin before it reads dodo.py, so that copy wins over the clone's.
    """

    def digests(package: Path) -> dict[Path, str | None]:
        files = (
            file
            for pattern in ("*.py", "*.js", "*.css", "*.html")
            for file in package.rglob(pattern)
        )
        return {file.relative_to(package): file_digest(file) for file in files}

    own = clone / PACKAGE.name
    if own == PACKAGE.resolve() or digests(own) == digests(PACKAGE):
        return []
    cause = "this installed copy of frameport-eval runs, and its code differs from the clone's"
    return [Problem("note", "other-code", cause, "run pip install -e . in the clone", str(PACKAGE))]


def _finish(session: Session, selected: list[str], notes: list[Problem]) -> None:
    """Print the outcome, after running again if an input changed during the run."""
    session.when_done = lambda: None
    with exit_on_error():
        failed_as_doit_saw = bool(session.failures)
        if session.changed_input and has_working_folder():
            printout, _ = runner.run(runner.restarted(session), TASKS, selected, notes)
        else:
            printout = runner.conclude(session, notes)
        emit(printout)
    doit_has_wrong_code = session.changed_input or (printout.code == 2 and not failed_as_doit_saw)
    if doit_has_wrong_code:
        raise SystemExit(printout.code)
