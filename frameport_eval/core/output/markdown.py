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
    return _MARKUP.sub(r"\\\g<0>", _escape_html(text).replace("`", "\0")).replace("\0", "&#96;")


def escape(text: str) -> str:
    pieces = _LINKED.split(text)  # every second piece is one that GitHub would link
    return "".join(
        f"`{piece}`" if index % 2 else _escape_markup(piece) for index, piece in enumerate(pieces)
    )


def render(blocks: Iterable[Block], example: bool = False) -> str:
    opening = [f"{EXAMPLE}."] if example else []
    return "\n\n".join(filter(None, [*opening, *map(_block, blocks)])) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        code = f"`{block.code}`" if re.fullmatch(r"[\w.-]+", block.code) else escape(block.code)
        return f"{'#' * block.level} {escape(block.text)}" + (f" ({code})" if code else "")
    if isinstance(block, Line):
        whole = parts(block.text).text.strip()
        bullet = "- " if whole.startswith("- ") else ""  # only our own lines start with a bullet
        # Anything else that would start a list is escaped.
        text = bullet + re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", escape(whole.removeprefix(bullet)))
        return f"**{text}**" if parts(block.text).style in ("bold", "bad") else text
    if isinstance(block, Table):
        rule = ["---:" if index in block.numbers else "---" for index in range(len(block.header))]
        return "\n".join(map(_row, (block.header, rule, *block.rows)))
    if isinstance(block, Fold):
        return f"<details>\n<summary>{_escape_html(block.title)}</summary>\n\n{render(block.blocks)}\n</details>"
    return ""


def _row(cells: Iterable[Text]) -> str:
    return f"| {' | '.join(escape(parts(cell).text) for cell in cells)} |"
