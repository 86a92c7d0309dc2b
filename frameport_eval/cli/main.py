"""The installed command, `frameport-eval`."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

from frameport_eval.core.errors import Problem
from frameport_eval.core.graph import own_files, runner
from frameport_eval.core.graph.commands import OUTPUT, Command
from frameport_eval.core.graph.session import Session
from frameport_eval.core.output.printing import (
    Printout,
    Result,
    compose,
    emit,
    exit_on_error,
    request,
)
from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings.options import FLAGS, Settings
from frameport_eval.core.system import console
from frameport_eval.core.system.files import working_folder
from frameport_eval.core.wording import count
from frameport_eval.gate.push.ci import check_event
from frameport_eval.gate.push.hook import check_push, first_settings
from frameport_eval.gate.push.setup import set_up

from .arguments import parse, rough_flags
from .tasks import COMMANDS, STAGES, TASKS


def clean(settings: Settings) -> Result:
    """delete the generated results and reports"""
    targets: list[str] = []
    folders: list[str] = []
    for create in STAGES:
        if stage := create(settings):
            targets += [target.path(settings) for target in stage.targets]
            folders += stage.remembers
    removed = own_files.remove(settings.steps, targets, folders)
    text = "".join(f"removing {path}\n" for path in removed)
    text += f"Removed {count(len(removed), 'file')}.\n"
    return Result(text, {"removed": removed}, bare=True)


def init(settings: Settings) -> Printout:
    """set up the pre-push hook in a checkout"""
    return set_up(settings, TASKS)


# These two commands are plain functions, which `_run` calls without doit.
_CLEAN = Command("clean", clean, ("checkout", "dumps", "cache", *OUTPUT))
_INIT = Command("init", init, ("checkout", "snapshot", "python", "cache", *OUTPUT))
_COMMANDS = {"init": _INIT, **COMMANDS, "clean": _CLEAN}


def main(arguments: list[str] | None = None) -> int:
    """Run a command line, which is this process's by default, and return its exit code."""
    if arguments is None:
        arguments = sys.argv[1:]
    console.prepare()
    request.commands = [word for word in arguments[:1] if word in _COMMANDS]
    runner.guess_output(rough_flags(arguments))
    with exit_on_error():
        command, given = parse(arguments, _COMMANDS)
        code = 0
        for printout in _run(command, given):
            emit(printout)
            code = max(code, printout.code)
        return code


def _run(command: Command, given: dict[str, Any]) -> Iterator[Printout]:
    """Run a command, and yield its output. Only a push of several branches yields more than one."""
    is_ci = command.name == "check" and runner.is_on("ci", given)
    is_push = command.name == "check" and runner.is_on("push", given)
    if is_ci and "format" not in given and "brief" not in given:
        given["format"] = "github"
        request.format = "github"
    find_settings = first_settings if is_ci or is_push else resolve
    settings = find_settings(given, working_folder())
    notes = list(_unused_flag_notes(command, given, settings))

    if command is _CLEAN:
        runner.set_output(settings)
        yield compose({"clean": clean(settings)}, notes)
    elif command is _INIT:
        yield init(settings)
    elif is_ci:
        yield check_event(settings, TASKS, notes)
    elif is_push:
        yield from check_push(settings, TASKS, notes)
    else:
        session = Session(settings, [command.name])
        yield runner.run(session, [*STAGES, command.task], [command.name], notes).printout


def _unused_flag_notes(
    command: Command, given: Mapping[str, Any], settings: Settings
) -> Iterator[Problem]:
    """Yield a note for each flag that is accepted, but has no effect."""
    for name in given:
        if name not in command.options:
            cause = f"{command.name} has no use for {FLAGS[name]}"
            yield Problem("note", "unused-flag", cause, f"see frameport-eval {command.name} --help")
    if "brief" in given and settings.brief and settings.format != "json":
        yield Problem("note", "unused-flag", "--brief shortens only JSON", "leave out --format")
