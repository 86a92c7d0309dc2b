"""How to undo what fails. A verdict says that first, and only then how to say that it is meant."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.builds.changes import items, value_text
from frameport_eval.core.records import Commit, Recipe
from frameport_eval.core.wording import clip, join_limited
from frameport_eval.gate.comparison import Comparison

from .findings import Finding, FindingType

_MOST_NAMED = 10  # files or commits in one sentence
_ON_THE_RELEASE = {
    FindingType.RELEASE_MISSES: (
        "A released app takes a recipe only if its date is not older: set updated to today."
    ),
    FindingType.RELEASE_LOSES: (
        "Released apps keep their older code: leave the fix in the recipe until the next release."
    ),
    FindingType.RELEASE_CRASH: "Correct the recipe, or push its new line after the next release.",
}
_ON_A_FRESH_INSTALL = (
    "A fresh install falls back on its bundled recipe: push the new line after the next release."
)


class Trail(NamedTuple):
    """Which files a change is made of. Their paths count from the top of the repository."""

    since: str = ""  # the commit that they are compared with
    code_files: Sequence[str] = ()
    commits: Mapping[str, Sequence[Commit]] = {}  # by file, oldest first
    uncommitted: Collection[str] = ()


def is_share(old: Recipe, new: Recipe) -> bool:
    """Whether a player's share has replaced a recipe's file."""
    return bool(new["issue"]) and old["issue"] != new["issue"]


def advice_for_release(finding_type: str, fresh_install: bool) -> str | None:
    """Return the mend for a finding about a release's players, or None for any other."""
    return _ON_A_FRESH_INSTALL if fresh_install else _ON_THE_RELEASE.get(FindingType(finding_type))


def how_to_undo(comparison: Comparison, failing: Sequence[Finding], trail: Trail) -> list[str]:
    """Return a sentence for each thing to restore or correct. Those for recipes come last."""
    by_recipe: dict[str, list[Finding]] = {}
    sentences = []
    for finding in failing:
        if advice := advice_for_release(finding.type, finding.fresh_install):
            sentences.append(advice)
        elif finding.package in comparison.replay.edited and finding.cause in (None, "recipe"):
            by_recipe.setdefault(finding.package, []).append(finding)
        elif finding.type is FindingType.ANALYSIS_LOST:
            sentences.append("Put the lost analyses back.")
        elif finding.package or finding.type is FindingType.PATCH_DELETED:
            sentences.append(_for_code(trail))
    for_recipes = [_for_recipe(comparison, p, by_recipe[p], trail) for p in sorted(by_recipe)]
    return [*sorted(set(sentences)), *for_recipes]


def _for_code(trail: Trail) -> str:
    files = trail.code_files
    if not files:
        return "Correct the code, or the analysis that it fails on."
    text = f"Correct the code in {join_limited(files, _MOST_NAMED)}{_changed_by(files, trail)}."
    paths = [f":/{file}" for file in files] if len(files) <= _MOST_NAMED else []
    command = shlex.join(["git", "diff", trail.since[:8], "--", *paths])
    return f"{text} To see the change: {command.removesuffix(' --')}"


def _changed_by(files: Collection[str], trail: Trail) -> str:
    """Return a clause that names the commits behind some files, or "" if none is known."""
    commits = {one["commit"]: one for file in files for one in trail.commits.get(file, ())}
    names = [f'{commit[:8]} "{clip(one["subject"], 60)}"' for commit, one in commits.items()]
    parts = [join_limited(names, _MOST_NAMED)] if names else []
    if any(file in trail.uncommitted for file in files):
        parts.append("an uncommitted edit")
    return f", changed by {' and '.join(parts)}" if parts else ""


def _for_recipe(
    comparison: Comparison, package: str, found: Sequence[Finding], trail: Trail
) -> str:
    earlier = comparison.earlier
    old = comparison.old_recipe(package)
    new = comparison.new.recipes.get(package)
    catalog = comparison.later.catalog if new else earlier.catalog
    name = catalog.names[package]
    changed_by = _changed_by([f"{catalog.folder}/{name}"], trail)
    lost = ", ".join(_what_to_restore(comparison, package, found))
    if not new:
        text = f"Restore {name}{changed_by}"
    elif not lost:
        text = f"Correct {name}{changed_by}"
    elif old and is_share(old, new):
        text = f"A share has replaced {name}{changed_by}, so restore what it dropped: {lost}"
    else:
        text = f"In {name}{changed_by}, restore {lost}"

    if not (earlier.commit and earlier.catalog.folder and package in earlier.catalog.names):
        return f"{text}."
    last_build = earlier.last_builds.get(package)
    source = last_build.commit if last_build else earlier.commit["commit"]
    path = shlex.quote(f":/{earlier.catalog.folder}/{earlier.catalog.names[package]}")
    return f"{text}. To get the whole earlier file back: git restore --source={source[:8]} {path}"


def _what_to_restore(
    comparison: Comparison, package: str, found: Sequence[Finding]
) -> Iterator[str]:
    before = comparison.replay.before_rename.get(package) or comparison.before.get(package)
    had = items(before) if before else {}
    for finding in found:
        if finding.type is not FindingType.RECIPE_EDIT:
            continue
        if finding.kind == "unremoved":
            yield f"the removal of {finding.item}"
        elif value := value_text(had.get(finding.item, {})):
            yield f"{finding.item} = {value}"
        else:
            yield finding.item
