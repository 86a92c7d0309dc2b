"""What a rule says of a sketch, where that is certain: it read nothing but what the recipe declares."""

from functools import partial
from typing import Any

from .checkout import Json, analysis_of, frameport, patches, raise_if_accident
from .tracing import trace_reads

_KNOWN_BY_ABSENCE = {"extra.kind"}  # only a PC VR game has one


def ruled_out(item: Json) -> Json:
    """Map each of the item's `listed` patches that cannot apply to its `sketch` to the facts that say so."""
    found = {}
    for patch in _own_patches(item["listed"], item["sketch"]):
        facts = _deciding_facts(patch.applies, item["sketch"], False)
        if facts is not None:
            found[patch.id] = facts
    return found


def contradictions(item: Json) -> Json:
    """Map each of the item's `listed` and `removed` patches whose rule defies the recipe to how it does."""
    found = dict.fromkeys(ruled_out(item), "does not apply")
    for patch in _own_patches(item["removed"], item["sketch"]):
        if _deciding_facts(partial(_fires, patch), item["sketch"], True) is not None:
            found[patch.id] = "fires"
    return found


def _fires(patch: Any, analysis: Any) -> bool:
    answer = patch.detect(analysis) if patch.default_on or patch.applies(analysis) else None
    return answer is not None and bool(answer.recommended)


def _own_patches(names: list[str], sketch: Json) -> list[Any]:
    """Return the patches that the checkout has, and that are for the sketch's platform."""
    for_game = getattr(frameport("patches.base"), "for_game", lambda *_: True)
    analysis = analysis_of(sketch)
    return [
        patches()[name]
        for name in names
        if name in patches() and for_game(patches()[name], analysis)
    ]


def _deciding_facts(rule: Any, sketch: Json, wanted: bool) -> Json | None:
    """Return the facts that a rule read, if its answer is the wanted one and the sketch holds them all."""
    try:
        if bool(rule(analysis_of(sketch))) != wanted:
            return None
        analysis = analysis_of(sketch)
        reads = trace_reads(analysis, sketch)
        rule(analysis)
    except Exception as raised:  # it needs a fact that the sketch lacks
        raise_if_accident(raised)
        return None
    return None if reads.whole_extra or set(reads.lacking) - _KNOWN_BY_ABSENCE else reads.facts()
