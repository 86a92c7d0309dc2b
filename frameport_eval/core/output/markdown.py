"""Blocks as GitHub's Markdown."""

import re
from collections.abc import Iterable

from frameport_eval.core.system.console import plain

from .blocks import Block, Fold, Heading, Line, Table, Text, parts
from .printing import EXAMPLE

# An underscore inside a word is no markup, and leaving it keeps patch ids searchable.
_MARKUP = re.compile(r"[\\`*\[\]|~#$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|(?<=\])\(")
# GitHub links @name, #12 and GH-12 even after a backslash, but not in a code span.
_LINKED = re.compile(r"((?:@[\w/-]+|#\d+|\b[Gg][Hh]-\d+)+)", re.ASCII)


def _escape_html(text: str) -> str:
    return plain(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _escape_markup(text: str) -> str:
    # A backtick becomes an entity. A null holds its place meanwhile, or its # would be escaped.
    text = _escape_html(text).replace("`", "\0")
    text = _MARKUP.sub(r"\\\g<0>", text)
    return text.replace("\0", "&#96;")


def escape(text: str) -> str:
    """Return Markdown that shows exactly this text, with no markup and no links."""
    escaped = []
    for index, piece in enumerate(_LINKED.split(text)):
        would_be_linked = index % 2 == 1
        escaped.append(f"`{piece}`" if would_be_linked else _escape_markup(piece))
    return "".join(escaped)


def render(blocks: Iterable[Block], example: bool = False) -> str:
    """Return the blocks as a document. With `example`, its first line says that it is made up."""
    paragraphs = [f"{EXAMPLE}."] if example else []
    for block in blocks:
        if paragraph := _block(block):
            paragraphs.append(paragraph)
    return "\n\n".join(paragraphs) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return _heading(block)
    if isinstance(block, Line):
        return _line(block)
    if isinstance(block, Table):
        return _table(block)
    if isinstance(block, Fold):
        summary = f"<summary>{_escape_html(block.title)}</summary>"
        return f"<details>\n{summary}\n\n{render(block.blocks)}\n</details>"
    return ""


def _heading(heading: Heading) -> str:
    text = f"{'#' * heading.level} {escape(heading.text)}"
    if not heading.code:
        return text
    if re.fullmatch(r"[\w.-]+", heading.code):
        return f"{text} (`{heading.code}`)"
    return f"{text} ({escape(heading.code)})"


def _line(line: Line) -> str:
    text, style = parts(line.text)
    text = text.strip()
    bullet = "- " if text.startswith("- ") else ""  # only our own lines start with a bullet
    text = escape(text.removeprefix(bullet))
    # Anything else that would start a list is escaped.
    text = bullet + re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", text)
    return f"**{text}**" if style in ("bold", "bad") else text


def _table(table: Table) -> str:
    columns = range(len(table.header))
    alignments = ["---:" if column in table.numbers else "---" for column in columns]
    return "\n".join(_row(cells) for cells in (table.header, alignments, *table.rows))


def _row(cells: Iterable[Text]) -> str:
    texts = [escape(parts(cell).text) for cell in cells]
    return f"| {' | '.join(texts)} |"
