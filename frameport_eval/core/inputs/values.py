"""Read typed values from YAML nodes.

A mistake with only one meaning gives that meaning and a warning. Any other gives an error.
"""

from contextlib import suppress

from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.constructor import SafeConstructor

from frameport_eval.core.errors import Level, Problem
from frameport_eval.core.records import Value
from frameport_eval.core.settings.parsers import SWITCHES

from . import dates, numbers
from .numbers import LONGEST_NUMBER
from .yaml_tree import CONSTRUCTOR_ERRORS, items, kind_of, line_of

_FLAG_WORDS = SWITCHES | {"y": True, "n": False}


def _as_yaml_reads(node: Node) -> str:
    """Return, for a message, the number or the switch that YAML makes of a node."""
    with suppress(*CONSTRUCTOR_ERRORS):
        if len(node.value) <= LONGEST_NUMBER:
            return str(SafeConstructor().construct_object(node))
    return "a number"


class Reader:
    """Reads values, and collects their problems.

    Each method takes the value's name, for messages, and its node, or None if it is absent.
    """

    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def report(self, level: Level, node: Node, cause: str, hint: str) -> None:
        """Add a problem at the node's line."""
        self.problems.append(Problem(level, "bad-value", cause, hint, line=line_of(node)))

    def text(self, name: str, node: Node | None) -> str:
        """Read a single value as it was typed. An absent or null one is empty."""
        if node is None or kind_of(node) == "null":
            return ""
        if not isinstance(node, ScalarNode):
            hint = "write one value, in quotes if it has brackets"
            self.report("error", node, f"{name} is not a single value", hint)
            return ""
        return str(node.value)

    def exact_text(self, name: str, node: Node | None) -> str:
        """Read text, and warn if FramePort gets something else, as for a bare on, 010 or 1.10."""
        typed = self.text(name, node)
        if node and typed and kind_of(node) in ("bool", "int", "float"):
            read = _as_yaml_reads(node)
            if read != typed:
                cause = f"FramePort reads {name} {typed[:40]} as {read}"
                self.report("warning", node, cause, "put it in quotes")
        return typed

    def word(self, name: str, node: Node | None, lower: bool = False) -> str:
        """Read text, strip it and perhaps lower its case, and warn if that changes it."""
        typed = self.text(name, node)
        meant = typed.strip().lower() if lower else typed.strip()
        if node and meant != typed:
            self.report("warning", node, f"{name} '{typed}' is read as {meant}", f"write {meant}")
        return meant

    def flag(self, name: str, node: Node | None) -> bool:
        """Read true or false. An absent or empty value is false."""
        typed = self.text(name, node).strip().lower()
        if not node or not typed:
            return False
        meant = _FLAG_WORDS.get(typed)
        if meant is None:
            self.report("error", node, f"{name} cannot be {node.value}", "write true or false")
        elif kind_of(node) == "str":
            cause = f"{name} is text, read as {str(meant).lower()}"
            self.report("warning", node, cause, "write true or false, without quotes")
        return bool(meant)

    def day(self, name: str, node: Node | None) -> str:
        """Read a date as YYYY-MM-DD. An absent or unusable one is empty."""
        typed = self.text(name, node)
        if not node or not typed.strip():
            return ""
        if dates.is_iso(typed):
            return typed
        meanings = dates.meanings(typed.strip()) if len(typed) <= LONGEST_NUMBER else []
        if len(meanings) == 1:
            [meant] = meanings
            self.report("warning", node, f"{name} {typed} is read as {meant}", f"write '{meant}'")
            return meant
        if meanings:
            hint = f"write {' or '.join(meanings)}"
            self.report("error", node, f"{name} {typed} is ambiguous", hint)
        else:
            cause = f"{name} {typed[:40]} is not a date"
            self.report("error", node, cause, "write it as YYYY-MM-DD")
        return ""

    def names(self, name: str, node: Node | None) -> dict[str, int]:
        """Read a list of ids, and map each to its line."""
        if node is None or self._warn_if_empty(name, node):
            return {}
        if isinstance(node, ScalarNode):
            words = node.value.replace(",", " ").split()
            hint = f"write {name}: [{', '.join(words)}]"
            self.report("warning", node, f"{name} is not a list", hint)
            return dict.fromkeys(words, line_of(node))
        if not isinstance(node, SequenceNode):
            hint = "put each id on a line that starts with '- '"
            self.report("error", node, f"{name} is not a list", hint)
            return {}
        lines: dict[str, int] = {}
        item_name = f"an item of {name}"
        for item in node.value:
            if self._warn_if_empty(item_name, item):
                continue
            if word := self.word(item_name, item):
                lines.setdefault(word, line_of(item))
        return lines

    def mapping(self, name: str, node: Node | None) -> dict[str, tuple[Node, Node]]:
        """Read a mapping, and map each key's text to the nodes of the key and its value."""
        if node is None or self._warn_if_empty(name, node):
            return {}
        if not isinstance(node, MappingNode):
            hint = "write indented `key: value` lines under it"
            self.report("error", node, f"{name} is not a mapping", hint)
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
        """Read a number or a switch, or else text."""
        if kind_of(node) == "null":
            self.report("error", node, f"{name} has no value", "give it one, or delete the line")
            return None
        if kind_of(node) == "str":
            value = self._number_in_text(name, node)
        else:
            value = self.data(name, node)
        if isinstance(value, bool | float) and value in (0, 1):
            return int(value)  # true, 1.0 and 1 are the same setting
        return value

    def data(self, name: str, node: Node) -> Value:
        """Read any value, as JSON can hold it."""
        if isinstance(node, MappingNode):
            return {key: self.data(name, value) for key, (_, value) in items(node).items()}
        if isinstance(node, SequenceNode):
            return [self.data(name, item) for item in node.value]
        kind = kind_of(node)
        if kind == "bool":
            return self.flag(name, node)
        if kind in ("int", "float"):
            return self._number(name, node)
        if kind == "null":
            return None
        return node.value

    def _number(self, name: str, node: Node) -> Value:
        """Read a value that YAML takes for a number, as its writer meant it."""
        typed = node.value
        if len(typed) > LONGEST_NUMBER:
            return self._refuse_number(name, node)
        if ":" in typed:  # 16:9 is meant as text
            return self.exact_text(name, node)
        is_tagged_block = typed.endswith("\n")  # as in `!!int |`, which is left to YAML
        if numbers.looks_base_60_or_8(typed) and not is_tagged_block:  # 072 is meant as 72
            return self._number_in_text(name, node)
        with suppress(*CONSTRUCTOR_ERRORS):
            return self._bounded(name, node, SafeConstructor().construct_object(node))
        return self._refuse_number(name, node)

    def _number_in_text(self, name: str, node: Node) -> Value:
        """Read the number that a text stands for, with a warning. Other text stays as it is."""
        typed = node.value.strip().replace("\u2212", "-")
        if len(typed) > LONGEST_NUMBER:
            return node.value
        meant = numbers.meaning(typed)
        if meant is not None:
            cause = f"{name} '{node.value}' is read as the number {meant}"
            self.report("warning", node, cause, f"write {meant}")
            return self._bounded(name, node, meant)
        if numbers.is_ambiguous(typed):
            hint = "write a plain number, such as 2500 or 0.75"
            self.report("error", node, f"{name} {node.value} is ambiguous", hint)
        elif numbers.is_decorated(typed):
            cause = f"{name} '{node.value}' is text, not a number"
            self.report("warning", node, cause, "write the bare number")
        return node.value

    def _bounded(self, name: str, node: Node, number: float) -> float:
        """Return the number if it fits in 64 bits, which NaN and infinity do not."""
        if abs(number) < 2**63:
            return number
        return self._refuse_number(name, node)

    def _refuse_number(self, name: str, node: Node) -> int:
        """Report an unusable number, and return 0 to stand in for it."""
        hint = "write an ordinary number, or put it in quotes"
        self.report("error", node, f"{name} cannot be {node.value[:30]}", hint)
        return 0

    def _warn_if_empty(self, name: str, node: Node) -> bool:
        """Warn if the value is left empty, and return whether it is."""
        empty = kind_of(node) == "null" or node.value == ""
        if empty:
            self.report("warning", node, f"{name} is left empty", "fill it in or delete the line")
        return empty
