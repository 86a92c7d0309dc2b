"""Putting new rows into a snapshot. No game ever leaves it, since its dump may be gone."""

from typing import NamedTuple

from frameport_eval.core.inputs.snapshot import Rows, games

# Of another file's row: its analysis, what kind that is, and what tells its local paths.
_COPIED = ("analysis", "title", "converted", "analysis_version", "apk", "root")


class Merged(NamedTuple):
    rows: Rows
    added: list[str]
    replaced: list[str]
    kept: list[str]  # offered too, but no better than the row that was there


def merge(rows: Rows, offers: list[Rows], fresh: Rows) -> Merged:
    """Add rows. An original beats a converted APK, then the newer analyser wins, and else the earlier row.

    `fresh` rows come first, are copied whole, and win a tie: they may be of a newer APK.
    """

    def rank(package: str, among: Rows) -> tuple[bool, int]:
        game = games({package: among[package]})[package]
        return not game["converted"], game["analysed_by"] or 0

    merged = rows | {
        p: row for p, row in fresh.items() if p not in rows or rank(p, fresh) >= rank(p, rows)
    }
    for offer in offers:
        for package, row in offer.items():
            if package not in merged or rank(package, offer) > rank(package, merged):
                merged[package] = {key: row[key] for key in _COPIED if key in row}
    taken = {
        package for package, row in merged.items() if repr(row) != repr(rows.get(package))
    }  # a row may hold NaN
    offered = {package for offer in offers for package in offer}
    return Merged(
        merged, sorted(taken - rows.keys()), sorted(taken & rows.keys()), sorted(offered - taken)
    )


def renew(rows: Rows, fresh: Rows) -> Merged:
    """Replace rows by `fresh` ones, but never an original's by that of another, converted APK."""
    old_games = games(rows)
    new_games = games(fresh)
    replaced = []
    kept = []
    for package in sorted(rows.keys() & fresh.keys()):
        size = rows[package].get("apk_size")
        is_same_apk = size is not None and size == fresh[package].get("apk_size")
        loses_original = new_games[package]["converted"] and not old_games[package]["converted"]
        if loses_original and not is_same_apk:
            kept.append(package)
        else:
            replaced.append(package)
    added = sorted(fresh.keys() - rows.keys())
    taken = {package: fresh[package] for package in (*added, *replaced)}
    return Merged(rows | taken, added, replaced, kept)
