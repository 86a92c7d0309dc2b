"""A finding, its types, and how findings are grouped for a report."""

import re
from collections.abc import Callable, Collection, Iterable
from enum import StrEnum
from typing import NamedTuple, get_args

from frameport_eval.builds.changes import BuildChange, Cause
from frameport_eval.builds.model import Build
from frameport_eval.gate.model import FindingGroup, FindingKind


class FindingType(StrEnum):
    """The check that a finding comes from."""

    CRASH = "crash"
    NOT_COMPARABLE = "not comparable"
    NEW_WARNING = "new warning"
    SKETCH_CRASH = "sketch crash"
    BUILD_BY_CODE = "build changed by code"
    DECISION = "worse decision"
    PATCH_DELETED = "patch deleted"
    ANALYSIS_LOST = "analysis lost"
    RECIPE_DELETED = "recipe deleted"
    RECIPE_EDIT = "edit with no trailer"
    DOUBT = "doubt"
    RELEASE_CRASH = "release crash"
    RELEASE_MISSES = "release misses the edit"
    RELEASE_LOSES = "release loses a fix"
    OLD_CRASH = "old crash"
    FIRST_RECIPE = "first recipe"
    UNPROTECTED = "not protected"


ALWAYS_FAILING = (FindingType.CRASH, FindingType.NOT_COMPARABLE, FindingType.RELEASE_CRASH)
NEVER_FAILING = (FindingType.OLD_CRASH, FindingType.FIRST_RECIPE, FindingType.UNPROTECTED)


class Finding(NamedTuple):
    """One way in which one game is worse off."""

    type: FindingType
    package: str  # empty if the finding is not about a single game
    kind: FindingKind
    item: str
    detail: str = ""
    cause: Cause | None = None
    patches: tuple[str, ...] = ()  # allowing any of these excuses it
    # `FindingGroup` explains these.
    release: str | None = None
    fresh_install: bool = False
    certain: bool = True


def build_finding(finding_type: FindingType, package: str, change: BuildChange) -> Finding:
    """Return the finding for a change to a game's build.

    Its `patches` are those that bring the changed item, and then the item's own.
    """
    kind: FindingKind
    if change.removal == "dropped":
        kind = "unremoved"
    elif change.change == "unchanged":
        kind = "removed"
    else:
        kind = change.change
    patches = (*change.brought_by, change.patch)
    return Finding(finding_type, package, kind, change.item, change.detail, change.cause, patches)


def old_crash_finding(package: str, build: Build) -> Finding:
    """Return the finding for a build that crashes just as it did before."""
    return Finding(FindingType.OLD_CRASH, package, "crash", build["crash"], "as before")


def crash_finding(finding_type: FindingType, package: str, build: Build) -> Finding:
    """Return the finding for a build that newly crashes."""
    detail = "in the install step" if build.get("crashed_while") == "installing" else ""
    return Finding(finding_type, package, "crash", build["crash"], detail)


def without_line_numbers(text: str) -> str:
    """Return the text of a crash or a warning without the numbers that any edit can move."""
    return re.sub(r"(?<=\.py:)\d+|(?<=\bline )\d+", "", text)


def is_same_crash(before: Build, after: Build) -> bool:
    return without_line_numbers(before["crash"]) == without_line_numbers(after["crash"])


def grouped(
    findings: Iterable[Finding],
    is_allowed: Callable[[Finding], bool],
    holdout: Collection[str] = (),
) -> list[FindingGroup]:
    """Group the games that have the same finding. The gravest come first, and the allowed last.

    For a worse decision, games of the `holdout` are counted but not named.
    """
    packages_by_finding: dict[tuple[Finding, bool], set[str]] = {}
    for finding in findings:
        without_game = finding._replace(package="", patches=())
        packages = packages_by_finding.setdefault((without_game, is_allowed(finding)), set())
        if finding.package:
            packages.add(finding.package)

    def rank(key: tuple[Finding, bool]) -> tuple[bool, int, int, str, list[str], str]:
        finding, allowed = key
        packages = packages_by_finding[key]
        gravity = get_args(FindingKind).index(finding.kind)
        return allowed, gravity, -len(packages), finding.item, sorted(packages), finding.type

    groups = []
    for finding, allowed in sorted(packages_by_finding, key=rank):
        packages = packages_by_finding[finding, allowed]
        unnamed = holdout if finding.type is FindingType.DECISION else ()
        group = FindingGroup(
            type=finding.type.value,
            kind=finding.kind,
            item=finding.item,
            detail=finding.detail,
            cause=finding.cause,
            release=finding.release,
            fresh_install=finding.fresh_install,
            certain=finding.certain,
            allowed=allowed,
            games=len(packages),
            packages=sorted(packages.difference(unnamed)),
        )
        groups.append(group)
    return groups
