"""Words that many messages share: counts, figures, lists, and the nearest name to a typo."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import Any

from .records import Commit, Value


def nearest(word: str, known: Iterable[str], otherwise: str) -> str:
    """Return "did you mean X?" if the word is a likely typo of a known one, else `otherwise`."""
    name = nearest_name(word, known)
    return f"did you mean {name}?" if name else otherwise


def nearest_name(word: str, known: Iterable[str]) -> str | None:
    """Return the known name that the word is a likely typo of, or None."""
    candidates = [(_typo_distance(word, name), name) for name in known]
    if not candidates:
        return None
    distance, name = min(candidates)
    _, stem = _prefix_and_stem(word)
    allowed_typos = 1 + len(stem) // 7  # a longer name may have more
    return name if distance <= allowed_typos else None


def _prefix_and_stem(name: str) -> tuple[str, str]:
    """Split a name at its last dot."""
    prefix, _, stem = name.rpartition(".")
    return prefix, stem


def _typo_distance(typed: str, name: str) -> float:
    """Count the wrong letters. A wrong or missing prefix, such as `frame.`, counts as one."""
    from difflib import SequenceMatcher

    typed_prefix, typed_stem = _prefix_and_stem(typed.lower().replace("-", "_"))
    prefix, stem = _prefix_and_stem(name.lower().replace("-", "_"))
    if len(typed_stem) > 2 * len(stem):
        return inf
    blocks = SequenceMatcher(None, typed_stem, stem).get_matching_blocks()
    matched = sum(block.size for block in blocks)
    if not matched:
        return inf
    distance = max(len(typed_stem), len(stem)) - matched
    if typed_prefix != prefix:
        distance += 1
    return distance


def count(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, as in "1 game" or "1,200 games"."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def format_value(value: Value) -> str:
    """Return a value as text. Equal values read alike: 72.0 as 72."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, str):
        return value
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def percent(ratio: float) -> str:
    return f"{ratio:.1%}"


def interval(ends: Sequence[float]) -> str:
    """Format the two ends of a range of ratios, as in "62-82%"."""
    return f"{ends[0] * 100:.0f}-{ends[1]:.0%}"


def points(change: float) -> str:
    """Format a change of a ratio, in percentage points. A tiny one gets three decimals."""
    if not change:
        return "no change"
    decimals = 1 if abs(change) >= 0.0005 else 3
    return f"{change * 100:+.{decimals}f}"


def join_limited(names: Sequence[str], limit: int, unnamed: int = 0) -> str:
    """Join the first `limit` names, and count the rest: "a, b, 3 more, 2 in the holdout".

    `unnamed` is the number of holdout games, which are counted but not named.
    """
    listed = list(names[:limit])
    if len(names) > limit:
        listed.append(f"{len(names) - limit} more")
    if unnamed:
        listed.append(f"{unnamed} in the holdout")
    return ", ".join(listed)


def clip(text: str, limit: int) -> str:
    """Cut the text to `limit` characters, ending in three dots if it was longer."""
    return text if len(text) <= limit else text[: limit - 3] + "..."


def distinct_titles(games: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """Map packages to titles. Games that share a title get their package too."""
    titles = {game["package"]: game["title"] for game in games}
    uses = Counter(title.casefold() for title in titles.values())
    for package, title in titles.items():
        if uses[title.casefold()] > 1:
            titles[package] = f"{title} ({package})"
    return titles


def commit_text(commit: Commit) -> str:
    """Name a commit by its short id, its date and its subject."""
    return f'{commit["commit"][:8]} of {commit["date"]}, "{commit["subject"]}"'
