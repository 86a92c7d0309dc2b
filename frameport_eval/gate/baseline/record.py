"""What `accept` records of a case, and which findings of a later case that excuses."""

import json
from hashlib import sha256
from typing import NamedTuple

from frameport_eval.builds.changes import items, received
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.verdict.case import Case
from frameport_eval.gate.verdict.findings import ALWAYS_FAILING, NEVER_FAILING, Finding

from .floors import floors_of
from .model import VERSION, AcceptedFinding, Baseline

_LONGEST_VALUE = 80


class _Identity(NamedTuple):
    """What makes a finding the same in two runs."""

    type: str
    kind: str
    item: str
    value: str


def record(case: Case, commit: str) -> Baseline:
    """Return the baseline for a case whose earlier side is this commit."""
    comparison = case.comparison
    accepted = []
    for identity, findings in sorted(_by_identity(case).items()):
        packages = {finding.package for finding in findings if finding.package}
        private = _without_recipe(findings, comparison)
        finding = AcceptedFinding(
            type=identity.type,
            kind=identity.kind,
            item=identity.item,
            value=identity.value,
            games=sorted(packages - private),
            without_recipe=len(private),
        )
        accepted.append(finding)
    return Baseline(
        version=VERSION,
        floors=floors_of(list(comparison.now.values())),
        commit=commit,
        findings=accepted,
        splits={package: game["split"] for package, game in sorted(comparison.now.items())},
    )


def accepted_findings(baseline: Baseline, case: Case) -> set[Finding]:
    """Return those of a case's findings that the baseline has accepted."""
    today = _by_identity(case)
    excused: set[Finding] = set()
    for accepted in baseline["findings"]:
        identity = _Identity(
            accepted["type"], accepted["kind"], accepted["item"], accepted["value"]
        )
        findings = today.get(identity, [])
        packages = {"", *accepted["games"]}  # "" is for a finding that is no one game's
        # Games with no recipe were only counted, so they are excused while there are no more.
        private = _without_recipe(findings, case.comparison)
        if len(private) <= accepted["without_recipe"]:
            packages |= private
        excused.update(finding for finding in findings if finding.package in packages)
    return excused


def _without_recipe(findings: list[Finding], comparison: Comparison) -> set[str]:
    """Return those of the findings' games that have no recipe, whose names may be private."""
    packages = {finding.package for finding in findings if finding.package}
    return {package for package in packages if comparison.has_no_recipe(package)}


def _by_identity(case: Case) -> dict[_Identity, list[Finding]]:
    """Group the findings that can be accepted."""
    groups: dict[_Identity, list[Finding]] = {}
    for finding in case.findings:
        if finding.type not in (*ALWAYS_FAILING, *NEVER_FAILING):
            groups.setdefault(_identity(finding, case.comparison), []).append(finding)
    return groups


def _identity(finding: Finding, comparison: Comparison) -> _Identity:
    """Return a finding as the file has it: with no private name, and a digest for a long value."""
    item = finding.item
    value = _value(finding, comparison)
    if finding.package and comparison.has_no_recipe(finding.package):
        item = item.replace(finding.package, "<game>")
        value = value.replace(finding.package, "<game>")
    if len(value) > _LONGEST_VALUE:
        value = f"sha256:{sha256(value.encode()).hexdigest()[:16]}"
    return _Identity(finding.type.value, finding.kind, item, value)


def _value(finding: Finding, comparison: Comparison) -> str:
    """Return what the game now gets for a finding's item, or "" if it gets nothing."""
    build = comparison.after.get(finding.package)
    if not build:
        return ""
    all_items = items(build) | received(build)
    value = all_items.get(finding.item)
    if isinstance(value, dict) and value.keys() == {"value"}:
        value = value["value"]
    return "" if value is None else json.dumps(value, sort_keys=True)
