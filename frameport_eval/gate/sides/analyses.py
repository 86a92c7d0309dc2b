"""How two sides' analyses differ."""

import json
from collections.abc import Mapping

from frameport_eval.core.records import Analysis, flat_facts

from .model import AnalysisChange


def analysis_changes(
    old: Mapping[str, Analysis], new: Mapping[str, Analysis]
) -> dict[str, AnalysisChange]:
    found: dict[str, AnalysisChange] = {}
    for package in sorted(old.keys() | new.keys()):
        if package not in old or package not in new:
            found[package] = {"change": "new" if package in new else "gone", "facts": []}
        elif old[package] != new[package] and (
            facts := _differing_facts(old[package], new[package])
        ):
            found[package] = {"change": "different", "facts": facts}
    return found


def _differing_facts(old: Analysis, new: Analysis) -> list[str]:
    """List the facts that differ. They are compared as text, since NaN equals nothing."""
    was, now = (
        {k: json.dumps(v, sort_keys=True) for k, v in flat_facts(one).items()} for one in (old, new)
    )
    differing = (fact for fact in was.keys() | now.keys() if was.get(fact) != now.get(fact))
    return sorted(fact.encode("utf-8", "replace").decode() for fact in differing)
