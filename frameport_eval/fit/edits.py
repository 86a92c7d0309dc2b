"""The text that adds patches to a recipe, in the style of its file.

A list may be inline, indented or absent. Nodes and marks are PyYAML's, which count lines from 0.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .model import RecipeEdit

_LINE_END = re.compile(r"\r\n|\r|\n")


def edits_to_add(data: bytes, additions: Mapping[str, Sequence[str]]) -> list[RecipeEdit]:
    """Return the edits that add patches to a recipe's file, or [] if no safe edit is found.

    `additions` has the patches by the key of their list. Edits are safe if YAML reads the edited
    text as the old recipe with just these additions. A new list is tried at the end of the file,
    and then above its last key. The edits are ordered from the bottom up, so that none moves the
    line of the next.
    """
    import yaml  # slow to import

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        text = data.decode("utf-8-sig")
        lines = _LINE_END.split(text.rstrip("\r\n"))
        root = yaml.compose(text, loader)
        old_recipe = yaml.load(text, loader)
        expected = dict(old_recipe)
        at_end = []
        for key, patches in additions.items():
            if _has_misspelt_key(key, old_recipe):
                return []  # beside a misspelt key, the right one would count as a repeat
            expected[key] = [*_as_list(old_recipe.get(key)), *patches]
            at_end.append(_edit(lines, root, key, patches, expected[key]))
        above_last_key = [_above_last_key(edit, root) for edit in at_end]
        for edits in (at_end, above_last_key):
            # At one line, a new list goes in first, so that it ends up below an old list's items.
            edits.sort(key=lambda edit: (-edit["line"], edit["key"] in old_recipe))
            if yaml.load(_edited(text, edits), loader) == expected:
                return edits
    except (yaml.YAMLError, ValueError, IndexError):
        pass
    return []


def _has_misspelt_key(key: str, recipe_keys: Iterable[Any]) -> bool:
    """Whether one of a recipe's keys differs from `key` only by its case or by spaces around it."""
    return any(other != key and str(other).strip().lower() == key for other in recipe_keys)


def _as_list(value: Any) -> list[Any]:
    """Return the items of a recipe's list, which may be absent, or written as text like "a, b"."""
    if not value:
        return []
    if isinstance(value, list):
        return value
    return str(value).replace(",", " ").split()


def _edit(
    lines: Sequence[str], root: Any, key: str, patches: Sequence[str], whole_list: list[Any]
) -> RecipeEdit:
    """Return the edit that adds patches to one list. `whole_list` is what it should then hold."""

    def replace(start: Any, end: Any, text: str) -> RecipeEdit:
        """Put text in place of what is between two marks of one line."""
        line = lines[start.line]
        changed = line[: start.column] + text + line[end.column :]
        return RecipeEdit(key=key, action="replace", line=start.line + 1, text=changed)

    inline_list = f"[{', '.join(map(str, whole_list))}]"
    nodes = {key_node.value: (key_node, list_node) for key_node, list_node in root.value}
    if key not in nodes:
        first_key, _ = root.value[0]
        start = first_key.start_mark
        if root.flow_style:  # the whole file is in braces
            return replace(start, start, f"{key}: {inline_list}, ")
        text = f"{' ' * start.column}{key}:\n{_block_items(patches, start.column)}"
        return RecipeEdit(key=key, action="append", line=len(lines), text=text)

    key_node, list_node = nodes[key]
    if list_node.id != "sequence" or not list_node.value:  # it is empty, or written as text
        return replace(key_node.end_mark, list_node.end_mark, f": {inline_list}")
    end = list_node.value[-1].end_mark
    if list_node.flow_style:  # it is in brackets
        return replace(end, end, f", {', '.join(patches)}")
    text = _block_items(patches, list_node.start_mark.column)
    return RecipeEdit(key=key, action="insert", line=end.line + 1, text=text)


def _block_items(patches: Sequence[str], indent: int) -> str:
    return "\n".join(f"{' ' * indent}- {patch}" for patch in patches)


def _above_last_key(edit: RecipeEdit, root: Any) -> RecipeEdit:
    """Return the edit with its new list above the file's last key. Other edits stay as they are.

    At the end of the file, a new list could change a block scalar there.
    """
    if edit["action"] != "append":
        return edit
    last_key, _ = root.value[-1]
    return {**edit, "action": "insert", "line": last_key.start_mark.line}


def _edited(text: str, edits: Sequence[RecipeEdit]) -> str:
    """Return the text with the edits applied. Each added line break is like the file's first."""
    lines = _LINE_END.split(text)
    ends = [*_LINE_END.findall(text), ""]
    usual_end = ends[0] or "\n"
    for edit in edits:
        new = edit["text"].replace("\n", usual_end)
        if edit["action"] == "replace":
            lines[edit["line"] - 1] = new
        else:
            lines.insert(edit["line"], new)
            # The break goes before the new line, in case the file does not end with one.
            ends.insert(edit["line"] - 1, usual_end)
    return "".join(line + end for line, end in zip(lines, ends, strict=True))


def edited_file(data: bytes, edits: Sequence[RecipeEdit]) -> bytes:
    """Return a file's bytes with the edits applied."""
    byte_order_mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    return byte_order_mark + _edited(data.decode("utf-8-sig"), edits).encode()


def unified_diff(path: str, data: bytes, edits: Sequence[RecipeEdit]) -> str:
    """Return a file's edits as a diff for `git apply`."""
    import difflib

    before = _git_lines(data.decode())
    after = _git_lines(edited_file(data, edits).decode())
    diff = [f"diff --git a/{path} b/{path}\n"]
    for line in difflib.unified_diff(before, after, f"a/{path}", f"b/{path}"):
        diff.append(line)
        if not line.endswith("\n"):
            diff.append("\n\\ No newline at end of file\n")
    return "".join(diff)


def _git_lines(text: str) -> list[str]:
    """Split a text as git does: only at line feeds, which stay with their lines."""
    return re.findall(r".*\n|.+", text)
