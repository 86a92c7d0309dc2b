"""The installed command, `frameport-eval`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from .. import __version__
from ..errors import error, nearest
from ..settings import FILE, FLAGS, OPTIONS, PHRASES, SWITCHES, resolve
from .process import CACHE, Parser, starting

_COMMON = ("checkout", "snapshot", "dumps", "catalog", "python", "cache", "runtime_only", "timeout", "jobs")


def main() -> int:
    with starting():
        from ..graph import plan, tasks  # once Ctrl-C is taken care of

        commands = {view.name: (view.doc, view.positional, view.options) for view in plan.VIEWS}
        commands["clean"] = ("delete the generated results and reports", (), ())
        command, given = _parse(_with_switch_values(sys.argv[1:]), commands)
        settings = resolve(given, Path.cwd(), Path.cwd() / CACHE)
        return tasks.execute(settings, *plan.plan(settings), command)


def _with_switch_values(arguments: list[str]) -> list[str]:
    """A switch takes the next word only if that is a yes or a no: `--verbose 1`, but `--portable OUT`."""
    switches = {FLAGS[name] for name, option in OPTIONS.items() if not option.metavar}
    following = [*arguments[1:], ""]
    return [
        f"{word}=1" if word in switches and after.lower() not in SWITCHES else word
        for word, after in zip(arguments, following, strict=False)
    ]


def _parse(
    arguments: list[str], commands: dict[str, tuple[str, tuple[str, ...], tuple[str, ...]]]
) -> tuple[str, dict[str, Any]]:
    parser = Parser(
        prog="frameport-eval",
        description="Score FramePort's patch rules against its catalog of verified recipes.",
        epilog=f"With nothing configured, commands run on a made-up example. Settings also come from {FILE}.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"frameport-eval {__version__}")
    choices = parser.add_subparsers(dest="_command", metavar="COMMAND", title="commands")
    for name, (doc, positional, options) in commands.items():
        usage = " ".join(
            ["%(prog)s [options]", *(OPTIONS[key].metavar.replace("DIR", key.upper()) for key in positional)]
        )
        usage += "..." * ("dumps" in positional)
        sub = choices.add_parser(name, help=doc, description=f"{doc.capitalize()}.", usage=usage, allow_abbrev=False)
        for key, option in OPTIONS.items() if name in arguments else ():
            sub.add_argument(
                FLAGS[key],
                action="append" if key == "dumps" else "store",
                nargs=None if option.metavar else "?",
                metavar=option.metavar or "0|1",
                default=argparse.SUPPRESS,
                help=option.help if key in (*_COMMON, *positional, *options) else argparse.SUPPRESS,
            )
    if not arguments:
        parser.print_help(sys.stderr)
        raise SystemExit(2)
    if (first := arguments[0]) not in (*commands, "-h", "--help", "--version"):
        hint = "put the command first; see frameport-eval --help"
        raise error(f"unknown command {first}", hint if first.startswith("-") else nearest(first, commands, hint))
    parsed, words = parser.parse_known_args(arguments)
    given = vars(parsed)
    command = given.pop("_command")
    return command, given | _positional(words, commands[command][1], given)


def _positional(words: list[str], names: tuple[str, ...], given: dict[str, Any]) -> dict[str, Any]:
    for word in words:
        key = word.lstrip("-").partition("=")[0].replace("-", "_")
        if word.startswith("--") or ("=" in word and (not names or key in OPTIONS)):
            flag = nearest(f"--{key}", FLAGS.values(), "see --help")
            raise error(f"unknown option {word}" if word.startswith("-") else f"{word} is doit's way to write it", flag)
    if not words:
        return {}
    if names in PHRASES:
        return {names[0]: " ".join(words)}
    if "dumps" in names:
        found: dict[str, Any] = {} if "out" in given else {"out": words.pop(0)}
        return found | ({"dumps": [*words, *given.get("dumps", [])]} if words else {})
    if len(words) > len(names):
        raise error(f"unexpected argument {words[len(names)]}", "see --help")
    return dict(zip(names, words, strict=False))
