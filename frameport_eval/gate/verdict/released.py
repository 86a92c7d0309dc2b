"""The table's lines for the newest release, whose players get new recipes but keep its code."""

from collections.abc import Iterator

from frameport_eval.builds.changes import build_changes, items, received
from frameport_eval.builds.model import Build
from frameport_eval.core.records import Value
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.model import FindingKind
from frameport_eval.gate.releases.model import Download, Release

from .findings import Finding, FindingType, crash_finding, is_same_crash


def patch_deleted(comparison: Comparison, release: Release) -> Iterator[Finding]:
    """A patch that the release has is deleted or renamed. One that cannot say may have any."""
    if not release.tag:
        return
    for patch in sorted(comparison.retired_patches):
        if release.patches is None or patch in release.patches:
            has = "may have" if release.patches is None else "has"
            detail = f"{release.tag} {has} it"
            yield Finding(
                FindingType.PATCH_DELETED, "", "retired", patch, detail, "rules", (patch,)
            )


def recipe_on_release(comparison: Comparison, release: Release) -> Iterator[Finding]:
    """An edited recipe makes the release raise, or its players miss the edit or lose by it."""
    for package, download in release.downloads.items():
        if not download.after:
            continue
        missed = list(_missed(package, download.after, download.missed))
        missed_items = {finding.item for finding in missed}  # a new date mends their loss too
        lost = [one for one in _lost(package, download, comparison) if one.item not in missed_items]
        for finding in (*_crashes(package, download, comparison), *missed, *lost):
            yield finding._replace(cause="release", release=release.tag)


def _crashes(package: str, download: Download, comparison: Comparison) -> Iterator[Finding]:
    after = download.after
    if not (after and after["crash"]) or download.fate != "taken" or download.crashes_anyway:
        return
    if download.before and is_same_crash(download.before, after):
        yield Finding(FindingType.OLD_CRASH, package, "crash", after["crash"], "as before")
    elif after.get("crashed_while") == "loading":
        detail = f"as the recipe of {package} stops its whole catalog from loading"
        for game in comparison.after:
            yield Finding(FindingType.RELEASE_CRASH, game, "crash", after["crash"], detail)
    else:
        yield crash_finding(FindingType.RELEASE_CRASH, package, after)


def _missed(package: str, bundled: Build, edited: Build | None) -> Iterator[Finding]:
    """Yield what players miss because the edit's date is older than the bundled recipe's."""
    for change in build_changes(bundled, edited) if edited else ():
        if not change.implied:
            finding = Finding(FindingType.RELEASE_MISSES, package, "missed", change.item)
            yield finding._replace(patches=(change.patch,))


def _lost(package: str, download: Download, comparison: Comparison) -> Iterator[Finding]:
    """Yield what players lose though today's build keeps it.

    That happens when a fix moves from a recipe into a rule, and when a fresh install can no longer
    use a recipe, and so falls back on its bundled one.
    """
    today = comparison.after.get(package)
    if not (download.before and download.after and today) or today["crash"]:
        return
    had = received(download.before) | items(download.before)
    has = received(download.after) | items(download.after)
    kept = received(today) | items(today)
    old_recipe = comparison.old.recipes.get(package)
    was_removed = old_recipe["remove"] if old_recipe else []
    for change in build_changes(download.before, download.after):
        item = change.item
        if change.implied or had.get(item) == has.get(item):
            continue
        kind: FindingKind
        if change.change == "gained":  # a patch that stays out of the build is a fix too
            if item not in was_removed or item in kept:
                continue
            kind = "unremoved"
        elif loses_kept_part(had.get(item), has.get(item), kept.get(item)):
            kind = "lost" if change.change == "lost" else "changed"
        else:
            continue
        finding = Finding(FindingType.RELEASE_LOSES, package, kind, item, change.detail)
        yield finding._replace(patches=(change.patch,), fresh_install=download.fate == "refused")


def loses_kept_part(had: Value, has: Value, today: Value, name: str = "") -> bool:
    """Whether today's build holds any part of what the players had and no longer have."""
    if had is None or today is None:
        return False
    if had == {}:
        return has is None
    if isinstance(had, dict) and isinstance(today, dict):
        left = has if isinstance(has, dict) else {}
        return any(loses_kept_part(had[key], left.get(key), today.get(key), key) for key in had)
    if name == "env" and isinstance(had, str) and isinstance(today, str):  # variables, one a line
        lost = set(had.splitlines()) - set(str(has or "").splitlines())
        return not lost.isdisjoint(today.splitlines())
    return bool(had == today and had != has)
