"""Words that the screens of a game and of a patch share."""

from frameport_eval.core.records import Value
from frameport_eval.core.wording import format_value

LONGEST_VALUE = 200  # characters


def outcome_text(outcome: str) -> str:
    return "newer than the recipe" if outcome == "newer" else outcome


def value_text(value: Value) -> str:
    """Format the value of a decision or a flag. None, which means that it is absent, is a dash."""
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return format_value(value)


def fact_text(value: Value) -> str:
    """Format the value of a fact. There, None is a value like any other."""
    return "null" if value is None else value_text(value)
