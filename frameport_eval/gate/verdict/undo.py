"""Advice on how to undo what fails. `check` prints it before the trailer that would excuse it."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.builds.changes import items
from frameport_eval.builds.values import value_text
from frameport_eval.core.records import Commit, Recipe
from frameport_eval.core.wording import clip, join_limited
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.sides.model import Side

from .findings import Finding, FindingType

_MOST_NAMED = 10  # files or commits in one sentence
_RELEASE_ADVICE = {
    FindingType.RELEASE_MISSES: (
        "A released app takes a recipe only if its date is not older: set updated to today."
    ),
    FindingType.RELEASE_LOSES: (
        "Released apps keep their older code: leave the fix in the recipe until the next release."
    ),
    FindingType.RELEASE_CRASH: "Correct the recipe, or push its new line after the next release.",
}
_FRESH_INSTALL_ADVICE = (
    "A fresh install falls back on its bundled recipe: push the new line after the next release."
)


class Trail(NamedTuple):
    """Which files a change is made of. Their paths count from the top of the repository."""

    since: str = ""  # the commit that they are compared with
    code_files: Sequence[str] = ()
    commits: Mapping[str, Sequence[Commit]] = {}  # by file, oldest first
    uncommitted: Collection[str] = ()  # the files with uncommitted edits


def is_share(old: Recipe, new: Recipe) -> bool:
    """Whether a share, which is a recipe that a player sent from the app, has replaced the old one.

    A share is known by its `verified.issue`.
    """
    return bool(new["issue"]) and old["issue"] != new["issue"]


def advice_for_release(finding_type: str, fresh_install: bool) -> str | None:
    """Return how to mend a finding about a release's players, or None for any other."""
    if fresh_install:
        return _FRESH_INSTALL_ADVICE
    return _RELEASE_ADVICE.get(FindingType(finding_type))


def how_to_undo(comparison: Comparison, failing: Sequence[Finding], trail: Trail) -> list[str]:
    """Return a sentence for each thing to restore or correct. Those for recipes come last."""
    findings_by_recipe: dict[str, list[Finding]] = {}
    games_by_release_advice: dict[str, set[str]] = {}
    shared_advice = set()  # the sentences that are not about one recipe
    for finding in failing:
        advice = advice_for_release(finding.type, finding.fresh_install)
        if advice:
            games_by_release_advice.setdefault(advice, set()).add(finding.package)
        elif finding.package in comparison.replay.edited and finding.cause in (None, "recipe"):
            findings_by_recipe.setdefault(finding.package, []).append(finding)
        elif finding.type is FindingType.ANALYSIS_LOST:
            shared_advice.add(_advice_for_analyses(comparison.earlier))
        elif finding.package or finding.type is FindingType.PATCH_DELETED:
            shared_advice.add(_advice_for_code(trail))

    for advice, packages in games_by_release_advice.items():
        shared_advice.add(advice + _where_edited(comparison, packages, trail))

    sentences = sorted(shared_advice)
    for package in sorted(findings_by_recipe):
        text = _advice_for_recipe(comparison, package, findings_by_recipe[package], trail)
        command = _restore_command(comparison.earlier, package)
        if command:
            text += f" To get the whole earlier file back: {command}"
        sentences.append(text)
    return sentences


def _where_edited(comparison: Comparison, packages: Collection[str], trail: Trail) -> str:
    """Return a sentence that names these games' edited recipes and their commits, or ""."""
    catalog = comparison.later.catalog
    edited = catalog.names.keys() & packages & set(comparison.replay.edited)
    names = sorted(catalog.names[package] for package in edited)
    if not names:
        return ""
    changed_by = _changed_by([f"{catalog.folder}/{name}" for name in names], trail)
    return f" See {join_limited(names, _MOST_NAMED)}{changed_by}."


def _advice_for_analyses(earlier: Side) -> str:
    """Say to put analyses back, with the command that does so if git holds the snapshot."""
    text = "Put the lost analyses back."
    if not earlier.commit or not earlier.analyses.file:
        return text
    command = _git_restore(earlier.commit["commit"], earlier.analyses.file)
    return f"{text} To get the whole earlier file back: {command}"


def _advice_for_code(trail: Trail) -> str:
    """Name the changed source files and their commits, and the command that shows the change."""
    files = trail.code_files
    if not files:
        return "Correct the code, or the analysis that it fails on."
    text = f"Correct the code in {join_limited(files, _MOST_NAMED)}{_changed_by(files, trail)}."
    command = ["git", "diff", trail.since[:8]]
    if len(files) <= _MOST_NAMED:
        command.append("--")
        command += [f":/{file}" for file in files]
    return f"{text} To see the change: {shlex.join(command)}"


def _changed_by(files: Collection[str], trail: Trail) -> str:
    """Return a clause that names the commits behind some files, or "" if none is known."""
    subjects = {}
    for file in files:
        for commit in trail.commits.get(file, ()):
            subjects[commit["commit"]] = clip(commit["subject"], 60)
    parts = []
    if subjects:
        names = [f'{commit_id[:8]} "{subject}"' for commit_id, subject in subjects.items()]
        parts.append(join_limited(names, _MOST_NAMED))
    if any(file in trail.uncommitted for file in files):
        parts.append("an uncommitted edit")
    return f", changed by {' and '.join(parts)}" if parts else ""


def _advice_for_recipe(
    comparison: Comparison, package: str, findings: Sequence[Finding], trail: Trail
) -> str:
    """Name a recipe's file and its commits, and say what to restore in it."""
    old = comparison.old_recipe(package)
    new = comparison.new.recipes.get(package)
    catalog = comparison.later.catalog if new else comparison.earlier.catalog
    name = catalog.names[package]
    file = name + _changed_by([f"{catalog.folder}/{name}"], trail)
    if not new:
        return f"Restore {file}."
    lost = ", ".join(_what_to_restore(comparison, package, findings))
    if not lost:
        return f"Correct {file}."
    if old and is_share(old, new):
        return f"A share has replaced {file}, so restore what it dropped: {lost}."
    return f"In {file}, restore {lost}."


def _what_to_restore(
    comparison: Comparison, package: str, findings: Sequence[Finding]
) -> Iterator[str]:
    """Yield each item that a recipe's edit took away, with its earlier value."""
    before = comparison.old_build(package)
    old_items = items(before) if before else {}
    for finding in findings:
        if finding.type is not FindingType.RECIPE_EDIT:
            continue
        value = value_text(old_items.get(finding.item, {}))
        if finding.kind == "unremoved":
            yield f"the removal of {finding.item}"
        elif value:
            yield f"{finding.item} = {value}"
        else:
            yield finding.item


def _restore_command(earlier: Side, package: str) -> str:
    """Return the command that brings a game's earlier recipe back, or "" if git has none."""
    catalog = earlier.catalog
    if not earlier.commit or not catalog.folder or package not in catalog.names:
        return ""
    last_build = earlier.last_builds.get(package)
    source = last_build.commit if last_build else earlier.commit["commit"]
    return _git_restore(source, f"{catalog.folder}/{catalog.names[package]}")


def _git_restore(commit: str, path: str) -> str:
    """Return the command that restores a file, whose path counts from the repository's top."""
    return shlex.join(["git", "restore", f"--source={commit[:8]}", f":/{path}"])
