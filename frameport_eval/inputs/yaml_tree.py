"""YAML as a tree of nodes. Nodes keep the line of each value, and the text as it was typed: `1.10`, `off`."""

import re
from contextlib import suppress

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ..schema.errors import EvalError, Problem, error
from ..system.files import line_at

MAX_DEPTH = 50
TAG = "tag:yaml.org,2002:"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONFLICT = re.compile(rb"(?m)^(?:<{7}|>{7})(?: |\r?$)")


def line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def kind_of(node: Node) -> str:
    """What YAML takes the node for: str, int, float, bool, null, timestamp, seq or map."""
    return str(node.tag).removeprefix(TAG)


def parse(data: bytes, megabytes: int, repeats: list[Problem]) -> MappingNode:
    """The document's top mapping. `megabytes` bounds what its aliases may expand to.

    Repeated keys are added to `repeats`, not raised, since the rest of the file can still be judged.
    """
    if conflict := _CONFLICT.search(data):
        line = line_at(data, conflict.start())
        raise error("merge-conflict markers", "finish the merge and delete the markers", line=line)
    try:
        root = yaml.compose(data, _LOADER)
    except yaml.reader.ReaderError as failure:
        line = line_at(data, failure.position)
        if "control" in failure.reason or "special" in failure.reason:
            raise error("a control character", "delete it, and save the file as UTF-8", line=line) from None
        raise error("not UTF-8 text (Windows-1252?)", "save the file as UTF-8", line=line) from None
    except yaml.MarkedYAMLError as failure:
        raise _syntax_error(failure, data) from None
    except RecursionError:
        raise _too_deep(1) from None
    if root is None or kind_of(root) == "null":
        raise error("the file is empty", "fill it in or delete it", line=1)
    if not isinstance(root, MappingNode):
        raise error(
            "the file is not a list of `key: value` lines", "put each key on a line of its own", line=line_of(root)
        )
    if _measure(root, 1, {}, repeats)[0] > megabytes * 2**20:
        raise error(f"its aliases expand to more than {megabytes} MB", "write the values out", line=1)
    return root


def items(node: MappingNode) -> dict[str, tuple[Node, Node]]:
    """Key text -> key and value, with `<<` merges applied."""
    merged: dict[str, tuple[Node, Node]] = {}
    own: dict[str, tuple[Node, Node]] = {}
    for key, value in node.value:
        if kind_of(key) != "merge":
            own[key.value] = key, value
            continue
        sources = value.value if isinstance(value, SequenceNode) else [value]
        for source in reversed(sources):
            if not isinstance(source, MappingNode):
                raise error("`<<` merges something that has no keys", "point it at a mapping", line=line_of(key))
            merged |= items(source)
    return merged | own


def _measure(node: Node, depth: int, seen: dict[int, tuple[int, int]], repeats: list[Problem]) -> tuple[int, int]:
    """The expanded size and the height of a node, visiting an aliased one only once. Collects repeated keys."""
    if isinstance(node, ScalarNode):
        return len(node.value) + 1, 0
    if id(node) not in seen:
        if depth > MAX_DEPTH:
            raise _too_deep(line_of(node))
        children = node.value
        if isinstance(node, MappingNode):
            _find_repeats(node, repeats)
            children = [part for pair in node.value for part in pair]
        sizes = [_measure(child, depth + 1, seen, repeats) for child in children]
        seen[id(node)] = 1 + sum(size for size, _ in sizes), 1 + max((height for _, height in sizes), default=0)
    if depth + seen[id(node)][1] - 1 > MAX_DEPTH:
        raise _too_deep(line_of(node))
    return seen[id(node)]


def _find_repeats(node: MappingNode, repeats: list[Problem]) -> None:
    first: dict[str, int] = {}
    for key, _ in node.value:
        if not isinstance(key, ScalarNode):
            raise error(
                "a key that is not text", "put quotes round any value that starts with { or [", line=line_of(key)
            )
        if key.value in first:
            cause = f"the key {key.value} is repeated (first on line {first[key.value]})"
            repeats.append(Problem("error", cause, "keep one of them", line=line_of(key)))
        first.setdefault(key.value, line_of(key))


def _too_deep(line: int) -> EvalError:
    return error(f"nested more than {MAX_DEPTH} deep", "flatten it", line=line)


def _syntax_error(failure: yaml.MarkedYAMLError, data: bytes) -> EvalError:
    problem = failure.problem or ""
    # For an unclosed quote or a key without a colon, the mistake is where the value began.
    began = "quoted scalar" in (failure.context or "") or "expected ':'" in problem
    mark = failure.context_mark if began else failure.problem_mark
    line = mark.line + 1 if mark else 1
    if "nesting depth" in problem:
        return _too_deep(line)
    with suppress(IndexError):
        if re.match(rb" *\t", data.splitlines()[line - 1]):
            return error("a tab in the indentation", "indent with spaces", line=line)
        if data.splitlines()[line - 1].startswith(b"```"):
            return error("a Markdown code fence", "delete the lines of backticks", line=line)
    if spaced := re.search(rb"(?m)(^ *-?|^[ \w]+:)\xc2\xa0", data):
        line = line_at(data, spaced.end())
        return error("a no-break space, as in text copied from a web page", "type an ordinary space", line=line)
    if "mapping values are not allowed" in problem:
        return error("a colon inside a value", "put the value in quotes, or check the indentation", line=line)
    if "another document" in problem:
        return error("a second `---` starts another document", "keep one document in a file", line=line)
    return error(f"not valid YAML ({problem})", "check the quotes and the indentation", line=line)
