"""The facts of analyses, by the names that rules read them under."""

from collections.abc import Iterable

from frameport_eval.core.records import Analysis, Value
from frameport_eval.core.wording import nearest_name


def flat_facts(analysis: Analysis) -> dict[str, Value]:
    """The fields, then each key of `extra` as `extra.<key>`."""
    fields = {name: value for name, value in analysis.items() if name != "extra"}
    return fields | {f"extra.{key}": value for key, value in analysis["extra"].items()}


def known_facts(analyses: Iterable[Analysis]) -> set[str]:
    return {fact for analysis in analyses for fact in flat_facts(analysis)}


def likely_typos(lacking: Iterable[str], known: set[str]) -> dict[str, str]:
    """A fact that no analysis has -> the nearest that one does. Only a key of `extra` can be misspelt in silence."""
    unknown = (fact for fact in lacking if fact.startswith("extra.") and fact not in known)
    return {fact: name for fact in unknown if (name := nearest_name(fact, known))}
