"""What excuses a finding, and the narrowest trailer that would."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.builds.changes import FLAGS

from .findings import ALWAYS_FAILING, NEVER_FAILING, Finding, FindingType

MOST_RECIPES_NAMED = 10  # in a trailer; beyond that, patch ids are shorter

# Being a revert is no excuse for harming the players of a release.
_NOT_EXCUSED_BY_REVERT = (FindingType.RELEASE_MISSES, FindingType.RELEASE_LOSES)


class Allowed(NamedTuple):
    """The changes that are meant. A name is a patch id or a package."""

    stated: Collection[str] = ()  # by the setting allow, or by a trailer
    reverted: Collection[str] = ()  # by a revert; "package patch" names one patch of one game
    by_game: Mapping[str, Collection[str]] = {}  # what is stated for one game alone
    findings: Collection[Finding] = ()  # single findings that `accept` has recorded

    def excuses(self, finding: Finding) -> bool:
        """Whether a finding passes, because it is meant or because its type never fails."""
        if finding.type in ALWAYS_FAILING:
            return False
        if finding.type in NEVER_FAILING or finding in self.findings:
            return True
        names = {finding.package, *finding.patches}
        names |= {f"{finding.package} {patch}" for patch in finding.patches}
        if not names.isdisjoint(self.stated):
            return True
        if not names.isdisjoint(self.by_game.get(finding.package, ())):
            return True
        return finding.type not in _NOT_EXCUSED_BY_REVERT and not names.isdisjoint(self.reverted)


def names_to_allow(failing: Sequence[Finding], holdout: Collection[str] = ()) -> list[str]:
    """Return the narrowest names that excuse these findings, or none if one cannot be excused.

    A finding is named by its package if its patches fail in no other game, or if it comes from one
    of a few edited recipes. Otherwise it is named by a patch id.
    """
    if any(finding.type in ALWAYS_FAILING for finding in failing):
        return []
    by_package, by_patch = _split_by_kind_of_name(failing, holdout)

    patch_ids: set[str] = set()
    # Findings with the least choice go first, since their patch may excuse the others too.
    for finding in sorted(by_patch, key=lambda finding: len(_patch_ids(finding))):
        if patch_ids.isdisjoint(finding.patches):
            patch_ids.add(_patch_ids(finding)[0])

    # A package is needless if a patch id that is named anyway excuses its findings.
    allowed = Allowed(patch_ids)
    packages = {finding.package for finding in by_package if not allowed.excuses(finding)}
    return sorted(patch_ids | packages)


def _split_by_kind_of_name(
    failing: Sequence[Finding], holdout: Collection[str]
) -> tuple[list[Finding], list[Finding]]:
    """Return the findings that a trailer should name by package, and those to name by patch id."""
    games_by_patch: dict[str, set[str]] = {}
    for finding in failing:
        for patch in _patch_ids(finding):
            games_by_patch.setdefault(patch, set()).add(finding.package)
    recipes = {finding.package for finding in failing if _is_by_recipe(finding)}
    are_few_recipes = len(recipes) <= MOST_RECIPES_NAMED

    by_package = []
    by_patch = []
    for finding in failing:
        patches = _patch_ids(finding)
        is_holdout_score = finding.type is FindingType.DECISION and finding.package in holdout
        is_one_of_few_recipes = are_few_recipes and _is_by_recipe(finding)
        is_single_game = all(len(games_by_patch[patch]) == 1 for patch in patches)
        if patches and (is_holdout_score or not finding.package):
            by_patch.append(finding)  # its game must stay hidden, or it has none
        elif is_one_of_few_recipes or is_single_game:
            by_package.append(finding)
        else:
            by_patch.append(finding)
    return by_package, by_patch


def _is_by_recipe(finding: Finding) -> bool:
    return finding.cause in ("recipe", "release")


def _patch_ids(finding: Finding) -> list[str]:
    """List the names, other than its package, that a trailer can give for a finding."""
    return [name for name in finding.patches if name not in FLAGS and " " not in name]
