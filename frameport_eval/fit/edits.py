"""The text that adds patches to a recipe, in the style of its file: a list may be inline, indented or absent."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from .model import RecipeEdit


def edits_to_add(data: bytes, additions: Mapping[str, Sequence[str]]) -> list[RecipeEdit]:
    """Return the edits that add these patches to these lists, from the bottom up, so that none moves the next.

    They are tried first. There are none unless YAML then reads just the additions as changed.
    """
    import yaml  # only now is it worth loading

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        lines = re.split(r"\r\n|\r|\n", data.decode("utf-8-sig").rstrip("\r\n"))
        text = "\n".join(lines) + "\n"
        root = yaml.compose(text, loader)
        expected = yaml.load(text, loader)
        edits = []
        for key, patches in additions.items():
            if any(name != key and str(name).strip().lower() == key for name in expected):
                return []  # beside a misspelt key, the right one would count as a repeat
            expected[key] = [*_listed(expected.get(key)), *patches]
            edits.append(_edit(lines, root, key, patches, expected[key]))
        edits.sort(key=lambda edit: (-edit["line"], edit["action"] != "append"))
        if yaml.load(_edited(lines, edits), loader) == expected:
            return edits
    except (yaml.YAMLError, ValueError, IndexError):
        pass
    return []


def _listed(value: Any) -> list[Any]:
    """Return the items of a list, which may be written as text."""
    if isinstance(value, list):
        return value
    return str(value or "").replace(",", " ").split()


def _edit(lines: Sequence[str], root: Any, key: str, patches: Sequence[str], whole: list[Any]) -> RecipeEdit:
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
    return {"key": key, "action": "insert", "line": last.line + 1, "text": items(value.start_mark.column)}


def _edited(lines: Sequence[str], edits: Sequence[RecipeEdit]) -> str:
    edited = list(lines)
    for edit in edits:
        if edit["action"] == "replace":
            edited[edit["line"] - 1] = edit["text"]
        else:
            edited.insert(edit["line"], edit["text"])
    return "\n".join(edited) + "\n"
