"""The parts of a document, and the wording that all views share. Any text in a block is plain text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from frameport_eval.core.records import Commit
from frameport_eval.core.wording import count


class Styled(NamedTuple):
    text: str
    style: str  # bold, dim, good, bad or warn


Text = str | Styled


class Heading(NamedTuple):
    text: str
    level: int = 2
    code: str = ""  # an id to show after the text


class Line(NamedTuple):
    text: Text
    wrap: bool = True


class Table(NamedTuple):
    """A table, whose header is also its title. Columns named in `numbers` are aligned right."""

    header: Sequence[str]
    rows: Sequence[Sequence[Text]]
    numbers: Sequence[int] = ()
    prose: bool = False  # the last column holds sentences, which a narrow terminal puts below their row


class BlankLine(NamedTuple):
    """A blank line, where the terminal would not put one."""


class Fold(NamedTuple):
    """Details that Markdown shows only on request."""

    title: str
    blocks: Sequence[Heading | Line | Table | BlankLine]


Block = Heading | Line | Table | BlankLine | Fold


def figures_table(header: Sequence[str], rows: Sequence[Sequence[Text]]) -> Table:
    """Return a table whose first column names each row, and whose other columns hold numbers."""
    return Table(header, rows, range(1, len(header)))


def parts(text: Text) -> Styled:
    return text if isinstance(text, Styled) else Styled(text, "")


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


def blank_zero(number: int, style: str = "") -> Text:
    return Styled(str(number), style) if number else Styled("-", "dim")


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


def limited(table: Table, limit: int) -> Iterator[Table | Line]:
    """Yield the first rows of a table of `diff`, and a line that counts the rest."""
    yield table._replace(rows=table.rows[:limit])
    if len(table.rows) > limit:
        yield Line(Styled(f"{count(len(table.rows) - limit, 'more row')}: see verbose=1 or diff.json.", "dim"))


def distinct_titles(games: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """Map packages to titles. Games that share a title get their package too."""
    titles = {game["package"]: game["title"] for game in games}
    shared = Counter(title.casefold() for title in titles.values())
    return {p: f"{title} ({p})" if shared[title.casefold()] > 1 else title for p, title in titles.items()}


def moved_line(packages: Sequence[str]) -> list[Line]:
    if not packages:
        return []
    text = f"Moved from dev into the holdout: {', '.join(packages)}. Rules tuned on them flatter the holdout's score."
    return [Line(Styled(text, "warn"))]


OUTCOME_STYLES = {"right": "good", "missed": "bad", "wrong": "bad", "inherited": "dim", "newer": "warn"}


def commit_text(commit: Commit) -> str:
    return f'{commit["commit"][:8]} of {commit["date"]}, "{commit["subject"]}"'
