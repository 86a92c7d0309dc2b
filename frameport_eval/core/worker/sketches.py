"""Asking the rules about a sketch: an analysis made only of what a recipe declares.

An answer is certain only if the rule has read nothing else.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache, partial
from typing import Any, NamedTuple

from . import catalog
from .checkout import Json, analysis_of, is_for_game, patches, raise_if_accident
from .tracing import trace_reads

# Facts that a sketch is right to lack: only a PC VR game has a kind.
_KNOWN_BY_ABSENCE = {"extra.kind"}

RuleMethod = Callable[[Any], Any]  # a patch's `detect` or `applies`, which takes an analysis


class _CachedMethod(NamedTuple):
    """A rule's method that repeats its first answer, and where to put it on the patch."""

    patch_attributes: Any  # the patch's `__dict__`, where an entry hides the class's own method
    name: str
    method: RuleMethod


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


def _deciding_facts(rule: RuleMethod, sketch: Json, expected: bool) -> Json | None:
    """Return the facts that the rule read, if they make its answer certainly the `expected` one.

    Return None if it gives the other answer, or if the real game could get another, because the
    rule reads a fact that the sketch lacks.
    """
    try:
        if bool(rule(analysis_of(sketch))) != expected:
            return None
        # Tracing is slow, so only a rule that gave the expected answer runs again with it.
        traced_analysis = analysis_of(sketch)
        reads = trace_reads(traced_analysis, sketch)
        rule(traced_analysis)
    except Exception as raised:  # it needs a fact that the sketch lacks
        raise_if_accident(raised)
        return None
    unknown_facts = set(reads.lacking) - _KNOWN_BY_ABSENCE
    if unknown_facts or reads.has_read_whole_extra:
        return None
    return reads.facts()


@contextmanager
def rules_cached(sketch: Json) -> Iterator[None]:
    """Inside this block, each rule repeats its answer for an earlier sketch with the same facts.

    Sketches count as the same if only their packages differ. That spares `lint` from asking 200
    rules about every recipe.
    """
    is_pc_game = sketch["package"].startswith("rift.")
    cached_methods = _cached_methods(sketch_kind=repr({**sketch, "package": is_pc_game}))
    for cached in cached_methods:
        cached.patch_attributes[cached.name] = cached.method
    try:
        yield
    finally:
        for cached in cached_methods:
            del cached.patch_attributes[cached.name]


@cache
def _cached_methods(sketch_kind: str) -> list[_CachedMethod]:
    """Return a caching copy of each patch's `detect` and `applies`.

    The argument is only the key of `@cache`: each kind of sketch gets copies of its own.
    """
    cached_methods = []
    for patch in patches().values():
        if not hasattr(patch, "__dict__"):
            continue
        for name in ("detect", "applies"):
            if name not in vars(patch):
                method = _RepeatsFirstAnswer(getattr(patch, name))
                cached_methods.append(_CachedMethod(vars(patch), name, method))
    return cached_methods


class _RepeatsFirstAnswer:
    """A rule's method that runs once, and then gives that answer for every analysis.

    An answer for which the rule looked up a recipe is not repeated, since it may differ by game.
    """

    def __init__(self, method: RuleMethod) -> None:
        self._method = method
        self._has_answer = False
        self._answer: Any = None

    def __call__(self, analysis: Any) -> Any:
        if not self._has_answer:
            lookups_before = catalog.state.lookups
            answer = self._method(analysis)
            if catalog.state.lookups > lookups_before:
                return answer
            self._answer = answer
            self._has_answer = True
        if getattr(self._answer, "params", None):  # FramePort's merge may change them in place
            return deepcopy(self._answer)
        return self._answer
