"""The checks that apply whatever the cause: crashes, warnings and a lost comparison."""

import re
from collections.abc import Iterator, Mapping

from frameport_eval.builds.changes import build_changes
from frameport_eval.builds.model import Build
from frameport_eval.gate.comparison import Comparison, Step
from frameport_eval.gate.sides.model import Replay

from .findings import Finding, FindingType, crash_finding, is_same_crash, old_crash_finding


def engine_raises(comparison: Comparison) -> Iterator[Finding]:
    """Find where the engine raises for an analysed game, or on a sketch because of its recipe."""
    for package, build in comparison.later.builds.games.items():
        if not build["crash"]:
            continue
        before = comparison.before.get(package)
        if before and is_same_crash(before, build):
            yield old_crash_finding(package, build)
        else:
            yield crash_finding(FindingType.CRASH, package, build)

    for package, build in comparison.later.builds.sketches.items():
        if build["crash"] and _edit_causes_crash(package, build["crash"], comparison.replay):
            yield crash_finding(FindingType.CRASH, package, build)


def _edit_causes_crash(package: str, crash: str, replay: Replay) -> bool:
    """Whether a game's recipe is edited, and no build without the edit has the same crash."""
    if package not in replay.edited:
        return False
    for unedited in (replay.on_old_inputs, replay.on_old_recipe):
        if package in unedited and unedited[package]["crash"] == crash:
            return False
    return True


def no_longer_comparable(comparison: Comparison) -> Iterator[Finding]:
    """Find what can no longer be compared, so that an edit cannot switch the gate off."""
    missing = comparison.earlier.missing or comparison.later.missing
    unknown = comparison.later.builds.unknown
    if missing:
        yield Finding(FindingType.NOT_COMPARABLE, "", "unknown", missing)
    elif unknown:
        for package in comparison.before:
            yield Finding(FindingType.NOT_COMPARABLE, package, "unknown", unknown)


def new_warning(comparison: Comparison) -> Iterator[Finding]:
    """Find each warning that a game did not get before, or would not get without its new recipe."""
    titles = comparison.later.builds.titles
    for package in comparison.after:
        for before, after in _steps_for_warnings(package, comparison):
            for text in _new_warnings(before, after):
                patches = _patches_named_in(text, titles)
                yield Finding(FindingType.NEW_WARNING, package, "warning", text, patches=patches)


def _steps_for_warnings(package: str, comparison: Comparison) -> list[Step]:
    """Return the pairs of a game's builds whose warnings are compared.

    A renamed game is compared with its build on the old recipe, and a new game with its build on
    no recipe.
    """
    replay = comparison.replay
    for builds in (replay.before_rename, replay.without_recipe):
        if package in builds:
            return [Step(builds[package], comparison.after[package])]
    return comparison.steps(package)


def _new_warnings(before: Build, after: Build) -> list[str]:
    """List the warnings that only `after` has, unless `before` crashed or they are reworded."""
    new = [text for text in after["warnings"] if text not in before["warnings"]]
    if not new or before["crash"]:
        return []
    has_more = len(after["warnings"]) > len(before["warnings"])
    if not has_more and not build_changes(before, after):
        return []  # they are only reworded
    return new


def _patches_named_in(warning: str, titles: Mapping[str, str]) -> tuple[str, ...]:
    """Return the patches whose id or title is a whole word of a warning."""

    def is_named(name: str) -> bool:
        if not name or name not in warning:  # this test is much quicker than the search
            return False
        return bool(re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", warning))

    return tuple(patch for patch, title in titles.items() if is_named(patch) or is_named(title))
