"""Parse YAML into a tree of nodes.

A node keeps its value's line, and its text as it was typed, such as `1.10` or `off`.
"""

import re
from itertools import chain
from typing import NamedTuple

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from frameport_eval.core.errors import EvalError, Problem, error
from frameport_eval.core.system.files import line_at

MAX_DEPTH = 50
MAX_VALUES = 1_500_000  # a node takes about 400 bytes; a baseline has about 40 for a game
# PyYAML builds a value without checking its text: `!!bool x` is a KeyError, and `!!int ""` an
# IndexError.
CONSTRUCTOR_ERRORS = (
    yaml.YAMLError,
    ArithmeticError,
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
)
TAG = "tag:yaml.org,2002:"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONFLICT = re.compile(rb"(?m)^(?:<{7}|>{7})(?: |\r?$)")


def line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def kind_of(node: Node) -> str:
    """Return what YAML takes the node for: str, int, float, bool, null, timestamp, seq or map."""
    if isinstance(node, ScalarNode):
        return str(node.tag).removeprefix(TAG)
    # A collection's tag is ignored: `!!str [a]` is no text.
    return "map" if isinstance(node, MappingNode) else "seq"


def parse(data: bytes, megabytes: int, repeats: list[Problem]) -> MappingNode:
    """Return the document's top mapping. `megabytes` bounds what its aliases may expand to.

    Repeated keys are added to `repeats`, not raised, since the rest can still be checked.
    """
    if conflict := _CONFLICT.search(data):
        line = line_at(data, conflict.start())
        raise _bad_yaml("merge-conflict markers", "finish the merge and delete the markers", line)
    root = _compose(data)
    if root is None or kind_of(root) == "null":
        raise _bad_yaml("the file is empty", "fill it in or delete it", 1)
    if not isinstance(root, MappingNode):
        hint = "put each key on a line of its own"
        raise _bad_yaml("the file is not a list of `key: value` lines", hint, line_of(root))
    size = _measure(root, 1, {}, repeats)
    if size.characters > megabytes * 2**20:
        cause = f"its aliases expand to more than {megabytes} MB"
        raise error("too-large", cause, "write the values out", line=1)
    if size.values > MAX_VALUES:
        raise _too_many_values()
    return root


def _compose(data: bytes) -> Node | None:
    """Have PyYAML build the tree, and turn each of its failures into an `EvalError`."""
    try:
        if len(data) > MAX_VALUES:  # a shorter file cannot spell out too many
            _refuse_too_many_values(data)
        root: Node | None = yaml.compose(data, _LOADER)
    except yaml.reader.ReaderError as failure:
        raise _encoding_error(failure, data) from None
    except yaml.MarkedYAMLError as failure:
        raise _syntax_error(failure, data) from None
    except UnicodeDecodeError:
        cause = "a tag with an invalid % escape"
        raise _bad_yaml(cause, "put the value in quotes", _bad_tag_line(data)) from None
    except RecursionError:
        raise _too_deep(1) from None
    return root


def items(node: MappingNode) -> dict[str, tuple[Node, Node]]:
    """Map each key's text to the nodes of the key and its value, with `<<` merges applied."""
    merged: dict[str, tuple[Node, Node]] = {}
    own: dict[str, tuple[Node, Node]] = {}
    for key, value in node.value:
        if kind_of(key) != "merge":
            own[key.value] = key, value
            continue
        sources = value.value if isinstance(value, SequenceNode) else [value]
        for source in reversed(sources):
            if not isinstance(source, MappingNode):
                cause = "`<<` merges something that has no keys"
                raise _bad_yaml(cause, "point it at a mapping", line_of(key))
            merged |= items(source)
    return merged | own


def _refuse_too_many_values(data: bytes) -> None:
    """Refuse a document with too many values, before any memory is spent on them."""
    values = 0
    depth = 0
    for event in yaml.parse(data, _LOADER):
        if isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        elif isinstance(event, yaml.NodeEvent):
            values += 1
            if values > MAX_VALUES:
                raise _too_many_values()
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
                if depth > MAX_DEPTH:
                    raise _too_deep(event.start_mark.line + 1 if event.start_mark else 1)


class _Size(NamedTuple):
    """The size of a node, with its aliases expanded."""

    characters: int
    values: int
    height: int  # how many levels of lists and mappings it has


