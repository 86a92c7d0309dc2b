"""How the value of one item differs between two builds. None stands for an item that is absent."""

from collections.abc import Mapping
from typing import Literal

from frameport_eval.core.records import Value
from frameport_eval.core.wording import clip, format_value

_LONGEST_VALUE = 80
_LONGEST_PAIR = 40  # of an old and a new value that are shown together


def value_text(params: Value) -> str:
    """Format a patch's parameters, short enough for a table. Empty if it has none."""
    if isinstance(params, dict) and len(params) == 1:
        [params] = params.values()
    if params == {}:
        return ""
    return clip(format_value(params), _LONGEST_VALUE)


def direction(old: Value, new: Value) -> Literal["lost", "changed", "gained"]:
    """Return what became of an item. A value that only grows counts as gained."""
    if new is None:
        return "lost"
    if old is None or _includes(new, old):
        return "gained"
    return "changed"


def _includes(new: Value, old: Value, name: str = "") -> bool:
    """Whether `new` has all that `old` had, as when a recipe sets one more variable.

    `name` is the key that the two values stand under.
    """
    if isinstance(new, dict) and isinstance(old, dict):
        return all(key in new and _includes(new[key], old[key], key) for key in old)
    if new == old:
        return True
    if name == "env" and isinstance(new, str) and isinstance(old, str):  # one variable a line
        return set(old.splitlines()) < set(new.splitlines())
    return False


def detail(old: Value, new: Value) -> str:
    """Say where two values differ, and how if that is short: "in KEY from 1 to 2"."""
    if new is None:
        return ""
    if old is None:
        return f"= {value_text(new)}" if "value" in new else ""

    # Descend for as long as the difference lies below a single key that both have.
    where = ""
    while isinstance(old, dict) and isinstance(new, dict):
        keys = differing_keys(old, new)
        where = "" if keys == ["value"] else f"in {', '.join(keys)}"
        key = keys[0]
        if len(keys) > 1 or key not in old or key not in new:
            return where
        old = old[key]
        new = new[key]

    old_text = format_value(old)
    new_text = format_value(new)
    both = old_text + new_text
    if len(both) > _LONGEST_PAIR or "\n" in both:
        return where
    return f"{where} from {old_text} to {new_text}".strip()


def differing_keys(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    """List the keys that only one mapping has, or that have another value in each."""
    in_only_one = old.keys() ^ new.keys()
    changed = {key for key in old.keys() & new.keys() if old[key] != new[key]}
    return sorted(in_only_one | changed)
