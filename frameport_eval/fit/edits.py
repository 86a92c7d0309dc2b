"""The text that adds patches to a recipe, in the style of its file: a list may be inline, indented or absent."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from typing import Any

from .model import RecipeEdit

_LINE_END = re.compile(r"\r\n|\r|\n")


def edits_to_add(data: bytes, additions: Mapping[str, Sequence[str]]) -> list[RecipeEdit]:
    """Return the edits that add these patches to these lists, from the bottom up, so that none moves the next.

    They are tried first. There are none unless YAML then reads just the additions as changed.
    """
    import yaml  # only now is it worth loading

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        text = data.decode("utf-8-sig")
        lines = _LINE_END.split(text.rstrip("\r\n"))
        root = yaml.compose(text, loader)
        expected = yaml.load(text, loader)
        new_keys = additions.keys() - expected.keys()
        for key, patches in additions.items():
            if any(name != key and str(name).strip().lower() == key for name in expected):
                return []  # beside a misspelt key, the right one would count as a repeat
            expected[key] = [*_listed(expected.get(key)), *patches]
        at_end = [_edit(lines, root, key, additions[key], expected[key]) for key in additions]
        above_last_key = [_above_last_key(edit, root) for edit in at_end]
        for edits in (at_end, above_last_key):
            edits.sort(key=lambda edit: (-edit["line"], edit["key"] not in new_keys))
            if yaml.load(_edited(text, edits), loader) == expected:
                return edits
    except (yaml.YAMLError, ValueError, IndexError):
        pass
    return []


def _above_last_key(edit: RecipeEdit, root: Any) -> RecipeEdit:
    """Move a new list up from the end of the file, where it could change a block scalar."""
    if edit["action"] != "append":
        return edit
    last_key, _ = root.value[-1]
    return {**edit, "action": "insert", "line": last_key.start_mark.line}


def _listed(value: Any) -> list[Any]:
    """Return the items of a list, which may be written as text."""
    if isinstance(value, list):
        return value
    return str(value or "").replace(",", " ").split()


def _edit(
    lines: Sequence[str], root: Any, key: str, patches: Sequence[str], whole: list[Any]
) -> RecipeEdit:
    """Return the edit that adds patches to one list. `whole` is the list as it should be afterwards."""

    def splice(start: Any, end: Any, text: str) -> RecipeEdit:
        line = lines[start.line]
        changed = line[: start.column] + text + line[end.column :]
        return {"key": key, "action": "replace", "line": start.line + 1, "text": changed}

    def items(column: int) -> str:
        return "\n".join(f"{' ' * column}- {patch}" for patch in patches)

    inline = f"[{', '.join(map(str, whole))}]"
    own = {name.value: (name, value) for name, value in root.value}
    if key not in own:
        first = root.value[0][0].start_mark
        if root.flow_style:
            return splice(first, first, f"{key}: {inline}, ")
        text = f"{' ' * first.column}{key}:\n{items(first.column)}"
        return {"key": key, "action": "append", "line": len(lines), "text": text}
    name, value = own[key]
    if value.id != "sequence" or not value.value:
        return splice(name.end_mark, value.end_mark, f": {inline}")
    last = value.value[-1].end_mark
    if value.flow_style:
        return splice(last, last, f", {', '.join(patches)}")
    return {
        "key": key,
        "action": "insert",
        "line": last.line + 1,
        "text": items(value.start_mark.column),
    }


def _edited(text: str, edits: Sequence[RecipeEdit]) -> str:
    """Make the edits in a file's text. Every line keeps its end, and a new one gets that of the first."""
    lines = _LINE_END.split(text)
    ends = [*_LINE_END.findall(text), ""]
    usual_end = ends[0] or "\n"
    for edit in edits:
        new = edit["text"].replace("\n", usual_end)
        if edit["action"] == "replace":
            lines[edit["line"] - 1] = new
        else:
            lines.insert(edit["line"], new)
            ends.insert(edit["line"] - 1, usual_end)
    return "".join(line + end for line, end in zip(lines, ends, strict=True))


def unified_diff(path: str, data: bytes, edits: Sequence[RecipeEdit]) -> str:
    """Return a file's edits as a patch for `git apply`."""
    import difflib

    old = data.decode("utf-8-sig")
    mark = "\ufeff" if data.startswith(BOM_UTF8) else ""
    before, after = (re.findall(r".*\n|.+", mark + text) for text in (old, _edited(old, edits)))
    lines = difflib.unified_diff(before, after, f"a/{path}", f"b/{path}")
    ended = (
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
    return f"diff --git a/{path} b/{path}\n{''.join(ended)}"
