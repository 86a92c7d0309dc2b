"""Parsing the command line of `frameport-eval`."""

import argparse
import sys
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NoReturn

from frameport_eval import __version__
from frameport_eval.core.errors import error
from frameport_eval.core.graph.commands import Command
from frameport_eval.core.settings.options import FLAGS, OPTIONS
from frameport_eval.core.settings.parsers import SWITCHES
from frameport_eval.core.settings.project import FILE
from frameport_eval.core.wording import nearest

# A command whose only positional setting is one of these takes all its words as that one value.
_PHRASES = (("name",), ("command",))
_HOOK_SETTINGS = ("remote", "url")  # what git passes to a pre-push hook
_ON = "1"  # the value of a switch that is given without one


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors are printed like all our others."""

    def error(self, message: str) -> NoReturn:
        raise error("usage", message, f"see {self.prog} --help")


def parse(arguments: list[str], commands: Mapping[str, Command]) -> tuple[Command, dict[str, Any]]:
    """Return the chosen command, and the settings that are given, by name."""
    parser = _parser(arguments, commands)
    if not arguments:
        parser.print_help(sys.stderr)
        raise SystemExit(2)
    _require_command(arguments[0], commands)
    # The parser knows only flags, so it leaves the positional arguments over as `words`.
    parsed, words = parser.parse_known_args(_with_switch_values(arguments))
    given = vars(parsed)
    command = commands[arguments[0]]
    is_hook = command.name == "check" and "push" in given
    positional_names = _HOOK_SETTINGS if is_hook else command.positional
    _refuse_mistyped_options(words, takes_positional=bool(positional_names))
    return command, given | _positional_settings(words, positional_names, given)


def _with_switch_values(arguments: list[str]) -> list[str]:
    """Write a switch that has no value as `--quiet=1`.

    Otherwise argparse would take the next word for its value, as in `--portable OUT`.
    """
    switches = {FLAGS[name] for name, option in OPTIONS.items() if not option.metavar}
    explicit = []
    for word, following in pairwise([*arguments, ""]):
        # What follows --push is a remote, which may have any name.
        has_value = following.lower() in SWITCHES and word != "--push"
        if word in switches and not has_value:
            word += f"={_ON}"
        explicit.append(word)
    return explicit


def rough_flags(arguments: list[str]) -> dict[str, str]:
    """Read the flags leniently, so that even a usage error is printed in the chosen format."""
    values = {}
    for word, following in pairwise([*arguments, ""]):
        if not word.startswith("--"):
            continue
        name, equals, value = word.removeprefix("--").partition("=")
        is_switch = name in OPTIONS and not OPTIONS[name].metavar
        if equals:
            values[name] = value
        elif is_switch and following.lower() not in SWITCHES:
            values[name] = _ON
        else:
            values[name] = following
    return values


def _parser(arguments: list[str], commands: Mapping[str, Command]) -> Parser:
    """Build the parser. Only the command that the `arguments` begin with gets its flags."""
    parser = Parser(
        prog="frameport-eval",
        description="Score FramePort's patch rules against its catalog of verified recipes.",
        epilog=(
            "With nothing configured, commands run on a made-up example. "
            f"Settings also come from {FILE}."
        ),
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"frameport-eval {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", title="commands")
    for command in commands.values():
        subparser = subparsers.add_parser(
            command.name,
            help=command.task.__doc__,
            usage=_usage(command),
            description=f"{command.task.__doc__}.".capitalize(),
            allow_abbrev=False,
        )
        if arguments[:1] == [command.name]:  # doing this for every command would slow each run
            _add_flags(subparser, command)
    return parser


def _usage(command: Command) -> str:
    """Return a command's line of usage."""
    words = ["%(prog)s [options]"]
    for name in command.positional:
        words.append("DUMPS..." if name == "dumps" else OPTIONS[name].metavar)
    if "push" in command.options:
        words.append("[--push [REMOTE [URL]]]")
    return " ".join(words)


def _add_flags(parser: argparse.ArgumentParser, command: Command) -> None:
    """Add every flag. The help lists only those that the command has a use for."""
    for name, option in OPTIONS.items():
        shared: dict[str, Any] = {
            "default": argparse.SUPPRESS,
            "help": option.help if name in command.options else argparse.SUPPRESS,
        }
        if option.metavar:
            action = "append" if option.repeatable else "store"
            parser.add_argument(FLAGS[name], action=action, metavar=option.metavar, **shared)
        else:
            parser.add_argument(FLAGS[name], nargs="?", metavar="0|1", **shared)


def _require_command(word: str, commands: Mapping[str, Command]) -> None:
    """Raise unless the first word is a command, or asks for the help or the version."""
    if word in commands or word in ("-h", "--help", "--version"):
        return
    hint = "put the command first; see frameport-eval --help"
    if not word.startswith("-"):
        hint = nearest(word, commands, hint)
    raise error("usage", f"unknown command {word}", hint)


def _refuse_mistyped_options(words: list[str], takes_positional: bool) -> None:
    """Raise if a word that argparse has left over was meant as an option.

    That is an unknown `--flag`, or a setting written as doit takes it: `split=all`.
    """
    for word in words:
        name = word.lstrip("-").partition("=")[0].replace("-", "_")
        # A positional argument, such as a path, may have an equals sign in it too.
        could_be_positional = takes_positional and name not in OPTIONS
        is_assignment = "=" in word and not could_be_positional
        is_meant_as_option = word.startswith("--") or is_assignment
        if not is_meant_as_option:
            continue
        if word.startswith("-"):
            cause = f"unknown option {word}"
        else:
            cause = f"{word} is doit's way to write it"
        raise error("usage", cause, nearest(f"--{name}", FLAGS.values(), "see --help"))


def _positional_settings(
    words: list[str], names: tuple[str, ...], given: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the settings that these words give, for a command with these positional `names`."""
    if not words:
        return {}
    if names in _PHRASES:
        return {names[0]: " ".join(words)}
    if "dumps" in names:
        return _snapshot_settings(words, given)
    if len(words) > len(names):
        raise error("usage", f"unexpected argument {words[len(names)]}", "see --help")
    return dict(zip(names, words, strict=False))


def _snapshot_settings(words: list[str], given: Mapping[str, Any]) -> dict[str, Any]:
    """Read `snapshot OUT DUMPS...`. With --out, every word is a folder of dumps."""
    settings: dict[str, Any] = {}
    folders = words
    if "out" not in given:
        settings["out"] = words[0]
        folders = words[1:]
    if folders:
        settings["dumps"] = [*folders, *given.get("dumps", [])]
    return settings
