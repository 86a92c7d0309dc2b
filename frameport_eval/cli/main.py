"""The installed command, `frameport-eval`."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NoReturn

from frameport_eval import __version__
from frameport_eval.core.errors import Problem, error
from frameport_eval.core.graph import runner
from frameport_eval.core.graph.commands import OUTPUT, Command
from frameport_eval.core.graph.own_files import remove
from frameport_eval.core.graph.session import Session
from frameport_eval.core.output.printing import Printout, Result, compose, emit, exit_on_error, request
from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings.options import FLAGS, OPTIONS, Settings
from frameport_eval.core.settings.parsers import SWITCHES
from frameport_eval.core.settings.project import FILE
from frameport_eval.core.system import console
from frameport_eval.core.system.files import working_folder
from frameport_eval.core.wording import count, nearest
from frameport_eval.gate.push.ci import check_event
from frameport_eval.gate.push.hook import check_push, first_settings
from frameport_eval.gate.push.setup import set_up

from . import graph


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise error("usage", message, f"see {self.prog} --help")


def clean() -> Result:
    """delete the generated results and reports"""
    cleanable = [task for task in graph.stages().values() if task["clean"]]
    targets = [path for task in cleanable for path in task.get("targets", ())]
    removed = remove(targets, [folder for task in cleanable for folder in task["clean"][0].folders])
    lines = [*(f"removing {path}" for path in removed), f"Removed {count(len(removed), 'file')}.\n"]
    return Result("\n".join(lines), {"removed": removed}, bare=True)


def init(settings: Settings) -> Printout:
    """set up the pre-push hook in a checkout"""
    return set_up(settings, graph.creators("check"))


_CLEAN = Command("clean", clean, ("checkout", "dumps", "cache", *OUTPUT))
_INIT = Command("init", init, ("checkout", "snapshot", "python", "cache", *OUTPUT))
_COMMANDS = {"init": _INIT, **graph.COMMANDS, "clean": _CLEAN}
_PHRASES = (("name",), ("command",))  # positional settings that take all the remaining words as one value
_HOOK_WORDS = ("remote", "url")  # what git passes to a pre-push hook


def main() -> int:
    console.prepare()
    arguments = _with_switch_values(sys.argv[1:])
    request.commands = [word for word in arguments[:1] if word in _COMMANDS]
    runner.guess_output(_flag_values(arguments))
    with exit_on_error():
        command, given = _parse(arguments)
        code = 0
        for printout in _run(command, given):
            emit(printout)
            code = max(code, printout.code)
        return code


def _run(command: Command, given: dict[str, Any]) -> Iterator[Printout]:
    notes = _unused_flag_notes(command, given)
    modes = [name for name in ("push", "ci") if command.name == "check" and SWITCHES.get(given.get(name, "").lower())]
    if "ci" in modes and not given.keys() & {"format", "brief"}:
        request.format = given["format"] = "github"
    settings = first_settings(given, working_folder()) if modes else resolve(given, working_folder())
    if "brief" in given and settings.brief and settings.format != "json":
        notes.append(Problem("note", "unused-flag", "--brief shortens only JSON", "leave out --format"))
    session = Session(settings)
    if command is _CLEAN:
        runner.set_output(settings)
        yield compose({"clean": clean()}, notes)
    elif command is _INIT:
        yield init(settings)
    elif "ci" in modes:
        yield check_event(settings, graph.creators("check", "diff"), notes)
    elif modes:
        yield from check_push(settings, graph.creators("check"), notes)
    else:
        yield runner.run(session, graph.creators(command.name), [command.name], notes)


def _flag_values(arguments: list[str]) -> dict[str, str]:
    """Read the flags roughly, so that even a bad command line is answered in the form that it asks for."""
    values = {}
    for word, after in pairwise([*arguments, ""]):
        if word.startswith("--"):
            name, equals, value = word.removeprefix("--").partition("=")
            values[name] = value if equals else after
    return values


def _unused_flag_notes(command: Command, given: Iterable[str]) -> list[Problem]:
    """Return a note for each flag that the command accepts but has no use for."""
    hint = f"see frameport-eval {command.name} --help"
    unused = (name for name in given if name not in command.options)
    return [Problem("note", "unused-flag", f"{command.name} has no use for {FLAGS[name]}", hint) for name in unused]


def _with_switch_values(arguments: list[str]) -> list[str]:
    """Add `=1` to each switch that no yes or no follows, as in `--portable OUT`."""
    switches = {FLAGS[name] for name, option in OPTIONS.items() if not option.metavar}
    words = []
    for word, after in pairwise([*arguments, ""]):
        takes_next = after.lower() in SWITCHES and word != "--push"  # a remote may have any name
        words.append(f"{word}=1" if word in switches and not takes_next else word)
    return words


def _parse(arguments: list[str]) -> tuple[Command, dict[str, Any]]:
    if not arguments or arguments[0] in ("-h", "--help", "--version"):
        overview = _overview()
        overview.parse_args(arguments[:1])
        overview.print_help(sys.stderr)
        raise SystemExit(2)
    first = arguments[0]
    if first not in _COMMANDS:
        hint = "put the command first; see frameport-eval --help"
        hint = hint if first.startswith("-") else nearest(first, _COMMANDS, hint)
        raise error("usage", f"unknown command {first}", hint)
    command = _COMMANDS[first]
    parsed, words = _parser_for(command).parse_known_args(arguments[1:])
    flags = vars(parsed)
    positional = _HOOK_WORDS if first == "check" and "push" in flags else command.positional
    return command, flags | _positional(words, positional, flags)


def _overview() -> Parser:
    parser = Parser(
        prog="frameport-eval",
        description="Score FramePort's patch rules against its catalog of verified recipes.",
        epilog=f"With nothing configured, commands run on a made-up example. Settings also come from {FILE}.",
    )
    parser.add_argument("--version", action="version", version=f"frameport-eval {__version__}")
    choices = parser.add_subparsers(metavar="COMMAND", title="commands")
    for command in _COMMANDS.values():
        choices.add_parser(command.name, help=command.task.__doc__)
    return parser


def _parser_for(command: Command) -> Parser:
    words = ["DUMPS..." if name == "dumps" else OPTIONS[name].metavar for name in command.positional]
    if "push" in command.options:
        words.append("[--push [REMOTE [URL]]]")
    usage = " ".join(["%(prog)s [options]", *words])
    description = f"{command.task.__doc__}.".capitalize()
    parser = Parser(prog=f"frameport-eval {command.name}", usage=usage, description=description, allow_abbrev=False)
    for name, option in OPTIONS.items():
        parser.add_argument(
            FLAGS[name],
            action="append" if option.repeatable else "store",
            nargs=None if option.metavar else "?",
            metavar=option.metavar or "0|1",
            default=argparse.SUPPRESS,
            help=option.help if name in command.options else argparse.SUPPRESS,
        )
    return parser


def _positional(words: list[str], names: tuple[str, ...], given: dict[str, Any]) -> dict[str, Any]:
    """Return the settings given by the words that argparse left over. `names` are the command's positional settings."""
    for word in words:
        key = word.lstrip("-").partition("=")[0].replace("-", "_")
        if word.startswith("--") or ("=" in word and (not names or key in OPTIONS)):
            cause = f"unknown option {word}" if word.startswith("-") else f"{word} is doit's way to write it"
            raise error("usage", cause, nearest(f"--{key}", FLAGS.values(), "see --help"))
    if not words:
        return {}
    if names in _PHRASES:
        return {names[0]: " ".join(words)}
    if "dumps" in names:
        found: dict[str, Any] = {} if "out" in given else {"out": words.pop(0)}
        if words:
            found["dumps"] = [*words, *given.get("dumps", [])]
        return found
    if len(words) > len(names):
        raise error("usage", f"unexpected argument {words[len(names)]}", "see --help")
    return dict(zip(names, words, strict=False))
