"""Blocks laid out for a terminal. Not rich's tables: loading and drawing those would slow every cached run."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from unicodedata import combining, east_asian_width

from frameport_eval.core.system.console import plain

from .blocks import BlankLine, Block, Fold, Heading, Line, Table, parts

_CODES = {"bold": "1", "dim": "2", "good": "32", "bad": "31", "warn": "33"}
_GUTTER = 2


def render(blocks: Iterable[Block], width: int, colour: bool) -> str:
    lines: list[str] = []
    for line in _lines(blocks, width, colour):
        if line or (lines and lines[-1]):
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
            yield from (line for row in _table(block, width, colour) for line in row)
        elif isinstance(block, Fold):
            yield ""
            yield from _lines(block.blocks, width, colour)
        elif isinstance(block, BlankLine):
            yield ""


def _table(table: Table, width: int, colour: bool) -> Iterator[list[str]]:
    """Yield the lines of each row, the header first."""
    rows = [[(plain(text), style) for text, style in map(parts, row)] for row in table.rows]
    rows = [[(plain(title), "bold") for title in table.header], *rows]
    columns = [[text for text, _ in column] for column in zip(*rows, strict=True)]
    widths = [max(map(_display_width, column)) for column in columns]
    excess = sum(widths) + _GUTTER * (len(widths) - 1) - width
    if table.prose and excess > 0:
        yield from _with_prose_below(table, width, colour)
        return
    if excess > 0:
        # Narrow the widest columns, but never break a word: ids must stay whole, to be copied.
        least = [
            max(map(_display_width, " ".join(column).split()), default=0) for column in columns
        ]
        for _ in range(excess):
            if roomy := [index for index, size in enumerate(widths) if size > least[index]]:
                widths[max(roomy, key=widths.__getitem__)] -= 1
    for row in rows:
        lines = []
        wrapped = [_wrap(text, size) for (text, _), size in zip(row, widths, strict=True)]
        for line in zip_longest(*wrapped, fillvalue=""):
            cells = []
            for index, text in enumerate(line):
                painted = _paint(text, row[index][1], colour)
                padding = " " * (widths[index] - _display_width(text))
                cells.append(padding + painted if index in table.numbers else painted + padding)
            lines.append((" " * _GUTTER).join(cells))
        yield lines


def _with_prose_below(table: Table, width: int, colour: bool) -> Iterator[list[str]]:
    header, *rows = _table(
        Table(table.header[:-1], [row[:-1] for row in table.rows], table.numbers), width, colour
    )
    yield header
    for lines, row in zip(rows, table.rows, strict=True):
        prose = plain(parts(row[-1]).text)
        below = [] if prose == "-" else _wrap(f"    {prose}", width)
        yield lines + [_paint(line, "dim", colour) for line in below]


def _wrap(text: str, width: int) -> list[str]:
    if _display_width(text) <= width:
        return [text]
    characters = max(3, width * len(text) // _display_width(text))
    indent = "  " if text.startswith("- ") else " " * min(len(text) - len(text.lstrip(" ")), 8)
    return textwrap.wrap(
        text, characters, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _display_width(text: str) -> int:
    """Count the columns that the text takes: none for a combining mark, and two for a wide character."""
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(c) in "WF" else 1 for c in text if not combining(c))


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if colour and style and text else text
