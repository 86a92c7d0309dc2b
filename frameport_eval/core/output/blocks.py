"""The parts of a document. Any text in a block is plain text."""

from collections.abc import Sequence
from typing import NamedTuple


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
    # The last column holds sentences, which a narrow terminal puts below their row.
    prose: bool = False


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
    """Return any text as a `Styled`. A plain string has no style."""
    return text if isinstance(text, Styled) else Styled(text, "")


def blank_zero(number: int, style: str = "") -> Text:
    """Return a table cell for a count, with a dim dash for zero."""
    return Styled(str(number), style) if number else Styled("-", "dim")
