"""How two sides' analyses differ."""

import json
from collections.abc import Mapping

from frameport_eval.core.records import Analysis

from .model import AnalysisChange


def analysis_changes(old: Mapping[str, Analysis], new: Mapping[str, Analysis]) -> dict[str, AnalysisChange]:
    found: dict[str, AnalysisChange] = {}
    for package in sorted(old.keys() | new.keys()):
        if package not in old or package not in new:
            found[package] = {"change": "new" if package in new else "gone", "facts": []}
        elif old[package] != new[package] and (facts := _differing_facts(old[package], new[package])):
            found[package] = {"change": "different", "facts": facts}
    return found


def _differing_facts(old: Analysis, new: Analysis) -> list[str]:
    """They are compared as text, since NaN equals nothing."""
    was, now = (_as_text(analysis) for analysis in (old, new))
    return sorted(fact for fact in was.keys() | now.keys() if was.get(fact) != now.get(fact))


def _as_text(analysis: Analysis) -> dict[str, str]:
    facts = {name: value for name, value in analysis.items() if name != "extra"}
    facts |= {f"extra.{name}": value for name, value in analysis["extra"].items()}
    return {
        name.encode("utf-8", "replace").decode(): json.dumps(value, sort_keys=True) for name, value in facts.items()
    }
