"""The one definition of worse: the checks of the table in docs/verdicts.md.

Each check is a function that yields findings. They are in `any_cause`, `by_code`, `by_inputs` and
`released`, as the table groups them.
"""

from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.releases.model import Release

from . import any_cause, by_code, by_inputs, released
from .findings import Finding


def find_all(comparison: Comparison, release: Release) -> list[Finding]:
    """Run every check. A change that fails several is a finding of only the first."""
    in_builds = _build_findings(comparison)
    return [
        *any_cause.engine_raises(comparison),
        *any_cause.no_longer_comparable(comparison),
        *any_cause.new_warning(comparison),
        *by_code.newly_raises_on_sketches(comparison),
        *in_builds,
        *_decision_findings(comparison, in_builds),
        *by_inputs.analysis_lost(comparison),
        *by_inputs.recipe_deleted(comparison),
        *by_inputs.doubt_brought_in(comparison),
        *released.patch_deleted(comparison, release),
        *released.recipe_on_release(comparison, release),
    ]


def _build_findings(comparison: Comparison) -> list[Finding]:
    """List the findings in builds. What both the code and a recipe changed counts for the code."""
    findings = [
        *by_code.supported_build_changes(comparison),
        *by_code.sketch_departs_from_recipe(comparison),
        *by_code.game_without_recipe_loses(comparison),
    ]
    reported = {(finding.package, finding.item) for finding in findings}
    for finding in by_inputs.recipe_takes_away(comparison):
        if (finding.package, finding.item) not in reported:
            findings.append(finding)
    return findings


def _decision_findings(comparison: Comparison, in_builds: list[Finding]) -> list[Finding]:
    """List the worse decisions, except where the game's build has a finding for the same patch."""
    # A build's finding has its item's own patch last, and a decision's has only one patch.
    reported = {(finding.package, finding.patches[-1]) for finding in in_builds}
    findings = by_code.decision_worsens(comparison)
    return [
        finding for finding in findings if (finding.package, finding.patches[0]) not in reported
    ]
