"""Read numbers as people write them."""

import re

from frameport_eval.core.settings.parsers import SWITCHES

LONGEST_NUMBER = 100  # characters; the patterns here would take minutes over thousands of digits

_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_WITH_COMMA = re.compile(r"[-+]?\d+,\d+")
_COMMA_OF_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")  # 2,500 may be 2500 or 2.5
# Thousands set apart by spaces or apostrophes, as in 10 000.
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([ '\u2019\u00a0\u202f]\d{3})+(\.\d+)?", re.ASCII)
_IN_CURLY_QUOTES = re.compile(r"[\u2018\u201c][\d.]+[\u2019\u201d]")
_WITH_UNIT = re.compile(r"[\d.]+ ?(#.*|[A-Za-z]{1,3})")  # or with a comment that has no space
_NUMBER_LIKE = re.compile(r"[-+\u2212]?[\d.,]*\d[\d.,]*\s*%?")


def meaning(text: str) -> float | None:
    """Return the one number that the text stands for, or None. A word for a switch is 1 or 0."""
    if _WITH_COMMA.fullmatch(text) and not _COMMA_OF_THOUSANDS.fullmatch(text):
        text = text.replace(",", ".")
    elif _GROUPED.fullmatch(text):
        text = re.sub(r"[^-\d.]", "", text)
    if _PLAIN.fullmatch(text):
        number = float(text)
        is_whole = text.lstrip("+-").isdigit() and number < 2**53
        return int(number) if is_whole else number
    if text.lower() in SWITCHES:
        return int(SWITCHES[text.lower()])
    return None


def is_ambiguous(text: str) -> bool:
    """Return whether a text that has no `meaning` may stand for two numbers, as 2,500 or 75%."""
    if not _NUMBER_LIKE.fullmatch(text):
        return False
    return text.count(",") == 1 or text.endswith("%")


def is_decorated(text: str) -> bool:
    """Return whether the text is a number in curly quotes, or with a unit, as 72Hz."""
    return bool(_IN_CURLY_QUOTES.fullmatch(text) or _WITH_UNIT.fullmatch(text))


def looks_base_60_or_8(text: str) -> bool:
    """Return whether the text is like 16:9, which YAML reads in base 60, or 072, in base 8."""
    return bool(re.search(r":|^[-+]?0\d+$", text))
