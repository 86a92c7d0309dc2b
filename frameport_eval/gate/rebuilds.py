"""Who is offered a rebuild, by FramePort's own fingerprint of a build."""

from collections.abc import Iterable

from frameport_eval.builds.changes import build_changes, is_revision_change, revision_changes
from frameport_eval.builds.model import Build

from .comparison import Comparison, Step
from .model import PatchUpdate, RebuildCause


def rebuild_causes(comparison: Comparison) -> list[RebuildCause]:
    """Return why FramePort's fingerprint changes, the commonest cause first."""
    packages_by_cause: dict[str, list[str]] = {}
    for package in sorted(comparison.after):
        for cause in why_rebuilt(comparison.steps(package), comparison):
            packages_by_cause.setdefault(cause, []).append(package)

    causes = []
    for cause, packages in commonest_first(packages_by_cause):
        analysed = [package for package in packages if package in comparison.new.games]
        sketches = [package for package in packages if package not in comparison.new.games]
        causes.append(
            RebuildCause(cause=cause, games=len(analysed), packages=analysed, sketches=sketches)
        )
    return causes


def commonest_first(groups: dict[str, list[str]]) -> list[tuple[str, list[str]]]:
    """Sort named groups of games by size, and then by name."""
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def without_revisions(
    causes: Iterable[RebuildCause], updates: Iterable[PatchUpdate]
) -> list[RebuildCause]:
    """Return the causes other than an updated patch's new revision, which has its own line."""
    updated = {update["patch"] for update in updates}
    others = []
    for cause in causes:
        patch, _, what = cause["cause"].partition(": ")
        if patch not in updated or not is_revision_change(what):
            others.append(cause)
    return others


def shared_fingerprint_key(before: Build, after: Build) -> str:
    """Return the key of the newest kind of fingerprint that both builds have, or ""."""
    for key in ("apk_fingerprint", "fingerprint"):
        if before.get(key) and after.get(key):
            return key
    return ""


def why_rebuilt(steps: Iterable[Step], comparison: Comparison) -> set[str]:
    """Return why FramePort's fingerprint changes in these steps of a game's build."""
    causes: set[str] = set()
    for before, after in steps:
        key = shared_fingerprint_key(before, after)
        if not key or before.get(key) == after.get(key):
            continue
        not_in_fingerprint = {"status"}
        if key == "apk_fingerprint":
            not_in_fingerprint.update(comparison.later.builds.reconfiguring)
        causes.update(_causes(before, after, not_in_fingerprint))
    return causes


def _causes(before: Build, after: Build, ignored: set[str]) -> list[str]:
    """List the differences, such as "frame.a: lost", that explain another fingerprint."""
    causes = []
    for change in build_changes(before, after):
        if not change.implied and change.item not in ignored:
            causes.append(f"{change.item}: {change.change}")
    for patch, revisions in revision_changes(before, after).items():
        if patch not in ignored:
            causes.append(f"{patch}: {revisions}")
    return causes or ["FramePort's fingerprint differs for the same patches"]
