"""Read calendar days as people write them."""

import re
import warnings
from contextlib import suppress
from datetime import date, datetime


def is_iso(value: object) -> bool:
    with suppress(ValueError):
        return isinstance(value, str) and date.fromisoformat(value).isoformat() == value
    return False


def meanings(text: str) -> list[str]:
    """Return every day that the text could stand for, as YYYY-MM-DD. One that lacks a part stands for none."""
    separated = re.match(r"(\d{4})\D{1,2}(\d\d?)\D{1,2}(\d\d?)(?:\D|$)", text)
    year_first = separated or re.fullmatch(r"(20\d\d)(\d\d)(\d\d)", text)
    if year_first:
        try:  # nobody writes year, day, month, which dateutil would fall back on
            return [date(*map(int, year_first.groups())).isoformat()]
        except ValueError:
            return []
    from dateutil.parser import parse

    found = set()
    for dayfirst, yearfirst in ((True, False), (False, False), (False, True)):
        with suppress(ValueError, ArithmeticError), warnings.catch_warnings(action="ignore"):
            one, other = (
                parse(
                    text, default=default, dayfirst=dayfirst, yearfirst=yearfirst, ignoretz=True
                ).date()
                for default in (datetime(2001, 1, 1), datetime(2002, 3, 2))
            )
            if one == other:
                found.add(one.isoformat())
    return sorted(found)
