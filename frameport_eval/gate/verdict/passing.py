"""What fails nothing, but a pass still names."""

import re
from collections.abc import Iterator, Sequence

from frameport_eval.builds.changes import BuildChange, build_changes, item_change, received
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.sides.model import SideCatalog

from .findings import Finding, FindingType
from .table import build_finding, changes_by_code, is_first_recipe
from .undo import is_share

_PROSE = ("notes", "details")


def other_losses(comparison: Comparison, found: Sequence[Finding]) -> Iterator[Finding]:
    """Yield what players lose beside the findings that have been `found`."""
    known = {(finding.package, finding.item) for finding in found if not finding.release}
    by_package = dict(comparison.builds)
    for package, plain in comparison.replay.without_recipe.items():
        if package not in comparison.replay.renamed:
            by_package[package] = build_changes(plain, comparison.after[package], plain)

    for package, changed in by_package.items():
        for change in changed:
            change = _by_effect(package, change, comparison)
            if change.change not in ("lost", "changed") or (package, change.item) in known:
                continue
            if not change.is_by("recipe"):
                yield build_finding(FindingType.UNPROTECTED, package, change)
            elif _is_lost_to_first_recipe(package, change, comparison):
                yield build_finding(FindingType.FIRST_RECIPE, package, change)

    failing = {finding.item for finding in found if finding.type is FindingType.PATCH_DELETED}
    for patch in sorted(comparison.retired_patches - failing):
        yield Finding(FindingType.UNPROTECTED, "", "retired", patch, cause="rules")


def gains_without_recipe(comparison: Comparison) -> Iterator[Finding]:
    """Yield what the code newly gives to games with no recipe."""
    for package, change in changes_by_code(comparison):
        is_gain = _by_effect(package, change, comparison).change == "gained"
        if is_gain and comparison.has_no_recipe(package):
            yield build_finding(FindingType.UNPROTECTED, package, change)


def _by_effect(package: str, change: BuildChange, comparison: Comparison) -> BuildChange:
    """Return a setting that the code newly picks for a game with no recipe as a changed value."""
    if change.change != "gained" or not change.item.startswith("adapter."):
        return change
    if not comparison.has_no_recipe(package):
        return change
    before = received(comparison.before[package]).get(change.item)
    after = received(comparison.after[package]).get(change.item)
    return item_change(change.item, before, after, change.cause) if before and after else change


def _is_lost_to_first_recipe(package: str, change: BuildChange, comparison: Comparison) -> bool:
    if package not in comparison.new.recipes or change.item in ("status", "use_alt"):
        return False
    is_sketch = package not in comparison.new.games  # what its players had is not known
    return not is_sketch and is_first_recipe(package, comparison)


def wiped_notes(comparison: Comparison) -> dict[str, list[str]]:
    """Map each game whose recipe a share has replaced to the keys whose words that has lost."""
    old = comparison.earlier.catalog
    new = comparison.later.catalog
    found = {}
    for package in comparison.replay.edited:
        is_in_both = package in old.recipes and package in new.recipes
        if is_in_both and is_share(old.recipes[package], new.recipes[package]):
            kept = " ".join(_words(new, package, key) for key in _PROSE)
            if keys := [key for key in _PROSE if _words(old, package, key) not in kept]:
                found[package] = keys
    return found


def _words(catalog: SideCatalog, package: str, key: str) -> str:
    """Return the words of a key's value, however YAML has quoted and wrapped them."""
    starts = catalog.keys[package]
    if key not in starts:
        return ""
    lines = catalog.text(package).decode("utf-8", "replace").split("\n")
    end = min((line for line in starts.values() if line > starts[key]), default=len(lines) + 1)
    value = "\n".join(lines[starts[key] - 1 : end - 1]).partition(":")[2]
    return " ".join(re.findall(r"[A-Za-z0-9]+", value))
