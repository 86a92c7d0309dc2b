"""The table of `history`."""

from collections.abc import Iterator, Sequence

from ..changes import History
from ..errors import count
from ..scoring.history import marks
from .blocks import Block, Gap, Heading, Line, Styled, Table, Text, clip, percent


def mark_text(found: Sequence[tuple[str, str]]) -> str:
    if len(found) == 2 and found[0][0] == found[1][0]:
        return f"largest {found[0][0]}"
    return ", ".join(f"largest {direction} ({name})" for direction, name in found)


def table(history: History, split: str) -> Iterator[Block]:
    points = history["points"]
    yield Heading(f"Past rules on today's {split + ' ' if split != 'all' else ''}games", 1)
    yield Line(f"{len(points)} of {count(history['commits'], 'commit')} that changed the engine's source.")
    yield Gap()
    marked = marks(points, split)
    rows: list[list[Text]] = []
    for index, point in enumerate(points):
        figures, found = point["splits"][split], marked.get(index, [])
        mark = Styled(mark_text(found), "bad" if any(direction == "fall" for direction, _ in found) else "good")
        scores = percent(figures["strict_f1"]), percent(figures["dated_f1"])
        rows.append([point["date"], point["commit"][:8], *scores, clip(point["subject"], 33), mark])
    if rows:
        yield Table(("Date", "Commit", "Strict F1", "Dated F1", "Subject", ""), rows, (2, 3))
    yield Gap()
    for skipped in history["skipped"]:
        yield Line(Styled(f"Skipped {skipped['commit'][:8]} of {skipped['date']}: {skipped['reason']}", "warn"))
