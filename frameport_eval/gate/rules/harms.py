"""The ways in which a game can be worse off, what may excuse each, and how they are grouped into findings."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple, get_args

from frameport_eval.builds.changes import FLAGS, Cause
from frameport_eval.builds.model import Build
from frameport_eval.gate.model import Finding, FindingKind


class HarmType(NamedTuple):
    name: str  # a finding's `type`
    excuse: Literal["nothing", "allow", "date", "itself"] = "allow"  # `allow` also excuses what a date would
    by_revert: bool = True  # what a revert allows counts too
    is_new: bool = True  # the change brought it about
    always_named: bool = False  # even in the holdout: the name gives nothing away


CRASH = HarmType("crash", "nothing")
OLD_CRASH = HarmType("old crash", "nothing", is_new=False)
NOT_COMPARABLE = HarmType("not comparable", "nothing")
NEW_WARNING = HarmType("new warning")
SKETCH_CRASH = HarmType("sketch crash")
BUILD_BY_CODE = HarmType("build changed by code")
DECISION = HarmType("worse decision")
SUGGESTION = HarmType("suggestion lost")
ANALYSIS_LOST = HarmType("analysis lost", always_named=True)
RECIPE_DELETED = HarmType("recipe deleted", always_named=True)
UNDATED = HarmType("undated edit", "date")
NO_TRAILER = HarmType("edit with no trailer")  # in place of the last, with `require_trailer`
UNSCORED = HarmType("no longer scored", always_named=True)  # all that a baseline of version 1 can tell
DOUBT = HarmType("doubt")
RELEASE_CRASH = HarmType("release crash", "nothing")
RELEASE_MISSES = HarmType("release misses the edit", by_revert=False)
RELEASE_LOSES = HarmType("release loses a fix", by_revert=False)
# These are losses that pass by themselves.
DATED = HarmType("dated edit", "itself")
FIRST_RECIPE = HarmType("first recipe", "itself")
UNPROTECTED = HarmType("not protected", "itself")
TYPES = {one.name: one for one in list(globals().values()) if isinstance(one, HarmType)}


class Harm(NamedTuple):
    """One way in which one game is worse off."""

    type: HarmType
    package: str  # empty if it is no one game's
    kind: FindingKind
    item: str
    detail: str = ""
    cause: Cause | None = None
    patches: tuple[str, ...] = ()  # allowing any of these excuses it
    release: str | None = None


def crash(harm_type: HarmType, package: str, build: Build) -> Harm:
    detail = "in the install step" if build.get("crashed_while") == "installing" else ""
    return Harm(harm_type, package, "crash", build["crash"], detail)


def fault(text: str) -> str:
    """Return the text of a crash or a warning without its line numbers, which any edit can move."""
    return re.sub(r"(?<=\.py:)\d+|(?<=\bline )\d+", "", text)


def is_same_fault(one: str, other: str) -> bool:
    return fault(one) == fault(other)


class Allowed(NamedTuple):
    """The patch ids and packages whose changes are meant."""

    stated: Collection[str] = ()  # by the setting allow, or by a trailer
    reverted: Collection[str] = ()  # these may also be a package and a patch id, with a space between
    by_game: Mapping[str, Collection[str]] = {}  # what is stated for one game alone
    old_faults: bool = False  # a crash that the earlier side has too fails nothing

    def excuses(self, harm: Harm) -> bool:
        if harm.type.excuse in ("nothing", "itself"):
            return harm.type.excuse == "itself" or (self.old_faults and not harm.type.is_new)
        names = (harm.package, *harm.patches, *(f"{harm.package} {patch}" for patch in harm.patches))
        if any(name in self.by_game.get(harm.package, ()) for name in names):
            return True
        return any(name in self.stated or (harm.type.by_revert and name in self.reverted) for name in names)


def type_of(finding: Finding) -> HarmType:
    return TYPES[finding["type"]]


def findings(harms: Iterable[Harm], allowed: Allowed, unnamed: Collection[str] = ()) -> list[Finding]:
    """Group the same harm to several games into one finding. The gravest come first, and the allowed ones last.

    The `unnamed` games are only counted, where the harm is the rules' doing.
    """
    groups: dict[tuple[Harm, bool], set[str]] = {}
    for harm in harms:
        packages = groups.setdefault((harm._replace(package="", patches=()), allowed.excuses(harm)), set())
        if harm.package:
            packages.add(harm.package)
    order = get_args(FindingKind)

    def rank(group: tuple[tuple[Harm, bool], set[str]]) -> tuple[bool, int, int, str, list[str]]:
        (harm, is_allowed), packages = group
        return is_allowed, order.index(harm.kind), -len(packages), harm.item, sorted(packages)

    found = []
    for (harm, is_allowed), packages in sorted(groups.items(), key=rank):
        hides = harm.cause in (None, "rules") and not harm.type.always_named
        finding = Finding(
            type=harm.type.name,
            kind=harm.kind,
            item=harm.item,
            detail=harm.detail,
            cause=harm.cause,
            release=harm.release,
            allowed=is_allowed,
            games=len(packages),
            packages=sorted(package for package in packages if not (hides and package in unnamed)),
        )
        found.append(finding)
    return found


def names_to_allow(harms: Iterable[Harm], allowed: Allowed) -> list[str]:
    """Return what would excuse all that can be excused: patch ids where there are any, and packages otherwise."""
    failing = [harm for harm in harms if harm.type.excuse != "nothing" and not allowed.excuses(harm)]
    by_patch = [[patch for patch in harm.patches if patch not in FLAGS and " " not in patch] for harm in failing]
    names = {patches[0] for patches in by_patch if len(patches) == 1}
    for harm, patches in zip(failing, by_patch, strict=True):
        if names.isdisjoint(patches):
            names.add(patches[0] if patches else harm.package)
    return sorted(names)
