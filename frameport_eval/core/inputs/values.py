"""Read typed values from YAML nodes. A slip with one meaning gives that and a warning; any other gives an error."""

import math
import re
from contextlib import suppress

from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.constructor import SafeConstructor

from frameport_eval.core.errors import Level, Problem
from frameport_eval.core.records import Value
from frameport_eval.core.settings.parsers import SWITCHES

from . import dates
from .yaml_tree import CONSTRUCTOR_ERRORS, items, kind_of, line_of

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([ '’\u00a0\u202f]\d{3})+(\.\d+)?", re.ASCII)  # noqa: RUF001
_DECORATED = re.compile(
    r"[\u2018\u201c][\d.]+[\u2019\u201d]|[\d.]+ ?(#.*|[A-Za-z]{1,3})"
)  # curly quotes, or a unit
_NUMBER_LIKE = re.compile(r"[-+\u2212]?[\d.,]*\d[\d.,]*\s*%?")
LONGEST_NUMBER = 100


def looks_base_60_or_8(typed: str) -> bool:
    """Return whether the text is like 16:9, which YAML reads in base 60, or 072, which it reads in base 8."""
    return bool(re.search(r":|^[-+]?0\d+$", typed))


def _as_yaml_reads(node: Node) -> str:
    with suppress(*CONSTRUCTOR_ERRORS):
        if len(node.value) <= LONGEST_NUMBER:
            return str(SafeConstructor().construct_object(node))
    return "a number"


class Reader:
    """Reads values and collects their problems. Each method takes a name for messages, and a node or None if absent."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def report(self, level: Level, node: Node, cause: str, hint: str) -> None:
        self.problems.append(Problem(level, "bad-value", cause, hint, line=line_of(node)))

    def text(self, name: str, node: Node | None) -> str:
        if node is None or kind_of(node) == "null":
            return ""
        if not isinstance(node, ScalarNode):
            self.report(
                "error",
                node,
                f"{name} is not a single value",
                "write one value, in quotes if it has brackets",
            )
            return ""
        return str(node.value)

    def exact_text(self, name: str, node: Node | None) -> str:
        """Read text, and warn if FramePort would get something else, as it does for a bare on, 010 or 1.10."""
        typed = self.text(name, node)
        if node and typed and kind_of(node) in ("bool", "int", "float"):
            read = _as_yaml_reads(node)
            if read != typed:
                self.report(
                    "warning",
                    node,
                    f"FramePort reads {name} {typed[:40]} as {read}",
                    "put it in quotes",
                )
        return typed

    def word(self, name: str, node: Node | None, lower: bool = False) -> str:
        """Read text without the spaces round it, perhaps in lower case, and warn if that changes it."""
        typed = self.text(name, node)
        meant = typed.strip().lower() if lower else typed.strip()
        if node and meant != typed:
            self.report("warning", node, f"{name} '{typed}' is read as {meant}", f"write {meant}")
        return meant

    def flag(self, name: str, node: Node | None) -> bool:
        typed = self.text(name, node).strip().lower()
        if not node or not typed:
            return False
        meant = (SWITCHES | {"y": True, "n": False}).get(typed)
        if meant is None:
            self.report("error", node, f"{name} cannot be {node.value}", "write true or false")
        elif kind_of(node) == "str":
            cause = f"{name} is text, read as {str(meant).lower()}"
            self.report("warning", node, cause, "write true or false, without quotes")
        return bool(meant)

    def day(self, name: str, node: Node | None) -> str:
        typed = self.text(name, node)
        if not node or not typed.strip() or dates.is_iso(typed):
            return typed.strip()
        meanings = dates.meanings(typed.strip()) if len(typed) <= LONGEST_NUMBER else []
        if len(meanings) == 1:
            self.report(
                "warning",
                node,
                f"{name} {typed} is read as {meanings[0]}",
                f"write '{meanings[0]}'",
            )
            return meanings[0]
        if meanings:
            self.report(
                "error", node, f"{name} {typed} is ambiguous", f"write {' or '.join(meanings)}"
            )
        else:
            self.report(
                "error", node, f"{name} {typed[:40]} is not a date", "write it as YYYY-MM-DD"
            )
        return ""

    def names(self, name: str, node: Node | None) -> dict[str, int]:
        """Read a list of ids, and map each to its line."""
        if node is None or self._warn_if_empty(name, node):
            return {}
        if isinstance(node, ScalarNode):
            found = node.value.replace(",", " ").split()
            self.report(
                "warning", node, f"{name} is not a list", f"write {name}: [{', '.join(found)}]"
            )
            return dict.fromkeys(found, line_of(node))
        if not isinstance(node, SequenceNode):
            self.report(
                "error",
                node,
                f"{name} is not a list",
                "put each id on a line that starts with '- '",
            )
            return {}
        lines: dict[str, int] = {}
        item_name = f"an item of {name}"
        for item in node.value:
            if not self._warn_if_empty(item_name, item) and (word := self.word(item_name, item)):
                lines.setdefault(word, line_of(item))
        return lines

    def mapping(self, name: str, node: Node | None) -> dict[str, tuple[Node, Node]]:
        if node is None or self._warn_if_empty(name, node):
            return {}
        if not isinstance(node, MappingNode):
            self.report(
                "error",
                node,
                f"{name} is not a mapping",
                "write indented `key: value` lines under it",
            )
            return {}
        return items(node)

    def fields(self, name: str, node: Node | None) -> dict[str, tuple[Node, Node]]:
        """Read a mapping whose keys are FramePort's own, and so in lower case."""
        found: dict[str, tuple[Node, Node]] = {}
        for typed, (key, value) in self.mapping(name, node).items():
            meant = self.word("the key", key, lower=True)
            if meant in found:
                self.report("error", key, f"the key {typed} is repeated", "keep one of them")
            found[meant] = key, value
        return found

    def setting(self, name: str, node: Node) -> Value:
        """Read a number or a switch, or else text. True, 1.0 and 1 are the same setting, so all three give 1."""
        if kind_of(node) == "null":
            self.report("error", node, f"{name} has no value", "give it one, or delete the line")
            return None
        value = (
            self._number_in_text(name, node) if kind_of(node) == "str" else self.data(name, node)
        )
        return int(value) if isinstance(value, bool | float) and value in (0, 1) else value

    def data(self, name: str, node: Node) -> Value:
        """Read any value, as JSON can hold it."""
        if isinstance(node, MappingNode):
            return {key: self.data(name, value) for key, (_, value) in items(node).items()}
        if isinstance(node, SequenceNode):
            return [self.data(name, item) for item in node.value]
        kind = kind_of(node)
        if kind == "bool":
            return self.flag(name, node)
        if kind not in ("int", "float"):
            return None if kind == "null" else node.value
        if len(node.value) > LONGEST_NUMBER:
            return self._bounded(name, node, math.nan)
        if looks_base_60_or_8(node.value):
            if ":" in node.value:  # 16:9 is meant as text
                return self.exact_text(name, node)
            if not node.value.endswith(
                "\n"
            ):  # 072 is meant as 72, unless it is a block tagged !!int
                return self._number_in_text(name, node)
        with suppress(*CONSTRUCTOR_ERRORS):
            return self._bounded(name, node, SafeConstructor().construct_object(node))
        return self._bounded(name, node, math.nan)

    def _number_in_text(self, name: str, node: Node) -> Value:
        typed = node.value.strip().replace("\u2212", "-")
        if (
            len(typed) > LONGEST_NUMBER
        ):  # the patterns below would take minutes over thousands of digits
            return node.value
        if re.fullmatch(r"[-+]?\d+,\d+", typed) and not re.fullmatch(
            r"[-+]?[1-9]\d{0,2},\d{3}", typed
        ):
            typed = typed.replace(",", ".")
        elif _GROUPED.fullmatch(typed):
            typed = re.sub(r"[^-\d.]", "", typed)
        if _NUMBER.fullmatch(typed):
            number = float(typed)
            meant = int(number) if typed.lstrip("+-").isdigit() and number < 2**53 else number
        elif typed.lower() in SWITCHES:
            meant = int(SWITCHES[typed.lower()])
        else:
            if _NUMBER_LIKE.fullmatch(typed) and (typed.count(",") == 1 or typed.endswith("%")):
                hint = "write a plain number, such as 2500 or 0.75"
                self.report("error", node, f"{name} {node.value} is ambiguous", hint)
            elif _DECORATED.fullmatch(typed):
                self.report(
                    "warning",
                    node,
                    f"{name} '{node.value}' is text, not a number",
                    "write the bare number",
                )
            return node.value
        self.report(
            "warning",
            node,
            f"{name} '{node.value}' is read as the number {meant}",
            f"write {meant}",
        )
        return self._bounded(name, node, meant)

    def _bounded(self, name: str, node: Node, number: float) -> float:
        if abs(number) < 2**63:
            return number
        hint = "write an ordinary number, or put it in quotes"
        self.report("error", node, f"{name} cannot be {node.value[:30]}", hint)
        return 0

    def _warn_if_empty(self, name: str, node: Node) -> bool:
        empty = kind_of(node) == "null" or node.value == ""
        if empty:
            self.report("warning", node, f"{name} is left empty", "fill it in or delete the line")
        return empty
