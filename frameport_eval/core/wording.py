"""Words that many messages share: counts, values, and the nearest name to a typo."""

import json
from collections.abc import Iterable
from math import inf

from .records import Value


def nearest(word: str, known: Iterable[str], otherwise: str) -> str:
    """Return a hint that names the known word that this one is a likely typo of, or else `otherwise`."""
    name = nearest_name(word, known)
    return f"did you mean {name}?" if name else otherwise


def nearest_name(word: str, known: Iterable[str]) -> str | None:
    slips, name = min(((_typo_distance(word, name), name) for name in known), default=(inf, ""))
    return name if slips <= 1 + len(word.rpartition(".")[2]) // 7 else None


def _typo_distance(typed: str, name: str) -> float:
    """Count the wrong letters. A wrong or missing prefix, such as `frame.`, counts as one."""
    from difflib import SequenceMatcher

    prefix, _, one = typed.lower().replace("-", "_").rpartition(".")
    other_prefix, _, other = name.lower().replace("-", "_").rpartition(".")
    if abs(len(one) - len(other)) > len(other):
        return inf
    matched = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    if not matched:
        return inf
    prefix_slips = 0 if prefix == other_prefix else 1
    return max(len(one), len(other)) - matched + prefix_slips


def count(number: int, noun: str, plural: str = "") -> str:
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def format_value(value: Value) -> str:
    """Return a value as text. Equal values read alike: 72.0 as 72."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)
