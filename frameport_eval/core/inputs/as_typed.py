"""Find the text in a recipe that YAML would not hand to FramePort as it was typed."""

import re

from yaml import MappingNode, Node, ScalarNode

from frameport_eval.core.errors import Problem

from .numbers import looks_base_60_or_8
from .values import Reader
from .yaml_tree import items, kind_of

# A comment that is meant has a space after its #, or two spaces before it.
_ACCIDENTAL_COMMENT = re.compile(r" (#[^\s#]{1,20})")


def check_mapping(reader: Reader, name: str, node: Node | None, holds_data: bool) -> None:
    """Warn of each name and value, at any depth, that YAML reads as something other than its text.

    In a mapping that `holds_data`, as opposed to text, true, false and null are meant.
    """
    if not isinstance(node, MappingNode):
        return
    for key_text, (key, value) in items(node).items():
        reader.exact_text(f"the name in {name}", key)
        value_name = f"{name}.{key_text}"
        if not isinstance(value, ScalarNode):
            check_mapping(reader, value_name, value, holds_data)
        elif kind_of(value) == "null" and not holds_data:
            cause = f"FramePort reads the empty {value_name} as None"
            reader.report("warning", key, cause, "write '', or a value")
        elif holds_data and (value.value in ("true", "false") or looks_base_60_or_8(value.value)):
            continue  # true and false are meant, and `Reader.data` has warned of 16:9 and 072
        else:
            reader.exact_text(value_name, value)


def check_not_cut_short(reader: Reader, name: str, node: Node | None, lines: list[str]) -> None:
    """Note unquoted text, at any depth, that ends where YAML takes a ` #3` for a comment.

    `lines` are those of the whole file.
    """
    if isinstance(node, MappingNode):
        for key_text, (_, value) in items(node).items():
            check_not_cut_short(reader, f"{name}.{key_text}", value, lines)
        return
    if not isinstance(node, ScalarNode) or node.style or kind_of(node) not in ("str", "null"):
        return
    end = node.end_mark
    if end.line >= len(lines):
        return
    if comment := _ACCIDENTAL_COMMENT.match(lines[end.line], end.column):
        cause = f"{name} is cut short at {comment[1]}, which YAML takes for a comment"
        hint = "put the text in quotes"
        reader.problems.append(Problem("note", "bad-value", cause, hint, line=end.line + 1))
