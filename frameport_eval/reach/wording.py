"""Changed code, in words."""

from collections.abc import Sequence

from frameport_eval.core.wording import join_limited

from .model import ARTIFACTS, ChangedPiece


def pieces_text(pieces: Sequence[ChangedPiece], limit: int) -> str:
    """Return words such as "`apply` changed (adapter.py:41)"."""
    return join_limited([_piece_text(piece) for piece in pieces], limit)


def _piece_text(piece: ChangedPiece) -> str:
    if piece["file"].startswith(ARTIFACTS):
        verb = "is deleted or no longer used" if piece["removed"] else "changed"
        return f"{piece['file']} {verb}"
    verb = "is no longer used" if piece["removed"] else "changed"
    place = piece["file"].rpartition("/")[2]
    if place == "__init__.py":
        place = "/".join(piece["file"].split("/")[-2:])
    if piece["line"] and not piece["removed"]:
        place += f":{piece['line']}"
    return f"`{piece['name']}` {verb} ({place})"
