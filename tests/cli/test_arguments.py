"""The command line of `frameport-eval`."""

import pytest

from frameport_eval.cli.arguments import parse, rough_flags
from frameport_eval.cli.tasks import COMMANDS
from frameport_eval.core.errors import EvalError


@pytest.mark.parametrize(
    ("line", "given"),
    [
        ("eval", {}),
        ("eval --split all --verbose", {"split": "all", "verbose": "1"}),
        ("eval --verbose no", {"verbose": "no"}),
        ("eval --verbose=maybe", {"verbose": "maybe"}),
        ("explain quiet orchard", {"name": "quiet orchard"}),
        ("explain --verbose quiet orchard", {"verbose": "1", "name": "quiet orchard"}),
        ("snapshot out a --dumps b", {"out": "out", "dumps": ["a", "b"]}),
        ("snapshot --out out a", {"out": "out", "dumps": ["a"]}),
        ("snapshot --portable out", {"portable": "1", "out": "out"}),
        ("explain --verbose Tic Tac Tic", {"verbose": "1", "name": "Tic Tac Tic"}),
        (
            "snapshot --cache d --portable out d",
            {"cache": "d", "portable": "1", "out": "out", "dumps": ["d"]},
        ),
        ("check --push no address", {"push": "1", "remote": "no", "url": "address"}),
    ],
)
def test_the_settings_that_a_line_gives(line, given):
    words = line.split()
    assert parse(words, COMMANDS) == (COMMANDS[words[0]], given)


@pytest.mark.parametrize(
    ("line", "cause", "suggestion"),
    [
        ("evl", "unknown command evl", "eval"),
        ("--split all eval", "unknown command --split", "put the command first"),
        ("eval --splt all", "unknown option --splt", "--split"),
        ("eval split=all", "split=all is doit's way to write it", "--split"),
        ("eval more", "unexpected argument more", "--help"),
        ("eval --split", "argument --split: expected one argument", "eval --help"),
    ],
)
def test_bad_usage_says_what_to_do(line, cause, suggestion):
    with pytest.raises(EvalError) as raised:
        parse(line.split(), COMMANDS)
    [problem] = raised.value.problems
    assert problem.code == "usage"
    assert problem.cause == cause
    assert suggestion in problem.hint


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("evl --format json", {"format": "json"}),
        ("eval --nonsense=1 --format=json", {"nonsense": "1", "format": "json"}),
        ("explain --brief game --quiet no", {"brief": "1", "quiet": "no"}),
    ],
)
def test_the_flags_of_even_a_bad_line_are_read(line, flags):
    assert rough_flags(line.split()) == flags
