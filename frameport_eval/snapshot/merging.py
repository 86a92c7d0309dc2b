"""Adding one snapshot's rows to another's."""

from typing import NamedTuple

from frameport_eval.core.inputs.snapshot import Rows, games

_COPIED = ("analysis", "title", "converted", "analysis_version")  # the last two say what kind of analysis it is


class Merged(NamedTuple):
    rows: Rows
    added: list[str]
    replaced: list[str]
    kept: list[str]  # offered too, but no better than the row that was there


def merge(rows: Rows, offers: list[Rows], fresh: Rows) -> Merged:
    """For one package an original beats a converted APK, then the newer analyser wins, and else the earlier row.

    `fresh` rows come first, are copied whole, and win a tie: they may be of a newer APK.
    """

    def rank(package: str, among: Rows) -> tuple[bool, int]:
        game = games({package: among[package]})[package]
        return not game["converted"], game["analysed_by"] or 0

    merged = rows | {p: row for p, row in fresh.items() if p not in rows or rank(p, fresh) >= rank(p, rows)}
    for offer in offers:
        for package, row in offer.items():
            if package not in merged or rank(package, offer) > rank(package, merged):
                merged[package] = {key: row[key] for key in _COPIED if key in row}
    taken = {package for package, row in merged.items() if repr(row) != repr(rows.get(package))}  # a row may hold NaN
    offered = {package for offer in offers for package in offer}
    return Merged(merged, sorted(taken - rows.keys()), sorted(taken & rows.keys()), sorted(offered - taken))
