"""The checks for the newest release, whose players get new recipes but keep its code."""

from collections.abc import Iterator

from frameport_eval.builds.changes import Items, build_changes, items, received
from frameport_eval.builds.model import Build
from frameport_eval.core.records import Value
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.model import FindingKind
from frameport_eval.gate.releases.model import Download, Release

from .findings import Finding, FindingType, crash_finding, is_same_crash, old_crash_finding


def patch_deleted(comparison: Comparison, release: Release) -> Iterator[Finding]:
    """Find the newest release's patches that are deleted or renamed.

    If the release cannot list its patches, every deleted patch counts.
    """
    if not release.tag:
        return
    for patch in sorted(comparison.retired_patches):
        if release.patches is None:
            detail = f"{release.tag} may have it"
        elif patch in release.patches:
            detail = f"{release.tag} has it"
        else:
            continue
        yield Finding(FindingType.PATCH_DELETED, "", "retired", patch, detail, "rules", (patch,))


def recipe_on_release(comparison: Comparison, release: Release) -> Iterator[Finding]:
    """Find where the release raises on an edited recipe, misses the edit, or loses a fix by it."""
    for package, download in release.downloads.items():
        missed = list(_missed(package, download))
        missed_items = {finding.item for finding in missed}
        findings = [*_crashes(package, download, comparison), *missed]
        for finding in _lost(package, download, comparison):
            if finding.item not in missed_items:  # a newer date mends the loss of a missed item
                findings.append(finding)
        for finding in findings:
            yield finding._replace(cause="release", release=release.tag)


def _crashes(package: str, download: Download, comparison: Comparison) -> Iterator[Finding]:
    """Yield a finding for each game that the release cannot build once it takes this recipe."""
    after = download.after
    if not after or not after["crash"]:
        return
    if download.fate != "taken" or download.crashes_anyway:
        return
    if download.before and is_same_crash(download.before, after):
        yield old_crash_finding(package, after)
    elif after.get("crashed_while") == "loading":
        detail = f"as the recipe of {package} stops its whole catalog from loading"
        for game in comparison.after:
            yield Finding(FindingType.RELEASE_CRASH, game, "crash", after["crash"], detail)
    else:
        yield crash_finding(FindingType.RELEASE_CRASH, package, after)


def _missed(package: str, download: Download) -> Iterator[Finding]:
    """Yield what players miss because the edit's date is older than the bundled recipe's."""
    if not download.after or not download.missed:
        return
    for change in build_changes(download.after, download.missed):
        if not change.implied:
            finding = Finding(FindingType.RELEASE_MISSES, package, "missed", change.item)
            yield finding._replace(patches=(change.patch,))


def _lost(package: str, download: Download, comparison: Comparison) -> Iterator[Finding]:
    """Yield what the release's players lose by an edit, though today's code keeps it in the build.

    That happens when a fix moves from a recipe into a rule, and when a fresh install can no longer
    use a recipe, and so falls back on its bundled one.
    """
    today = comparison.after.get(package)
    if not download.before or not download.after:
        return
    if not today or today["crash"]:
        return
    items_before = _all_items(download.before)
    items_after = _all_items(download.after)
    items_today = _all_items(today)
    old_recipe = comparison.old.recipes.get(package)
    old_removals = old_recipe["remove"] if old_recipe else []
    is_refused = download.fate == "refused"
    for change in build_changes(download.before, download.after):
        item = change.item
        had = items_before.get(item)
        has = items_after.get(item)
        if change.implied or had == has:
            continue
        kind: FindingKind
        if change.change == "gained":  # a patch that stays out of the build is a fix too
            returns_with_bundled_recipe = is_refused and had == items_today.get(item)
            loses_removal = item in old_removals and item not in items_today
            is_lost = returns_with_bundled_recipe or loses_removal
            kind = "unremoved"
        else:
            is_lost = loses_kept_part(had, has, items_today.get(item))
            kind = "lost" if change.change == "lost" else "changed"
        if is_lost:
            finding = Finding(FindingType.RELEASE_LOSES, package, kind, item, change.detail)
            yield finding._replace(patches=(change.patch,), fresh_install=is_refused)


def _all_items(build: Build) -> Items:
    return received(build) | items(build)


def loses_kept_part(had: Value, has: Value, today: Value, name: str = "") -> bool:
    """Whether today's build holds any part of what the players had and no longer have.

    `had` and `has` are one item's values on the release, before and after the edit, and `today` is
    its value with today's code. Each is None where the build lacks the item. In a recursive call,
    they are the values of the parameter `name`.
    """
    if had is None or today is None:
        return False
    if had == {}:  # a patch with no parameters
        return has is None
    if isinstance(had, dict) and isinstance(today, dict):
        remaining = has if isinstance(has, dict) else {}
        return any(
            loses_kept_part(had[key], remaining.get(key), today.get(key), key) for key in had
        )
    if name == "env" and isinstance(had, str) and isinstance(today, str):  # one variable a line
        remaining_lines = str(has).splitlines() if has else []
        lost_lines = set(had.splitlines()) - set(remaining_lines)
        return not lost_lines.isdisjoint(today.splitlines())
    return bool(had == today and had != has)
