"""The parts of `diff`'s report that say how the builds changed."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from frameport_eval.builds.changes import BuildChange
from frameport_eval.gate.comparison import Comparison, Step
from frameport_eval.gate.rebuilds import shared_fingerprint_key, why_rebuilt
from frameport_eval.gate.verdict.findings import Finding, FindingType
from frameport_eval.score.truth import mentions

from .model import BuildChangeGroup, BuildCounts

# The `kind` of a change, for a game that is not supported.
NO_RECIPE = "no recipe"
UNSUPPORTED = "unsupported"
NO_ANALYSIS = "no analysis"

_BUILD_FINDINGS = (FindingType.BUILD_BY_CODE, FindingType.RECIPE_EDIT)
_NEW_CRASHES = (FindingType.CRASH, FindingType.SKETCH_CRASH)


def change_groups(comparison: Comparison, failing: Iterable[Finding]) -> list[BuildChangeGroup]:
    """Group the games whose builds changed in the same way. Findings come first."""
    finding_by_game_and_item = {}
    for finding in failing:
        if finding.type in _BUILD_FINDINGS:
            finding_by_game_and_item[finding.package, finding.item] = finding

    groups: dict[str, BuildChangeGroup] = {}
    for package, changes in comparison.builds.items():
        for change in changes:
            kind = _kind_of_change(package, change, comparison)
            empty = _empty_group(change, kind, finding_by_game_and_item.get((package, change.item)))
            group = groups.setdefault(repr(empty), empty)
            group["games"] += 1
            group["packages"].append(package)
    return sorted(groups.values(), key=_flagged_then_largest)


def _empty_group(change: BuildChange, kind: str, finding: Finding | None) -> BuildChangeGroup:
    """Return the group that a change belongs in, with no games yet."""
    description: str = change.change
    value = change.value
    if change.change == "changed":
        description = f"changed {change.detail}".strip()
    elif change.change == "gained" and not value:
        value = change.detail  # the build had the patch, which gains a parameter
    return BuildChangeGroup(
        patch=change.item,
        change=description,
        kind=kind,
        flagged=finding is not None,
        certain=finding.certain if finding else True,
        cause=change.cause,
        value=value,
        removal=change.removal,
        games=0,
        packages=[],
    )


def _flagged_then_largest(group: BuildChangeGroup) -> tuple[bool, int, str, str, str]:
    return not group["flagged"], -group["games"], group["patch"], group["change"], group["kind"]


def _kind_of_change(package: str, change: BuildChange, comparison: Comparison) -> str:
    """Return why a game is not supported or, if it is, where its build gets the item from."""
    recipe = comparison.new.recipes.get(package)
    if package not in comparison.new.games:
        return NO_ANALYSIS
    if not recipe:
        return NO_RECIPE
    if recipe["status"] == "unsupported":
        return UNSUPPORTED

    if change.implied:
        return "default"
    item = change.item
    patch = comparison.later.registry.get(item, comparison.earlier.registry.get(item))
    if not patch or mentions(recipe, item):
        return "listed"
    old_recipe = comparison.old.recipes.get(package)
    if old_recipe and mentions(old_recipe, item):
        return "listed"
    if patch["default_on"]:
        return "default"
    return "PC VR" if patch["category"] == "pcvr" else "inherited"


def build_counts(comparison: Comparison, findings: Collection[Finding]) -> BuildCounts:
    """Count the games whose builds were compared, and those that differ in each way."""
    compared = comparison.after.keys() & comparison.before.keys()
    steps = {package: comparison.steps(package) for package in compared}
    analysed = compared & comparison.new.games.keys()
    sketches = [package for package in compared - analysed if not _any_crash(steps[package])]

    games_by_change: Counter[str] = Counter()
    for changes in comparison.builds.values():
        games_by_change.update({change.change for change in changes})
    crashes = [finding for finding in findings if finding.type in _NEW_CRASHES]
    warned = {finding.package for finding in findings if finding.type is FindingType.NEW_WARNING}
    mended = {package for package in compared if any(map(_is_mended, steps[package]))}
    # The games in `last_builds` are those that the earlier side could not build.
    mended |= comparison.earlier.last_builds.keys() & comparison.after.keys()

    rebuilds = None
    sketch_rebuilds = None
    if _have_fingerprints(steps):
        rebuilt = {package for package in compared if why_rebuilt(steps[package], comparison)}
        rebuilds = len(rebuilt & analysed)
        sketch_rebuilds = len(rebuilt - analysed)
    return BuildCounts(
        unknown=comparison.builds_unknown,
        games=len(analysed),
        sketches=len(sketches),
        lost=games_by_change["lost"],
        changed=games_by_change["changed"],
        gained=games_by_change["gained"],
        crashes=len(crashes),
        new_warnings=len(warned),
        mended=len(mended),
        rebuilds=rebuilds,
        sketch_rebuilds=sketch_rebuilds,
    )


def _has_crash(step: Step) -> bool:
    return bool(step.before["crash"] or step.after["crash"])


def _any_crash(steps: Iterable[Step]) -> bool:
    return any(_has_crash(step) for step in steps)


def _is_mended(step: Step) -> bool:
    """Whether a crash or a warning has ended."""
    if step.after["crash"]:
        return False
    if step.before["crash"]:
        return True
    return any(text not in step.after["warnings"] for text in step.before["warnings"])


def _have_fingerprints(steps_by_game: Mapping[str, list[Step]]) -> bool:
    """Whether builds were compared, and FramePort gave a fingerprint for all that did not crash."""
    if not steps_by_game:
        return False
    for steps in steps_by_game.values():
        for step in steps:
            if not _has_crash(step) and not shared_fingerprint_key(step.before, step.after):
                return False
    return True
