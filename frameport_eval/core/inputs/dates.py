"""Read calendar days as people write them."""

import re
import warnings
from contextlib import suppress
from datetime import date, datetime
from functools import partial


def is_iso(value: object) -> bool:
    """Return whether the value is a real day, written as YYYY-MM-DD."""
    with suppress(ValueError):
        return isinstance(value, str) and date.fromisoformat(value).isoformat() == value
    return False


def meanings(text: str) -> list[str]:
    """Return every day that the text could stand for, as YYYY-MM-DD."""
    separated = re.match(r"(\d{4})\D{1,2}(\d\d?)\D{1,2}(\d\d?)(?:\D|$)", text)
    starts_with_year = separated or re.fullmatch(r"(20\d\d)(\d\d)(\d\d)", text)
    if starts_with_year:
        # Nobody writes year, day, month, which dateutil would fall back on.
        year, month, day = map(int, starts_with_year.groups())
        try:
            return [date(year, month, day).isoformat()]
        except ValueError:
            return []
    readings = {
        _complete_date(text, day_first=True),
        _complete_date(text),
        _complete_date(text, year_first=True),
    }
    return sorted(reading for reading in readings if reading)


def _complete_date(text: str, day_first: bool = False, year_first: bool = False) -> str | None:
    """Read a date with its parts in one order. None unless it has a year, a month and a day."""
    from dateutil.parser import parse

    read = partial(parse, text, dayfirst=day_first, yearfirst=year_first, ignoretz=True)
    with suppress(ValueError, ArithmeticError), warnings.catch_warnings(action="ignore"):
        # dateutil takes a missing part from the default, so two defaults then give two days.
        one = read(default=datetime(2001, 1, 1)).date()
        other = read(default=datetime(2002, 3, 2)).date()
        if one == other:
            return one.isoformat()
    return None
