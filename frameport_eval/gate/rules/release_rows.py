"""The rows for the newest release, whose players get an edited recipe at once, but keep their older code."""

from collections.abc import Iterator

from frameport_eval.builds.changes import BuildChange, build_changes, items, received
from frameport_eval.core.records import Value
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.model import FindingKind
from frameport_eval.gate.releases.model import Download, Release

from . import harms as types
from .harms import Harm


def harms(release: Release, comparison: Comparison) -> Iterator[Harm]:
    for package, download in release["downloads"].items():
        for row in (engine_raises, keeps_bundled_recipe, players_lose):
            for harm in row(package, download, comparison):
                yield harm._replace(cause="release", release=release["tag"])


def engine_raises(package: str, download: Download, _: Comparison) -> Iterator[Harm]:
    after = download["after"]
    if download["outcome"] == "taken" and after and after["crash"] and not download["crashes_anyway"]:
        yield Harm(types.RELEASE_CRASH, package, "crash", after["crash"])


def keeps_bundled_recipe(package: str, download: Download, _: Comparison) -> Iterator[Harm]:
    """The edit's date is older, and players so miss a change to the build."""
    for change in _missed_changes(download):
        yield Harm(types.RELEASE_MISSES, package, "missed", change.item, patches=(change.patch,))


def _missed_changes(download: Download) -> list[BuildChange]:
    kept = download["after"]
    missed = download["missed"]
    if not (kept and missed):
        return []
    return [change for change in build_changes(kept, missed) if not change.implied]


def players_lose(package: str, download: Download, comparison: Comparison) -> Iterator[Harm]:
    """They lose something that today's build keeps, as when a fix moves from a recipe into a rule."""
    before = download["before"]
    after = download["after"]
    today = comparison.after.get(package)
    if not (before and after and today) or today["crash"]:
        return
    had, has, kept = (received(build) | items(build) for build in (before, after, today))
    was_removed = comparison.old.recipes[package]["remove"] if package in comparison.old.recipes else []
    missed = {change.item for change in _missed_changes(download)}  # a new date is the remedy for these
    for change in build_changes(before, after):
        item = change.item
        if change.implied or item in missed or had.get(item) == has.get(item):
            continue
        kind: FindingKind
        if change.change == "gained":  # a patch that stays out of the build is a fix too
            kind = "unremoved"
            is_harm = item in was_removed and item not in kept
        else:
            kind = "lost" if change.change == "lost" else "changed"
            is_harm = _loses_kept_part(had.get(item), has.get(item), kept.get(item))
        if is_harm:
            yield Harm(types.RELEASE_LOSES, package, kind, item, change.detail, patches=(change.patch,))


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
