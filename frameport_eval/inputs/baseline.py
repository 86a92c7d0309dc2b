"""The baseline file: accepted results that users commit. One block a game and one item a line, so that it merges."""

import yaml
from yaml import Node

from ..errors import EvalError, Problem, error, has_errors
from ..records import Baseline, BaselineGame
from ..settings import BASELINE_MEGABYTES
from . import yaml_tree
from .values import Reader

VERSION = 1
FLOORS = ("exact_ratio", "f1")
HEADER = "# Accepted results of frameport-eval. `accept` writes this file, and `check` compares with it.\n"


def encode(baseline: Baseline) -> bytes:
    games = {
        package: {name: held for name, held in game.items() if held}
        for package, game in sorted(baseline["games"].items())
    }
    document = {"version": VERSION, "floors": baseline["floors"], "games": games}
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return (HEADER + yaml.dump(document, Dumper=dumper, sort_keys=False, allow_unicode=True, width=2**20)).encode()


def parse(data: bytes) -> Baseline:
    reader = Reader()

    def section(name: str, node: Node | None) -> dict[str, Node]:
        return {key: value for key, (_, value) in reader.mapping(name, node).items()}

    def floor(name: str) -> float:
        value = reader.setting(name, floors[name]) if name in floors else None
        if isinstance(value, int | float) and 0 <= value <= 1:
            return value
        reader.report(
            "error", floors.get(name, root), f"the floor {name} is not a number from 0 to 1", "run accept again"
        )
        return 0

    def game(package: str, node: Node) -> BaselineGame:
        fields = section(package, node)
        split = reader.text("split", fields.pop("split", None))
        lists = {name: list(reader.names(name, held)) for name, held in fields.items()}
        found: BaselineGame = {
            "split": split,
            "right": lists.pop("right", []),
            "disagreements": lists.pop("disagreements", []),
            "gaps": lists.pop("gaps", []),
            "given": lists.pop("given", []),
        }
        if split not in ("dev", "holdout") or lists:
            cause = f"{package} has the unknown key {next(iter(lists))}" if lists else f"{package} has no valid split"
            reader.report("error", node, cause, "run accept again")
        return found

    root = yaml_tree.parse(data, BASELINE_MEGABYTES, reader.problems)
    top = section("the baseline", root)
    if not {"version", "floors", "games"} <= top.keys():
        raise error("this is not a whole baseline", "check the setting baseline, or run accept again", line=1)
    if (version := reader.text("version", top["version"])) != str(VERSION):
        raise NewerFormatError(
            Problem("error", f"unknown baseline version {version}", "upgrade frameport-eval", line=1)
        )
    floors = section("floors", top["floors"])
    baseline: Baseline = {
        "floors": {name: floor(name) for name in FLOORS},
        "games": {package: game(package, node) for package, node in section("games", top["games"]).items()},
    }
    if has_errors(reader.problems):
        raise EvalError(*(problem for problem in reader.problems if problem.level == "error"))
    return baseline


class NewerFormatError(EvalError):
    """A later release wrote the file, so this one must not replace it."""


def may_replace(data: bytes) -> bool:
    """True of a baseline, even one that a merge has left broken. False of any other file."""
    try:
        parse(data)
    except NewerFormatError:
        return False
    except EvalError:
        return not data.strip() or b"floors:" in data or data.startswith(HEADER[:30].encode())
    return True
