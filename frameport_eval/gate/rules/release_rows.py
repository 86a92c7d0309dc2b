"""The rows for the newest release, whose players get an edited recipe at once, but keep their older code."""

from collections.abc import Iterator

from frameport_eval.builds.changes import build_changes, items, received
from frameport_eval.core.records import Value
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.model import Download, FindingKind, Release

from . import harms
from .harms import Harm


def find_harms(release: Release, comparison: Comparison) -> Iterator[Harm]:
    for package, download in release["downloads"].items():
        for harm in _harms_of_download(package, download, comparison):
            yield harm._replace(cause="release", release=release["tag"])


def _harms_of_download(package: str, download: Download, comparison: Comparison) -> Iterator[Harm]:
    """Yield what makes the release raise, what its players miss as the edit's date is older, and what they lose."""
    after = download["after"]
    if not after:
        return
    if download["outcome"] == "taken" and after["crash"] and not download["crashes_anyway"]:
        before = download["before"]
        if before and harms.is_same_fault(before["crash"], after["crash"]):
            yield Harm(harms.OLD_CRASH, package, "crash", after["crash"], "as before")
        elif after.get("crashed_while") == "loading":
            detail = f"as the recipe of {package} stops its whole catalog from loading"
            yield from (Harm(harms.RELEASE_CRASH, game, "crash", after["crash"], detail) for game in comparison.after)
        else:
            yield harms.crash(harms.RELEASE_CRASH, package, after)
    missed = build_changes(after, download["missed"]) if download["missed"] else []
    missed = [change for change in missed if not change.implied]
    for change in missed:
        yield Harm(harms.RELEASE_MISSES, package, "missed", change.item, patches=(change.patch,))
    for harm in _losses(package, download, comparison):
        if all(harm.item != change.item for change in missed):  # a new date is the remedy for those
            yield harm


def _losses(package: str, download: Download, comparison: Comparison) -> Iterator[Harm]:
    """Yield what players lose though today's build keeps it, as when a fix moves from a recipe into a rule."""
    before = download["before"]
    after = download["after"]
    today = comparison.after.get(package)
    if not (before and after and today) or today["crash"]:
        return
    had, has, kept = (received(build) | items(build) for build in (before, after, today))
    was_removed = comparison.old.recipes[package]["remove"] if package in comparison.old.recipes else []
    for change in build_changes(before, after):
        item = change.item
        if change.implied or had.get(item) == has.get(item):
            continue
        kind: FindingKind
        if change.change == "gained":  # a patch that stays out of the build is a fix too
            kind = "unremoved"
            is_harm = item in was_removed and item not in kept
        else:
            kind = "lost" if change.change == "lost" else "changed"
            is_harm = _loses_kept_part(had.get(item), has.get(item), kept.get(item))
        if is_harm:
            yield Harm(harms.RELEASE_LOSES, package, kind, item, change.detail, patches=(change.patch,))


def _loses_kept_part(had: Value, has: Value, today: Value, name: str = "") -> bool:
    """Whether today's build holds any part of what the players had and no longer have, such as one variable."""
    if had is None or today is None:
        return False
    if had == {}:
        return has is None
    if isinstance(had, dict) and isinstance(today, dict):
        left = has if isinstance(has, dict) else {}
        return any(_loses_kept_part(part, left.get(key), today.get(key), key) for key, part in had.items())
    if name == "env" and isinstance(had, str) and isinstance(today, str):  # variables, one a line
        lost = set(had.splitlines()) - set(str(has or "").splitlines())
        return not lost.isdisjoint(today.splitlines())
    return bool(had == today and had != has)
