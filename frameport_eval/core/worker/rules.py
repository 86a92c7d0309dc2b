"""Questions for the rules alone. They are asked with the catalog switched off."""

import dataclasses
import inspect
from functools import cache
from typing import Any

from .checkout import (
    Json,
    RefusedError,
    analysis_of,
    field_patches,
    frameport,
    from_root,
    is_for_game,
    parameters,
    patches,
    text,
    warnings_for,
)
from .tracing import trace_reads


@cache
def _engine() -> Any:
    """Return FramePort's engine, or raise if it cannot be scored."""
    engine = frameport("recommend.engine")
    if "use_catalog" not in parameters(engine.suggest):
        raise RefusedError(
            "its suggest() has no use_catalog, so it would copy its answers from the catalog"
        )
    return engine


@cache
def _default_patches() -> list[Any]:
    return [patch for patch in patches().values() if patch.default_on]


def _recommendation(patch: Any, analysis: Any) -> Any:
    """Return what the patch's detect() says if it recommends the patch for this game, else None."""
    if not is_for_game(patch, analysis):
        return None
    answer = patch.detect(analysis)
    if answer is None or not answer.recommended:
        return None
    return answer


def registry(_: None) -> Json:
    """Return what scoring needs to know of each patch."""
    _engine()
    toggled = getattr(frameport("recommend.catalog"), "TOGGLED_DEVICE", ())
    works_on_a32 = getattr(frameport("patches.base"), "works_on_a32", None)
    return {
        patch.id: {
            "category": patch.category,
            "default_on": bool(patch.default_on),
            "experimental": bool(getattr(patch, "experimental", False)),
            "strict": bool(getattr(patch, "strict", False)),
            "needs_vr": bool(getattr(patch, "needs_vr", True)),
            "works_on_a32": not works_on_a32 or bool(works_on_a32(patch)),
            "takes_text": _takes_text(patch),
            "toggled": patch.id in toggled,
        }
        for patch in patches().values()
    }


def _takes_text(patch: Any) -> bool:
    """Whether this is an adapter setting whose value is not a number."""
    if patch.category != "adapter":
        return False
    params = getattr(patch, "params", None) or ()
    return any(getattr(parameter, "kind", "") in ("str", "text") for parameter in params)


def requires(_: None) -> Json:
    """Map each patch that requires others to those."""
    return {
        name: list(patch.requires)
        for name, patch in patches().items()
        if getattr(patch, "requires", None)
    }


def recipe_keys(_: None) -> list[str] | None:
    """Return the keys that a recipe may have, or None if the checkout does not say."""
    entry_class = getattr(frameport("recommend.catalog"), "CatalogEntry", None)
    if entry_class is None:
        return None
    return [field.name for field in dataclasses.fields(entry_class)]


def suggest(stored: Json) -> tuple[Json, Json]:
    """Return one game's `Suggestion` and its `Reasons`, as the client knows them."""
    analysis = analysis_of(stored)
    facts = {
        "only_32bit": bool(getattr(analysis, "only_32bit", False)),
        "flat": getattr(analysis, "vr_kind", "") == "none",
        "has_info_category": bool(getattr(analysis, "has_info_category", False)),
    }
    defaults = {}
    for patch in _default_patches():
        if recommendation := _recommendation(patch, analysis):
            defaults[patch.id] = recommendation.params or {}
    recipe = _engine().suggest(analysis, use_catalog=False)
    reasons = _reasons(recipe, analysis)
    choices = {
        "patches": {name: params or {} for name, params in recipe.patches.items()},
        "alt": list(recipe.alt_patches),
        "use_alt": bool(recipe.use_alt),
        "unsupported": recipe.status == "unsupported",
        "overport": bool(getattr(recipe, "overport", True)),
    }
    return {"got": choices, "defaults": defaults, **facts}, reasons


def _reasons(recipe: Any, analysis: Any) -> Json:
    """Return why each opt-in patch was picked.

    `picks` has the engine's reasons. `fits` has the rule's own reason, for those picks that apply
    and that their own rule recommends.
    """
    picks = {}
    fits = {}
    for name in recipe.patches:
        patch = patches().get(name)
        if patch is None or patch.default_on:
            continue
        picks[patch.id] = text(recipe.reasons.get(patch.id))
        recommendation = _recommendation(patch, analysis)
        if recommendation and patch.applies(analysis):
            fits[patch.id] = text(recommendation.reason)
    for name in recipe.alt_patches:
        if name in recipe.reasons:
            picks[name] = text(recipe.reasons.get(name))
    return {"picks": picks, "fits": fits}


def depends_on_name(item: Json) -> list[str]:
    """List those of the item's `patches` whose pick changes if the game gets another name."""
    stored = item["analysis"]
    package = "rift.masked" if stored["package"].startswith("rift.") else "masked.masked"
    renamed = stored | {"package": package, "label": "Masked"}
    real = _engine().suggest(analysis_of(stored), use_catalog=False)
    masked = _engine().suggest(analysis_of(renamed), use_catalog=False)
    changed_alternates = set(real.alt_patches) ^ set(masked.alt_patches)
    return [
        name
        for name in item["patches"]
        if real.patches.get(name) != masked.patches.get(name) or name in changed_alternates
    ]


def warnings(item: Json) -> Json:
    """Map each patch of the item's `additions` to the engine's warnings if it is added.

    It is added to the item's `want`, which holds the recipe's own choices.
    """
    recipe_class = frameport("core.models").Recipe
    analysis = analysis_of(item["analysis"])
    wanted = item["want"]
    flags = {
        "use_alt": wanted["use_alt"],
        "overport": wanted["overport"],
        "status": item["status"],
        "as_is": item["as_is"],
    }
    known_flags = {name: flags[name] for name in flags if name in parameters(recipe_class)}
    found = {}
    for patch, params in item["additions"].items():
        recipe = recipe_class(
            analysis.package,
            patches=wanted["patches"] | {patch: params},
            alt_patches=list(wanted["alt"]),
            **known_flags,
        )
        found[patch] = warnings_for(recipe, analysis)
    return found


def describe(name: str) -> Json:
    """Return where a patch's detect() is, and the recipe keys that switch the patch on."""
    code = getattr(inspect.unwrap(patches()[name].detect), "__code__", None)
    return {
        "file": from_root(code.co_filename) if code else "",
        "line": code.co_firstlineno if code else 0,
        "keys": [key for key, patch in field_patches().items() if patch == name],
    }


def trace(item: Json) -> Json:
    """Run the rule of each of the item's `patches`, and return its answer and what it has read."""
    return {name: _trace_rule(patches()[name], item["analysis"]) for name in item["patches"]}


def _trace_rule(patch: Any, stored: Json) -> Json:
    analysis = analysis_of(stored)
    is_for_this_game = is_for_game(patch, analysis)
    reads = trace_reads(analysis, stored)
    answer = None
    is_idle = None  # whether detect() says nothing and reads nothing; None if it is not run
    applies = False
    if is_for_this_game:
        answer = patch.detect(analysis)
        has_read_a_fact = reads.values or reads.lacking or reads.has_read_whole_extra
        is_idle = answer is None and not has_read_a_fact
        applies = bool(patch.applies(analysis))
    return {
        "fires": answer is not None and bool(answer.recommended),
        "idle": is_idle,
        "applies": applies,
        "reason": text(answer.reason) if answer is not None else "",
        "facts": reads.facts(),
        "lacking": reads.lacking,
    }