def _measure(node: Node, depth: int, seen: dict[int, _Size], repeats: list[Problem]) -> _Size:
    """Return the size of a list or a mapping, and collect its repeated keys.

    `seen` holds the sizes by node, so that an aliased node is visited once.
    """
    if id(node) not in seen:
        if depth > MAX_DEPTH:
            raise _too_deep(line_of(node))
        children = node.value
        if isinstance(node, MappingNode):
            _find_repeats(node, repeats)
            children = chain.from_iterable(node.value)  # its keys and its values
        characters = values = height = 1
        for child in children:
            if isinstance(child, ScalarNode):
                characters += len(child.value) + 1
                values += 1
            else:
                size = _measure(child, depth + 1, seen, repeats)
                characters += size.characters
                values += size.values
                height = max(height, size.height + 1)
        seen[id(node)] = _Size(characters, values, height)
    size = seen[id(node)]
    if depth + size.height - 1 > MAX_DEPTH:
        raise _too_deep(line_of(node))
    return size


def _find_repeats(node: MappingNode, repeats: list[Problem]) -> None:
    """Add an error to `repeats` for each key that the mapping has had before."""
    first: dict[str, int] = {}
    for key, _ in node.value:
        if not isinstance(key, ScalarNode):
            hint = "put quotes round any value that starts with { or ["
            raise _bad_yaml("a key that is not text", hint, line_of(key))
        if key.value in first:
            cause = f"the key {key.value} is repeated (first on line {first[key.value]})"
            hint = "keep one of them"
            repeats.append(Problem("error", "bad-yaml", cause, hint, line=line_of(key)))
        first.setdefault(key.value, line_of(key))


def _bad_tag_line(data: bytes) -> int:
    """Return the line of a % escape that is not UTF-8. PyYAML fails on one without saying where."""
    for escapes in re.finditer(rb"(?:%[0-9a-fA-F]{2})+", data):
        try:
            bytes.fromhex(escapes[0].replace(b"%", b"").decode()).decode()
        except UnicodeDecodeError:
            return line_at(data, escapes.start())
    return 1


def _bad_yaml(cause: str, hint: str, line: int) -> EvalError:
    return error("bad-yaml", cause, hint, line=line)


def _too_many_values() -> EvalError:
    cause = f"it holds more than {MAX_VALUES:,} values"
    return error("too-large", cause, "check that this is the right file", line=1)


def _too_deep(line: int) -> EvalError:
    return error("too-large", f"nested more than {MAX_DEPTH} deep", "flatten it", line=line)


def _encoding_error(failure: yaml.reader.ReaderError, data: bytes) -> EvalError:
    line = line_at(data, failure.position)
    if "control" in failure.reason or "special" in failure.reason:
        return _bad_yaml("a control character", "delete it, and save the file as UTF-8", line)
    return _bad_yaml("not UTF-8 text (Windows-1252?)", "save the file as UTF-8", line)


def _syntax_error(failure: yaml.MarkedYAMLError, data: bytes) -> EvalError:
    """Turn PyYAML's failure into an error that names the likely mistake and its line."""
    problem = failure.problem or ""
    line = _line_of_mistake(failure)
    if "nesting depth" in problem:
        return _too_deep(line)
    lines = data.splitlines()
    text = lines[line - 1] if line <= len(lines) else b""
    if re.match(rb" *\t", text):
        return _bad_yaml("a tab in the indentation", "indent with spaces", line)
    if text.startswith(b"```"):
        return _bad_yaml("a Markdown code fence", "delete the lines of backticks", line)
    if no_break_space := re.search(rb"(?m)(^ *-?|^[ \w]+:)\xc2\xa0", data):
        cause = "a no-break space, as in text copied from a web page"
        return _bad_yaml(cause, "type an ordinary space", line_at(data, no_break_space.end()))
    if "mapping values are not allowed" in problem:
        hint = "put the value in quotes, or check the indentation"
        return _bad_yaml("a colon inside a value", hint, line)
    if "another document" in problem:
        hint = "keep one document in a file"
        return _bad_yaml("a second `---` starts another document", hint, line)
    return _bad_yaml(f"not valid YAML ({problem})", "check the quotes and the indentation", line)


def _line_of_mistake(failure: yaml.MarkedYAMLError) -> int:
    """Return the line to blame: where PyYAML stopped, or where an unfinished value began."""
    is_unclosed_quote = "quoted scalar" in (failure.context or "")
    lacks_colon = "expected ':'" in (failure.problem or "")
    mark = failure.context_mark if is_unclosed_quote or lacks_colon else failure.problem_mark
    return mark.line + 1 if mark else 1
