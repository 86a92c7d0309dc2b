"""Parsing the command line of `frameport-eval`."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NoReturn

from frameport_eval import __version__
from frameport_eval.core.errors import error
from frameport_eval.core.graph.commands import Command
from frameport_eval.core.settings.options import FLAGS, OPTIONS
from frameport_eval.core.settings.parsers import SWITCHES
from frameport_eval.core.settings.project import FILE
from frameport_eval.core.wording import nearest

_PHRASES = (("name",), ("command",))  # positional settings that take all the words as one value
_HOOK_WORDS = ("remote", "url")  # what git passes to a pre-push hook
_WORDS = "words after switches"  # the key under which `Switch` keeps the words that are not its own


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
    parsed, words = parser.parse_known_args(arguments)
    given = vars(parsed)
    command = commands[arguments[0]]
    if _WORDS in given:
        words = sorted([*words, *given.pop(_WORDS)], key=arguments.index)
    is_hook = command.name == "check" and "push" in given
    names = _HOOK_WORDS if is_hook else command.positional
    _require_no_option(words, names)
    return command, given | _positional_settings(words, names, given)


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
            values[name] = "1"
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
            _add_flags(subparser, command, arguments)
    return parser


def _usage(command: Command) -> str:
    """Return a command's line of usage."""
    words = ["%(prog)s [options]"]
    for name in command.positional:
        words.append("DUMPS..." if name == "dumps" else OPTIONS[name].metavar)
    if "push" in command.options:
        words.append("[--push [REMOTE [URL]]]")
    return " ".join(words)


def _add_flags(parser: argparse.ArgumentParser, command: Command, arguments: list[str]) -> None:
    """Add every flag. The help lists only those that the command has a use for."""

    class Switch(argparse.Action):
        """A flag that a yes or a no may follow. In `--portable OUT`, the word is not its own."""

        def __call__(
            self, _: Any, parsed: argparse.Namespace, word: Any, flag: str | None = None
        ) -> None:
            value = "1"
            if word is not None:
                if _is_value_of(str(flag), word, arguments):
                    value = word
                else:
                    vars(parsed).setdefault(_WORDS, []).append(word)
            setattr(parsed, self.dest, value)

    for name, option in OPTIONS.items():
        shared: dict[str, Any] = {
            "default": argparse.SUPPRESS,
            "help": option.help if name in command.options else argparse.SUPPRESS,
        }
        if option.metavar:
            action = "append" if option.repeatable else "store"
            parser.add_argument(FLAGS[name], action=action, metavar=option.metavar, **shared)
        else:
            parser.add_argument(FLAGS[name], action=Switch, nargs="?", metavar="0|1", **shared)


def _is_value_of(switch: str, word: str, arguments: list[str]) -> bool:
    """Whether the word after a switch is its value, and not a positional argument."""
    if f"{switch}={word}" in arguments:
        return True
    return word.lower() in SWITCHES and switch != "--push"  # a remote may have any name


def _require_command(word: str, commands: Mapping[str, Command]) -> None:
    """Raise unless the first word is a command, or asks for the help or the version."""
    if word in commands or word in ("-h", "--help", "--version"):
        return
    hint = "put the command first; see frameport-eval --help"
    if not word.startswith("-"):
        hint = nearest(word, commands, hint)
    raise error("usage", f"unknown command {word}", hint)


def _require_no_option(words: list[str], names: Sequence[str]) -> None:
    """Raise if a word that argparse has left over is an unknown option, or a `name=value`."""
    for word in words:
        key = word.lstrip("-").partition("=")[0].replace("-", "_")
        is_assignment = "=" in word and (not names or key in OPTIONS)
        if not (word.startswith("--") or is_assignment):
            continue
        if word.startswith("-"):
            cause = f"unknown option {word}"
        else:
            cause = f"{word} is doit's way to write it"
        raise error("usage", cause, nearest(f"--{key}", FLAGS.values(), "see --help"))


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
