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
        named = _with_recipe(findings, comparison)
        unnamed = {finding.package for finding in findings} - named - {""}
        accepted.append(
            AcceptedFinding(
                type=identity.type,
                kind=identity.kind,
                item=identity.item,
                value=identity.value,
                games=sorted(named),
                without_recipe=len(unnamed),
            )
        )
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
    found = set()
    for accepted in baseline["findings"]:
        identity = _Identity(
            accepted["type"], accepted["kind"], accepted["item"], accepted["value"]
        )
        findings = today.get(identity, [])
        named = _with_recipe(findings, case.comparison)
        unnamed = {finding.package for finding in findings} - named - {""}
        packages = {"", *accepted["games"]}
        if len(unnamed) <= accepted["without_recipe"]:
            packages |= unnamed
        found |= {finding for finding in findings if finding.package in packages}
    return found


def _with_recipe(findings: list[Finding], comparison: Comparison) -> set[str]:
    return {one.package for one in findings if not comparison.has_no_recipe(one.package)}


def _by_identity(case: Case) -> dict[_Identity, list[Finding]]:
    """Group the findings that can be accepted."""
    comparison = case.comparison
    groups: dict[_Identity, list[Finding]] = {}
    for finding in case.findings:
        if finding.type in (*ALWAYS_FAILING, *NEVER_FAILING):
            continue
        texts = [finding.item, _value(finding, comparison)]
        if finding.package and comparison.has_no_recipe(finding.package):
            texts = [text.replace(finding.package, "<game>") for text in texts]
        item, value = texts
        if len(value) > _LONGEST_VALUE:
            value = f"sha256:{sha256(value.encode()).hexdigest()[:16]}"
        identity = _Identity(finding.type.value, finding.kind, item, value)
        groups.setdefault(identity, []).append(finding)
    return groups


def _value(finding: Finding, comparison: Comparison) -> str:
    """Return what the game now gets for a finding's item, or "" if it gets nothing."""
    build = comparison.after.get(finding.package)
    value = (items(build) | received(build)).get(finding.item) if build else None
    if isinstance(value, dict) and value.keys() == {"value"}:
        value = value["value"]
    return "" if value is None else json.dumps(value, sort_keys=True)
