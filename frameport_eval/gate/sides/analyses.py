"""How two sides' analyses differ."""

import json
from collections.abc import Mapping

from frameport_eval.core.records import Analysis, flat_facts

from .model import AnalysisChange


def analysis_changes(
    old: Mapping[str, Analysis], new: Mapping[str, Analysis]
) -> dict[str, AnalysisChange]:
    """Return, by package, each analysis that is new, gone or different."""
    changes: dict[str, AnalysisChange] = {}
    for package in sorted(old.keys() | new.keys()):
        if package not in old:
            changes[package] = {"change": "new", "facts": []}
        elif package not in new:
            changes[package] = {"change": "gone", "facts": []}
        elif facts := _differing_facts(old[package], new[package]):
            changes[package] = {"change": "different", "facts": facts}
    return changes


def _differing_facts(old: Analysis, new: Analysis) -> list[str]:
    """List the names of the facts that differ."""
    if old == new:
        return []
    before = _facts_as_json(old)
    after = _facts_as_json(new)
    names = [name for name in before.keys() | after.keys() if before.get(name) != after.get(name)]
    return sorted(name.encode("utf-8", "replace").decode() for name in names)


def _facts_as_json(analysis: Analysis) -> dict[str, str]:
    """Return each fact as JSON text, so that a NaN compares as equal to itself."""
    facts = flat_facts(analysis)
    return {name: json.dumps(value, sort_keys=True) for name, value in facts.items()}
