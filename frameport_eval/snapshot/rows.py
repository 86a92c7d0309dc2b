"""Putting new rows into a snapshot. No game ever leaves it, since its dump may be gone."""

from typing import NamedTuple

from frameport_eval.core.inputs.snapshot import Rows, games

# What is taken from another file's row: its analysis, what kind that is, and where its APK was,
# by which its local paths are recognised.
_COPIED_KEYS = ("analysis", "title", "converted", "analysis_version", "apk", "root")


class Merged(NamedTuple):
    """All the rows after a merge, and the packages that were added, replaced and kept."""

    rows: Rows
    added: list[str]
    replaced: list[str]
    kept: list[str]  # their new row is no better than the one that was there


def merge(rows: Rows, offers: list[Rows], fresh: Rows) -> Merged:
    """Add `fresh` rows, and then the rows that other files offer. The higher `_rank` wins.

    A fresh row is copied whole, and wins a tie, since it may be of a newer APK. An offered row
    loses a tie, and only its `_COPIED_KEYS` are taken.
    """
    merged = dict(rows)
    for package, row in fresh.items():
        if package not in merged or _rank(package, fresh) >= _rank(package, merged):
            merged[package] = row
    offered: set[str] = set()
    for offer in offers:
        offered.update(offer)
        for package, row in offer.items():
            if package not in merged or _rank(package, offer) > _rank(package, merged):
                merged[package] = {key: row[key] for key in _COPIED_KEYS if key in row}
    # The rows are compared as text, since one may hold NaN.
    taken = {package for package, row in merged.items() if repr(row) != repr(rows.get(package))}
    return Merged(
        rows=merged,
        added=sorted(taken - rows.keys()),
        replaced=sorted(taken & rows.keys()),
        kept=sorted(offered - taken),
    )


def _rank(package: str, rows: Rows) -> tuple[bool, int]:
    """Rank a package's row: an original beats a converted APK, and then the newer analyser wins."""
    game = games({package: rows[package]})[package]
    return not game["converted"], game["analysed_by"] or 0


def renew(rows: Rows, fresh: Rows) -> Merged:
    """Add the `fresh` rows, in place of any old rows of the same packages that are no better."""
    replaced = []
    kept = []
    for package in sorted(rows.keys() & fresh.keys()):
        if _old_row_is_better(package, rows, fresh):
            kept.append(package)
        else:
            replaced.append(package)
    added = sorted(fresh.keys() - rows.keys())
    taken = {package: fresh[package] for package in (*added, *replaced)}
    return Merged(rows | taken, added, replaced, kept)


def _old_row_is_better(package: str, rows: Rows, fresh: Rows) -> bool:
    """Compare two rows by `_rank`. If their APKs have one size, they are taken to be one file."""
    old_is_original, old_version = _rank(package, rows)
    new_is_original, new_version = _rank(package, fresh)
    size = rows[package].get("apk_size")
    is_same_apk = size is not None and size == fresh[package].get("apk_size")
    if old_is_original != new_is_original and not is_same_apk:
        return old_is_original
    return old_version > new_version


def analysis_fields(rows: Rows) -> set[str]:
    """Return the top-level fields that any of the rows' analyses has."""
    fields: set[str] = set()
    for row in rows.values():
        fields.update(row["analysis"])
    return fields
