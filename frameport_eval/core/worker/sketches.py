"""Asking the rules about a sketch: an analysis made only of what a recipe declares.

An answer is certain only if the rule has read nothing else.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache, partial
from typing import Any

from . import catalog
from .checkout import Json, analysis_of, is_for_game, patches, raise_if_accident
from .tracing import trace_reads

_KNOWN_BY_ABSENCE = {"extra.kind"}  # only a PC VR game has one


def ruled_out(item: Json) -> Json:
    """Map each `listed` patch that cannot apply to the item's `sketch` to the facts that say so."""
    found = {}
    for patch in _patches_for(item["listed"], item["sketch"]):
        facts = _deciding_facts(patch.applies, item["sketch"], expected=False)
        if facts is not None:
            found[patch.id] = facts
    return found


def contradictions(item: Json) -> Json:
    """Map each `listed` or `removed` patch whose rule disagrees with the recipe to how it does."""
    found = dict.fromkeys(ruled_out(item), "does not apply")
    for patch in _patches_for(item["removed"], item["sketch"]):
        facts = _deciding_facts(partial(_fires, patch), item["sketch"], expected=True)
        if facts is not None:
            found[patch.id] = "fires"
    return found


def _fires(patch: Any, analysis: Any) -> bool:
    """Whether the patch's rule recommends it."""
    if not (patch.default_on or patch.applies(analysis)):
        return False
    answer = patch.detect(analysis)
    return answer is not None and bool(answer.recommended)


def _patches_for(names: list[str], sketch: Json) -> list[Any]:
    """Return the named patches that the checkout has, and that are for the sketch's platform."""
    analysis = analysis_of(sketch)
    known = [patches()[name] for name in names if name in patches()]
    return [patch for patch in known if is_for_game(patch, analysis)]


def _deciding_facts(rule: Callable[[Any], Any], sketch: Json, expected: bool) -> Json | None:
    """Return the facts from which a rule gives the expected answer.

    Return None if it gives the other answer, or reads a fact that the sketch lacks.
    """
    try:
        if bool(rule(analysis_of(sketch))) != expected:
            return None
        analysis = analysis_of(sketch)
        reads = trace_reads(analysis, sketch)
        rule(analysis)
    except Exception as raised:  # it needs a fact that the sketch lacks
        raise_if_accident(raised)
        return None
    if reads.whole_extra or not _KNOWN_BY_ABSENCE.issuperset(reads.lacking):
        return None
    return reads.facts()


@contextmanager
def rules_cached(sketch: Json) -> Iterator[None]:
    """Inside this block, each rule repeats its answer for an earlier sketch with the same facts.

    Sketches count as the same if only their packages differ. That spares `lint` from asking 200
    rules about every recipe.
    """
    is_pc_game = sketch["package"].startswith("rift.")
    stand_ins = _caching_stand_ins(repr({**sketch, "package": is_pc_game}))
    for attributes, name, stand_in in stand_ins:
        attributes[name] = stand_in
    try:
        yield
    finally:
        for attributes, name, _ in stand_ins:
            del attributes[name]


@cache
def _caching_stand_ins(cache_key: str) -> list[tuple[Any, str, Callable[[Any], Any]]]:
    """Wrap every rule method in a cache, once for each `cache_key`.

    Each comes with its name and its patch's `__dict__`, in which it will hide the class's method.
    """
    stand_ins = []
    for patch in patches().values():
        if not hasattr(patch, "__dict__"):
            continue
        for name in ("detect", "applies"):
            if name not in vars(patch):
                stand_ins.append((vars(patch), name, _answering_once(getattr(patch, name))))
    return stand_ins


def _answering_once(method: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Wrap a rule's method, so that it repeats its first answer whatever the analysis."""
    has_answer = False
    answer: Any = None

    def stand_in(analysis: Any) -> Any:
        nonlocal has_answer, answer
        if not has_answer:
            lookups = catalog.state.lookups
            answer = method(analysis)
            if catalog.state.lookups > lookups:  # it rests on a recipe, not on the facts alone
                return answer
            has_answer = True
        if getattr(answer, "params", None):  # the merge may change them
            return deepcopy(answer)
        return answer

    return stand_in
