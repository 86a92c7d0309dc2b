"""Problems as GitHub annotations."""

from collections.abc import Iterable, Sequence

from frameport_eval.core.errors import Problem
from frameport_eval.core.system.console import plain
from frameport_eval.core.system.files import from_repository

SHOWN = 10  # GitHub shows only so many annotations of a level
_LONGEST = 4000  # characters; the runner cuts a message at 4,096
_NEWLINE = "%0A"  # inside a message
_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def render(problems: Sequence[Problem]) -> str:
    """Return a line for each problem. Those of one level must come gravest first."""
    lines = []
    for level in _LEVELS:
        lines += _annotations(problem for problem in problems if problem.level == level)
    return "".join(lines)


def _annotations(problems: Iterable[Problem]) -> list[str]:
    """Annotate the problems of one level, so that GitHub shows as many reasons as it can.

    A reason is a cause with its hint. Each comes once before any is repeated for another file. If
    there are more reasons than GitHub shows, the last annotation that it does show lists the rest.
    """
    first_by_reason: dict[tuple[str, str], Problem] = {}
    repeats = []
    for problem in dict.fromkeys(problems):
        reason = (problem.cause, problem.hint)
        if reason in first_by_reason:
            repeats.append(problem)
        else:
            first_by_reason[reason] = problem
    reasons = list(first_by_reason.values())
    lines = [_annotation(problem) for problem in reasons + repeats]
    if len(reasons) > SHOWN:
        lines.insert(SHOWN - 1, _summary(reasons[SHOWN - 1 :]))
    return lines


def _annotation(problem: Problem) -> str:
    place = ""
    if problem.file:
        place = " file=" + _escape(from_repository(problem.file), also=":,")
        if problem.line:
            place += f",line={problem.line}"
    message = _message(f"{problem.cause}: {problem.hint}", _LONGEST)
    return f"::{_LEVELS[problem.level]}{place}::{message}\n"


def _summary(reasons: Sequence[Problem]) -> str:
    """Return one annotation that lists as many of these reasons as fit."""
    message = f"{len(reasons)} more reasons:"
    for index, reason in enumerate(reasons):
        where = f"{from_repository(reason.file)}: " if reason.file else ""
        line = _NEWLINE + _message(where + reason.cause, 300)
        if len(message + line) > _LONGEST:
            message += f"{_NEWLINE}and {len(reasons) - index} more, which are in the log"
            break
        message += line
    return f"::{_LEVELS[reasons[0].level]}::{message}\n"


def _message(text: str, length: int) -> str:
    """Return the text as one line, cut to this length and then escaped."""
    text = plain(text)
    if len(text) > length:
        text = text[: length - 3] + "..."
    return _escape(text)


def _escape(text: str, also: str = "") -> str:
    """Percent-encode each % sign, and each character of `also`."""
    text = plain(text)
    for character in "%" + also:
        text = text.replace(character, f"%{ord(character):02X}")
    return text
