"""The changes that do not fail `check`, but that it still reports when it passes."""

import re
from collections.abc import Iterator, Sequence

from frameport_eval.builds.changes import BuildChange, build_changes, item_change, received
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.sides.model import SideCatalog

from .by_code import changes_by_code
from .by_inputs import is_first_recipe
from .findings import Finding, FindingType, build_finding
from .undo import is_share

_PROSE_KEYS = ("notes", "details")


def tolerated_findings(comparison: Comparison, worse: Sequence[Finding]) -> Iterator[Finding]:
    """Yield the lost items, changed values and deleted patches that are not among the `worse`."""
    reported = {(finding.package, finding.item) for finding in worse if not finding.release}
    for package, changes in _changes_with_new_recipes(comparison).items():
        for change in changes:
            change = _as_players_see_it(package, change, comparison)
            if change.change not in ("lost", "changed") or (package, change.item) in reported:
                continue
            if not change.is_by("recipe"):
                yield build_finding(FindingType.UNPROTECTED, package, change)
            elif _is_lost_to_first_recipe(package, change, comparison):
                yield build_finding(FindingType.FIRST_RECIPE, package, change)

    released = {finding.item for finding in worse if finding.type is FindingType.PATCH_DELETED}
    for patch in sorted(comparison.retired_patches - released):
        yield Finding(FindingType.UNPROTECTED, "", "retired", patch, cause="rules")


def _changes_with_new_recipes(comparison: Comparison) -> dict[str, list[BuildChange]]:
    """Return the changes to builds, and what a new recipe does to a game with no earlier build."""
    changes = dict(comparison.builds)
    for package, without_recipe in comparison.replay.without_recipe.items():
        if package not in comparison.replay.renamed:
            after = comparison.after[package]
            changes[package] = build_changes(without_recipe, after, on_old_inputs=without_recipe)
    return changes


def gains_without_recipe(comparison: Comparison) -> Iterator[Finding]:
    """Yield what the code newly gives to games with no recipe."""
    for package, change in changes_by_code(comparison):
        is_gain = _as_players_see_it(package, change, comparison).change == "gained"
        if is_gain and comparison.has_no_recipe(package):
            yield build_finding(FindingType.UNPROTECTED, package, change)


def _as_players_see_it(package: str, change: BuildChange, comparison: Comparison) -> BuildChange:
    """Return a change as a game's players see it.

    A game with no recipe that gains a setting had that setting's default, so its value changes.
    """
    if change.change != "gained" or not change.item.startswith("adapter."):
        return change
    if not comparison.has_no_recipe(package):
        return change
    before = received(comparison.before[package]).get(change.item)
    after = received(comparison.after[package]).get(change.item)
    if before and after:
        return item_change(change.item, before, after, change.cause)
    return change


def _is_lost_to_first_recipe(package: str, change: BuildChange, comparison: Comparison) -> bool:
    """Whether an analysed game's first recipe takes away what the rules gave it."""
    if package not in comparison.new.recipes or change.item in ("status", "use_alt"):
        return False
    is_sketch = package not in comparison.new.games  # what its players had is not known
    return not is_sketch and is_first_recipe(package, comparison)


def wiped_notes(comparison: Comparison) -> dict[str, list[str]]:
    """Map each game whose recipe a player's share replaced to the prose keys whose text is lost."""
    old = comparison.earlier.catalog
    new = comparison.later.catalog
    wiped = {}
    for package in comparison.replay.edited:
        if package not in old.recipes or package not in new.recipes:
            continue
        if not is_share(old.recipes[package], new.recipes[package]):
            continue
        new_prose = " ".join(_words(new, package, key) for key in _PROSE_KEYS)
        lost_keys = [key for key in _PROSE_KEYS if _words(old, package, key) not in new_prose]
        if lost_keys:
            wiped[package] = lost_keys
    return wiped


def _words(catalog: SideCatalog, package: str, key: str) -> str:
    """Return the words of a key's value, however YAML has quoted and wrapped them."""
    import yaml  # slow to import

    try:
        value = yaml.load(catalog.files[catalog.names[package]], yaml.BaseLoader).get(key)
    except yaml.YAMLError:  # lint warns of such a file
        return ""
    return " ".join(re.findall(r"\w+", str(value or "")))
