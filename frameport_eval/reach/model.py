"""The code behind patches and the analyser, as digests by which two checkouts can be compared."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

ARTIFACTS = "artifacts/"


class PatchDescription(TypedDict):
    """What the registry says of a patch's code."""

    classes: list[list[str]]  # the file and name of its class, and of each base in the checkout
    values: dict[str, str | None]  # its instance attributes as JSON, or None where JSON fails
    has_action: bool  # false for an adapter setting, whose whole effect shows in a build
    revision: int
    pins: dict[str, int]  # its `package_revisions`


class Descriptions(TypedDict):
    """What the registry says of all the patches."""

    patches: dict[str, PatchDescription]
    texts: list[str]  # the patches' titles, descriptions and the like


class Piece(NamedTuple):
    """A function, a value or a file that a rule or an action uses."""

    file: str
    line: int  # 0 for a whole file, or for a value of the instance
    name: str
    digest: str  # of its content, so a function that only moves keeps its digest


class ChangedPiece(TypedDict):
    """A piece that is new, edited or no longer used, as JSON has it."""

    name: str
    file: str
    line: int
    removed: bool  # its file and line are then those of the earlier side


class PatchCode(NamedTuple):
    rule: frozenset[Piece]
    action: frozenset[Piece]
    revision: int
    pins: dict[str, int]  # its `package_revisions`


class AnalyserCode(NamedTuple):
    files: dict[str, str]  # digests by path: its modules, what they import, and its data files
    reach: str  # one digest of the data files, and of only the code that can affect an analysis
    version: str  # a digest of `ANALYSIS_VERSION`, or "" if there is none


@dataclass
class CheckoutCode:
    analyser: AnalyserCode
    patches: dict[str, PatchCode] = field(default_factory=dict)
    artifacts: dict[str, str] = field(default_factory=dict)  # digests, by path


def changed_pieces(before: Collection[Piece], after: Collection[Piece]) -> list[ChangedPiece]:
    """List the pieces that are new or have changed, and then those that are gone."""
    old_digests = {piece.digest for piece in before}
    new_digests = {piece.digest for piece in after}
    new_or_edited = sorted(piece for piece in after if piece.digest not in old_digests)
    changed = [_changed(piece, removed=False) for piece in new_or_edited]
    new_names = {piece.name for piece in new_or_edited}
    # In reverse, so that the first of the pieces with one file and name is the one kept.
    remaining = {(piece.file, piece.name): piece for piece in sorted(after, reverse=True)}
    for piece in sorted(piece for piece in before if piece.digest not in new_digests):
        if piece.name in new_names:
            continue  # it was edited, and is listed already
        # One of several statements about a name may be gone, while the name is still used.
        namesake = remaining.get((piece.file, piece.name))
        change = _changed(namesake or piece, removed=not namesake)
        if change not in changed:
            changed.append(change)
    return changed


def _changed(piece: Piece, removed: bool) -> ChangedPiece:
    return ChangedPiece(name=piece.name, file=piece.file, line=piece.line, removed=removed)
