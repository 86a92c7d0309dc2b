"""The baseline file: accepted results that users commit. One block a game and one item a line, so that it merges."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import orjson
import yaml
from yaml import Node, ScalarNode
from yaml.constructor import ConstructorError, SafeConstructor

from frameport_eval.core.errors import EvalError, Problem, error, has_errors
from frameport_eval.core.inputs import yaml_tree
from frameport_eval.core.inputs.values import LONGEST_NUMBER, Reader
from frameport_eval.core.settings.project import BASELINE_MEGABYTES

from . import states
from .model import Baseline, BaselineGame

FLOORS = ("exact_ratio", "f1")
HEADER = "# Accepted results of frameport-eval. `accept` writes this file, and `check` compares with it.\n"
_ACCEPT_AGAIN = "run accept again"
_LISTS = ("right", "disagreements", "gaps")
_OWN_KEYS = {"1": ("given",), "2": states.KEYS}  # by version: a game's keys beside its split and those lists
_VERSION_LINE = re.compile(rb"""(?m)^["']?version["']? *: *["']?([^\s"'#]*)""")
# Our first two keys, with nothing but comments and merge markers before them.
_OPENING = re.compile(rb"(?:(?:#|[<=>|]{7}|---)[^\n]*\n|\s)*+version: \d+\s+(?:[<=>|]{7}[^\n]*\n)?floors:")


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, _: object) -> bool:
        return True

    def represent_text(self, text: str) -> Any:
        return self.represent_scalar(f"{yaml_tree.TAG}str", text, style="|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def encode(baseline: Baseline, replacing: bytes = b"") -> bytes:
    """Return the baseline as YAML, with the line ends of the file that it is `replacing`."""
    games = {}
    for package, game in sorted(baseline["games"].items()):
        fields = {"split": game["split"], "right": game["right"], "disagreements": game["disagreements"]}
        fields |= {"gaps": game["gaps"], **states.encode_game(package, game, baseline["patches"])}
        games[package] = {name: held for name, held in fields.items() if held or name == "build"}
    document = {"version": baseline["version"], "floors": baseline["floors"], "games": games}
    document |= {"unanalysed": baseline["unanalysed"], "patches": states.encode_patches(baseline["patches"])}
    text = HEADER + yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**20)
    return text.replace("\n", "\r\n" if b"\r\n" in replacing else "\n").encode()


def parse(data: bytes) -> Baseline:
    """Parse a baseline of any version that has been released."""
    reader = Reader()

    def section(name: str, node: Node | None) -> dict[str, Node]:
        return {key: value for key, (_, value) in reader.mapping(name, node).items()}

    def floor(name: str) -> float:
        value = reader.setting(name, floors[name]) if name in floors else None
        if isinstance(value, int | float) and 0 <= value <= 1:
            return value
        reader.report("error", floors.get(name, root), f"the floor {name} is not a number from 0 to 1", _ACCEPT_AGAIN)
        return 0

    def game(package: str, node: Node) -> BaselineGame:
        fields = section(package, node)
        right, disagreements, gaps = (list(reader.names(name, fields.pop(name, None))) for name in _LISTS)
        split = reader.text("split", fields.pop("split", None))
        found: BaselineGame = {"split": split, "right": right, "disagreements": disagreements, "gaps": gaps}
        if unknown := sorted(fields.keys() - _OWN_KEYS[version]):
            reader.report("error", node, f"{package} has the unknown key {unknown[0]}", _ACCEPT_AGAIN)
        elif split not in ("dev", "holdout") and (split or version == "1" or "recipe" in fields):
            reader.report("error", node, f"{package} has no valid split", _ACCEPT_AGAIN)
        elif version == "1":
            found["given"] = list(reader.names("given", fields.get("given")))
        else:
            with _reporting_bad_shape(package, node, reader):
                states.decode_game(package, {name: _value(held) for name, held in fields.items()}, patches, found)
        return found

    root = yaml_tree.parse(data, BASELINE_MEGABYTES, reader.problems)
    top = section("the baseline", root)
    version = reader.text("version", top.get("version"))
    if version and version not in _OWN_KEYS and ({"floors", "games"} <= top.keys() or _looks_like_ours(data)):
        cause = f"unknown baseline version {version}"
        raise NewerFormatError(Problem("error", "bad-baseline", cause, "upgrade frameport-eval", line=1))
    required = {"floors", "games", "patches"} if version == "2" else {"floors", "games"}
    if not version or not required <= top.keys():
        hint = "check the setting baseline, or run accept again"
        raise error("bad-baseline", "this is not a whole baseline", hint, line=1)
    floors = section("floors", top["floors"])
    patches = {}
    with _reporting_bad_shape("patches", top.get("patches", root), reader):
        patches = states.decode_patches(_value(top["patches"]) if "patches" in top else {})
    baseline: Baseline = {
        "version": int(version),
        "floors": {name: floor(name) for name in FLOORS},
        "patches": patches,
        "unanalysed": list(reader.names("unanalysed", top.get("unanalysed"))),
        "games": {package: game(package, node) for package, node in section("games", top["games"]).items()},
    }
    if has_errors(reader.problems):
        raise EvalError(*(problem for problem in reader.problems if problem.level == "error"))
    return baseline


class _Constructor(SafeConstructor):
    """Builds only values that a result can hold, and names the place of any other."""

    def construct_object(self, node: Node, deep: bool = False) -> Any:
        if not isinstance(node, ScalarNode):
            return super().construct_object(node, deep)
        with suppress(*yaml_tree.CONSTRUCTOR_ERRORS):
            if yaml_tree.kind_of(node) == "str":
                return node.value
            if len(node.value) <= LONGEST_NUMBER:
                value = super().construct_object(node, deep)
                json.dumps(value, allow_nan=False)
                orjson.dumps(value)  # refuses a number of over 64 bits
                return value
        raise ConstructorError(problem_mark=node.start_mark)


def _value(node: Node) -> Any:
    return _Constructor().construct_document(node)


@contextmanager
def _reporting_bad_shape(name: str, node: Node, reader: Reader) -> Iterator[None]:
    try:
        yield
    except yaml_tree.CONSTRUCTOR_ERRORS as failure:
        mark = getattr(failure, "problem_mark", None) or node.start_mark
        cause = f"{name} is not as accept writes it"
        reader.problems.append(Problem("error", "bad-baseline", cause, _ACCEPT_AGAIN, line=mark.line + 1))


class NewerFormatError(EvalError):
    """A later release wrote the file, so this one must not replace it."""


def may_replace(data: bytes) -> bool:
    """Whether `accept` may overwrite this: a baseline, even one that a merge broke, but not a later release's."""
    try:
        parse(data)
    except NewerFormatError:
        return False
    except EvalError:
        versions = {version.decode("latin-1") for version in _VERSION_LINE.findall(data)}
        return not data.strip() or (_looks_like_ours(data) and versions <= _OWN_KEYS.keys())
    return True


def _looks_like_ours(data: bytes) -> bool:
    start = data[:4096].removeprefix(codecs.BOM_UTF8)
    return start.startswith(HEADER[:36].encode()) or bool(_OPENING.match(start))
