"""Words that many messages share: counts, figures, lists, and the nearest name to a typo."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import Any

from .records import Commit, Value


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
    return (
        value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)
    )


def percent(ratio: float) -> str:
    return f"{ratio:.1%}"


def interval(ends: Sequence[float]) -> str:
    return f"{ends[0] * 100:.0f}-{ends[1]:.0%}"


def points(change: float) -> str:
    """Format a change of a ratio, in percentage points. A real one never reads as 0.0."""
    if not change:
        return "no change"
    decimals = 1 if abs(change) >= 0.0005 else 3
    return f"{change * 100:+.{decimals}f}"


def join_limited(names: Sequence[str], limit: int, unnamed: int = 0) -> str:
    """Join the first few names, and say how many are left out and how many the holdout keeps."""
    listed = list(names[:limit])
    if len(names) > limit:
        listed.append(f"{len(names) - limit} more")
    if unnamed:
        listed.append(f"{unnamed} in the holdout")
    return ", ".join(listed)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def distinct_titles(games: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """Map packages to titles. Games that share a title get their package too."""
    titles = {game["package"]: game["title"] for game in games}
    shared = Counter(title.casefold() for title in titles.values())
    return {
        p: f"{title} ({p})" if shared[title.casefold()] > 1 else title
        for p, title in titles.items()
    }


def commit_text(commit: Commit) -> str:
    return f'{commit["commit"][:8]} of {commit["date"]}, "{commit["subject"]}"'
