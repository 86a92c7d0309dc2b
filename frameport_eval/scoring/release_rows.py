"""The rows for the newest release, whose players get an edited recipe at once, but keep their older code."""

from collections.abc import Iterator

from ..schema.changes import FindingKind
from ..schema.records import Value
from ..schema.sides import Download, Release
from . import harms as types
from .builds import build_changes, items, received
from .comparison import Comparison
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
    kept = download["after"]
    missed = download["missed"]
    if not (kept and missed):
        return
    for change in build_changes(kept, missed):
        if not change.implied:
            yield Harm(types.RELEASE_MISSES, package, "missed", change.item, patches=(change.patch,))


def players_lose(package: str, download: Download, comparison: Comparison) -> Iterator[Harm]:
    """They lose something that today's build keeps, as when a fix moves from a recipe into a rule."""
    before = download["before"]
    after = download["after"]
    today = comparison.after.get(package)
    if not (before and after and today) or today["crash"]:
        return
    had, has, kept = (received(build) | items(build) for build in (before, after, today))
    was_removed = comparison.old.recipes[package]["remove"] if package in comparison.old.recipes else []
    for change in build_changes(before, after):
        item = change.item
        if change.implied or had.get(item) == has.get(item):  # the game receives the same all the same
            continue
        if _is_kept_today(change.change, had.get(item), kept.get(item), item in was_removed):
            kind: FindingKind = "lost" if change.change == "lost" else "changed"
            if change.change == "gained":
                kind = "unremoved"
            yield Harm(types.RELEASE_LOSES, package, kind, item, change.detail, patches=(change.patch,))


def _is_kept_today(change: str, had: Value, today: Value, was_removed: bool) -> bool:
    """A patch that stays out of the build is a fix too, if the recipe used to remove it."""
    if change == "gained":
        return was_removed and today is None
    return bool(today == had)
