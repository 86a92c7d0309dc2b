"""Problems as GitHub annotations."""

from collections.abc import Iterable, Sequence

from frameport_eval.core.errors import Problem
from frameport_eval.core.system.console import plain
from frameport_eval.core.system.files import from_repository

SHOWN = 10  # GitHub shows only so many annotations of a level
_LONGEST = 4000  # characters; the runner cuts a message at 4,096
_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def render(problems: Sequence[Problem]) -> str:
    """Return a line for each problem. Those of one level must come gravest first."""
    return "".join(
        line
        for level in _LEVELS
        for line in _reasons_first(p for p in problems if p.level == level)
    )


def _reasons_first(problems: Iterable[Problem]) -> list[str]:
    """Annotate each reason's first file, then its others. The last place that is shown sums up any overflow."""
    firsts: dict[tuple[str, str], Problem] = {}
    repeats = []
    for problem in dict.fromkeys(problems):
        if firsts.setdefault((problem.cause, problem.hint), problem) != problem:
            repeats.append(problem)
    reasons = list(firsts.values())
    lines = [_annotation(problem) for problem in (*reasons, *repeats)]
    if len(reasons) > SHOWN:
        lines.insert(SHOWN - 1, _summary(reasons[SHOWN - 1 :]))
    return lines


def _annotation(problem: Problem) -> str:
    place = f" file={_escaped(from_repository(problem.file), ':,')}" if problem.file else ""
    if place and problem.line:
        place += f",line={problem.line}"
    return f"::{_LEVELS[problem.level]}{place}::{_escaped(_cut(f'{problem.cause}: {problem.hint}', _LONGEST))}\n"


def _summary(reasons: Sequence[Problem]) -> str:
    lines = [f"{len(reasons)} more reasons:"]
    for index, reason in enumerate(reasons):
        where = f"{from_repository(reason.file)}: " if reason.file else ""
        line = _escaped(_cut(where + reason.cause, 300))
        if len("%0A".join([*lines, line])) > _LONGEST:
            lines.append(f"and {len(reasons) - index} more, which are in the log")
            break
        lines.append(line)
    return f"::{_LEVELS[reasons[0].level]}::{'%0A'.join(lines)}\n"


def _cut(text: str, length: int) -> str:
    text = plain(text)
    return text if len(text) <= length else f"{text[: length - 3]}..."


def _escaped(text: str, also: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in f"%{also}" else c for c in plain(text))
