"""What dodo.py needs beside its tasks: the settings, and doit's configuration."""

import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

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
# The words after one of these commands are the value of this setting.
_TAKES_WORDS = {"explain": "name", "watch": "command"}


class CommandLine(NamedTuple):
    """What doit has been asked to do."""

    subcommand: str  # such as "run" or "clean"; empty if doit cannot parse the line
    tasks: list[str]  # those to run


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
    given, words = split_settings(sys.argv[1:])
    runner.guess_output(given)
    with exit_on_error():
        subcommand, selected = read_command_line(words)
        selected, positional_settings = _split_off_positional(selected)
        given |= positional_settings
        request.commands = [task for task in selected if task in COMMANDS]
        clone = Path(dodo_file).resolve().parent
        _return_to_users_folder(clone)
        settings = resolve(given, working_folder(), clone / "cache", clone)
        session = Session(settings, request.commands)
        session.when_done = lambda: _finish(session, selected, _other_code_notes(clone))
        config = runner.doit_config(session)
        if subcommand in ("clean", "forget"):
            stages = [create(settings) for create in STAGES]
            config["default_tasks"] = [stage.name for stage in stages if stage]
        return session, config


def _split_off_positional(selected: list[str]) -> tuple[list[str], dict[str, str]]:
    """Return the tasks to run, and the setting that the words after `explain` or `watch` give."""
    for index, task in enumerate(selected[:-1]):
        if task in _TAKES_WORDS:
            value = " ".join(selected[index + 1 :])
            return selected[: index + 1], {_TAKES_WORDS[task]: value}
    return selected, {}


def split_settings(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """Return the `name=value` arguments, and the other words.

    doit's own `get_var` only looks up a known name, which would let a misspelt one pass.
    """
    given = {}
    words = []
    for argument in arguments:
        name, equals, value = argument.partition("=")
        if equals and not argument.startswith("-"):
            given[name] = value
        else:
            words.append(argument)
    return given, words


def read_command_line(words: list[str]) -> CommandLine:
    """Parse the words with doit's own parser, and raise for an option that is not supported."""
    _refuse_unsupported(words)
    subcommands = [command.get_name() for command in DoitMain.DOIT_CMDS]
    options = (*Run.base_options, *Run.cmd_options, *DodoTaskLoader.cmd_options)
    parser = CmdParse([CmdOption(option) for option in options])
    try:
        options_before, words = parser.parse_only(words)
        if words and words[0] in subcommands:
            subcommand = words.pop(0)
            if subcommand != "run":
                return CommandLine(subcommand, [])
        options_after, tasks = parser.parse_only(words)
    except CmdParseError:  # doit says what is wrong
        return CommandLine("", [])
    if (options_before | options_after).get("num_process"):
        cause = "doit -n is not supported, since the tasks share one engine and one lock"
        raise error("usage", cause, "use jobs=N")
    return CommandLine("run", tasks if tasks else ["eval"])


def _return_to_users_folder(clone: Path) -> None:
    """Undo doit's move to the dodo file's folder, so that paths count from where the user is.

    If -d chose a folder, stay there.
    """
    if os.path.samefile(os.curdir, clone):  # by identity: Windows has several names for a folder
        os.chdir(get_initial_workdir())


def _refuse_unsupported(words: list[str]) -> None:
    """Raise for an option of doit's that would change where or how it keeps its state."""
    for word in words:
        flag = word.partition("=")[0]
        # doit takes any unambiguous beginning of an option.
        is_long_enough = len(flag) > len("--x")
        if is_long_enough and any(option.startswith(flag) for option in _STATE_OPTIONS):
            reason = "the state belongs to the results in the cache"
            cause = f"doit {flag} is not supported, since {reason}"
            raise error("usage", cause, "leave it out; cache=DIR moves both")


def _other_code_notes(clone: Path) -> list[Problem]:
    """Return a note if an installed copy of this tool runs, and its code differs from the clone's.

    doit imports the installed backend plugin before it reads dodo.py, so that copy wins.
    """
    cloned = clone / PACKAGE.name
    if cloned == PACKAGE.resolve() or _code_digests(cloned) == _code_digests(PACKAGE):
        return []
    cause = "this installed copy of frameport-eval runs, and its code differs from the clone's"
    return [Problem("note", "other-code", cause, "run pip install -e . in the clone", str(PACKAGE))]


def _code_digests(package: Path) -> dict[Path, str | None]:
    digests = {}
    for pattern in ("*.py", "*.js", "*.css", "*.html"):
        for file in package.rglob(pattern):
            digests[file.relative_to(package)] = file_digest(file)
    return digests


def _finish(session: Session, selected: list[str], notes: list[Problem]) -> None:
    """Print the outcome, after running again if an input changed during the run."""
    session.when_done = lambda: None  # doit's reporter and each task's teardown all call it
    with exit_on_error():
        doit_saw_failure = bool(session.failures)
        if session.changed_input and has_working_folder():
            printout, _ = runner.run(runner.restarted(session), TASKS, selected, notes)
        else:
            printout = runner.conclude(session, notes)
        emit(printout)
    # doit's own exit code knows nothing of a second run, or of an error after its last task.
    has_late_error = printout.code == 2 and not doit_saw_failure
    if session.changed_input or has_late_error:
        raise SystemExit(printout.code)
