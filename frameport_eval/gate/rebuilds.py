"""Who is offered a rebuild, by FramePort's own fingerprint of a build."""

from collections.abc import Iterable

from frameport_eval.builds.changes import build_changes, revision_changes
from frameport_eval.builds.model import Build

from .comparison import Comparison, Step
from .model import RebuildCause


def rebuild_causes(comparison: Comparison) -> list[RebuildCause]:
    """Return why FramePort's fingerprint changes, the commonest cause first."""
    groups: dict[str, RebuildCause] = {}
    for package in sorted(comparison.after):
        for cause in why_rebuilt(comparison.steps(package), comparison):
            empty = RebuildCause(cause=cause, games=0, packages=[], sketches=[])
            group = groups.setdefault(cause, empty)
            if package in comparison.new.games:
                group["games"] += 1
                group["packages"].append(package)
            else:
                group["sketches"].append(package)
    return sorted(groups.values(), key=lambda g: (-g["games"] - len(g["sketches"]), g["cause"]))


def without_revisions(causes: Iterable[RebuildCause]) -> list[RebuildCause]:
    """Leave out the causes that are a patch's new revision, which has a line of its own."""
    return [cause for cause in causes if ": revision " not in cause["cause"]]


def shared_fingerprint(before: Build, after: Build) -> str:
    """Return the key of the newest fingerprint that both builds have, or ""."""
    for key in ("apk_fingerprint", "fingerprint"):
        if before.get(key) and after.get(key):
            return key
    return ""


def why_rebuilt(steps: Iterable[Step], comparison: Comparison) -> set[str]:
    """Return why FramePort's fingerprint changes in these steps of a game's build."""
    found: set[str] = set()
    for before, after in steps:
        key = shared_fingerprint(before, after)
        if not key or before.get(key) == after.get(key):
            continue
        harmless = {"status"}
        if key == "apk_fingerprint":
            harmless.update(comparison.later.builds.reconfiguring)
        changed = {one.item: one.change for one in build_changes(before, after) if not one.implied}
        differences = [*changed.items(), *revision_changes(before, after).items()]
        causes = {f"{item}: {how}" for item, how in differences if item not in harmless}
        found |= causes or {"FramePort's fingerprint differs for the same patches"}
    return found
