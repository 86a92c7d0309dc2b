"""Patches that come with other patches, by `requires`."""

from collections.abc import Mapping, Sequence
from itertools import chain

from frameport_eval.core.records import Reasons, Suggestion

Requires = Mapping[str, Sequence[str]]  # patch id -> the patches that it requires


def required_by(patch: str, requires: Requires) -> list[str]:
    """Return all that the patch requires, directly or through another, nearest first."""
    found = [patch]
    for parent in found:  # the list grows as it is walked
        for needed in requires.get(parent, ()):
            if needed not in found:
                found.append(needed)
    return found[1:]


def pulled_in(
    suggestions: Mapping[str, Suggestion], reasons: Mapping[str, Reasons], requires: Requires
) -> dict[str, list[str]]:
    """Map each pulled-in patch to its parents, the enabled patches that require it.

    An opt-in patch is *pulled in* if, in every game that it is picked for, its own rule does not
    recommend it and a parent requires it.
    """
    all_required = {patch: required_by(patch, requires) for patch in requires}
    ever_required = set(chain.from_iterable(all_required.values()))
    parents: dict[str, set[str]] = {}
    independent: set[str] = set()  # picked for some game for any other reason
    for package, suggestion in suggestions.items():
        picks = reasons[package]["picks"].keys() & ever_required
        if not picks:
            continue
        without_own_rule = picks - reasons[package]["fits"].keys()
        enabled = suggestion["got"]["patches"].keys()
        possible_parents = (enabled & all_required.keys()) - without_own_rule
        for patch in picks:
            own_parents = {parent for parent in possible_parents if patch in all_required[parent]}
            if own_parents and patch in without_own_rule:
                parents.setdefault(patch, set()).update(own_parents)
            else:
                independent.add(patch)
    return {patch: sorted(parents[patch]) for patch in sorted(parents.keys() - independent)}
