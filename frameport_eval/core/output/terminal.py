"""Blocks laid out for a terminal.

rich's tables are not used, since loading and drawing them would slow every cached run.
"""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from unicodedata import combining, east_asian_width

from frameport_eval.core.system.console import plain

from .blocks import BlankLine, Block, Fold, Heading, Line, Styled, Table, Text, parts

_CODES = {"bold": "1", "dim": "2", "good": "32", "bad": "31", "warn": "33"}
_GUTTER = 2  # spaces between columns


def render(blocks: Iterable[Block], width: int, colour: bool) -> str:
    """Return the blocks as text of this width, with never two blank lines in a row."""
    lines: list[str] = []
    for line in _lines(blocks, width, colour):
        follows_text = bool(lines) and lines[-1] != ""
        if line or follows_text:
            lines.append(line.rstrip())
    return "\n".join(lines).rstrip() + "\n"


def _lines(blocks: Iterable[Block], width: int, colour: bool) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Heading):
            title = plain(f"{block.text} ({block.code})" if block.code else block.text)
            yield ""
            yield from (_paint(line, "bold", colour) for line in _wrap(title, width))
        elif isinstance(block, Line):
            text, style = parts(block.text)
            lines = _wrap(plain(text), width) if block.wrap else [plain(text)]
            yield from (_paint(line, style, colour) for line in lines)
        elif isinstance(block, Table):
            for row_lines in _table(block, width, colour):
                yield from row_lines
        elif isinstance(block, Fold):
            yield ""
            yield from _lines(block.blocks, width, colour)
        elif isinstance(block, BlankLine):
            yield ""


def _table(table: Table, width: int, colour: bool) -> list[list[str]]:
    """Return the lines of each row, the header first."""
    rows = [[Styled(plain(title), "bold") for title in table.header]]
    rows += [_plain_cells(row) for row in table.rows]
    columns = list(zip(*rows, strict=True))
    widths = [_widest(cell.text for cell in column) for column in columns]
    excess = sum(widths) + _GUTTER * (len(widths) - 1) - width
    if excess > 0:
        if table.prose:
            return _table_with_prose_below(table, width, colour)
        widths = _narrowed(widths, columns, excess)
    return [_row_lines(row, widths, table.numbers, colour) for row in rows]


def _plain_cells(row: Sequence[Text]) -> list[Styled]:
    return [Styled(plain(text), style) for text, style in map(parts, row)]


def _widest(texts: Iterable[str]) -> int:
    return max(map(_display_width, texts), default=0)


def _narrowed(widths: list[int], columns: Sequence[Sequence[Styled]], excess: int) -> list[int]:
    """Take up to `excess` off the widest columns.

    None gets narrower than its longest word: ids must stay whole, to be copied.
    """
    min_widths = []
    for column in columns:
        words = " ".join(cell.text for cell in column).split()
        min_widths.append(_widest(words))
    widths = widths.copy()
    for _ in range(excess):
        can_shrink = [index for index, width in enumerate(widths) if width > min_widths[index]]
        if not can_shrink:
            break
        widest = max(can_shrink, key=lambda index: widths[index])
        widths[widest] -= 1
    return widths


def _row_lines(
    row: Sequence[Styled], widths: Sequence[int], numbers: Sequence[int], colour: bool
) -> list[str]:
    """Wrap each cell to its column, and pad it. The columns in `numbers` are aligned right."""
    wrapped = [_wrap(cell.text, width) for cell, width in zip(row, widths, strict=True)]
    lines = []
    for texts in zip_longest(*wrapped, fillvalue=""):
        cells = []
        for index, text in enumerate(texts):
            painted = _paint(text, row[index].style, colour)
            padding = " " * (widths[index] - _display_width(text))
            cells.append(padding + painted if index in numbers else painted + padding)
        lines.append((" " * _GUTTER).join(cells))
    return lines


def _table_with_prose_below(table: Table, width: int, colour: bool) -> list[list[str]]:
    """Like `_table`, but each row's last cell goes on lines of its own below that row."""
    without_prose = Table(table.header[:-1], [row[:-1] for row in table.rows], table.numbers)
    laid_out = _table(without_prose, width, colour)
    for lines, row in zip(laid_out[1:], table.rows, strict=True):
        prose = plain(parts(row[-1]).text)
        if prose != "-":
            lines.extend(_paint(line, "dim", colour) for line in _wrap(f"    {prose}", width))
    return laid_out


def _wrap(text: str, width: int) -> list[str]:
    """Break the text at spaces. Later lines keep the indent of the first, or of its bullet."""
    if _display_width(text) <= width:
        return [text]
    # textwrap counts characters, so it gets fewer where some are wide.
    characters = max(3, width * len(text) // _display_width(text))
    if text.startswith("- "):
        indent = "  "
    else:
        leading_spaces = len(text) - len(text.lstrip(" "))
        indent = " " * min(leading_spaces, 8)
    return textwrap.wrap(
        text, characters, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _display_width(text: str) -> int:
    """Count the columns that the text takes in a terminal."""
    if text.isascii():
        return len(text)
    return sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if combining(character):
        return 0
    return 2 if east_asian_width(character) in ("W", "F") else 1


def _paint(text: str, style: str, colour: bool) -> str:
    """Put the style's escape codes round the text, if colour is on."""
    if colour and style and text:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m"
    return text
