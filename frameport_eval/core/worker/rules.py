"""Questions for the rules alone. They are asked with the catalog switched off."""

import dataclasses
import inspect
from functools import cache
from typing import Any

from . import checkout
from .checkout import Json, analysis_of, frameport, parameters, patches, text, warnings_for
from .tracing import trace_reads


@cache
def _engine() -> Any:
    """Return FramePort's engine, if it can be scored."""
    engine = frameport("recommend.engine")
    if "use_catalog" not in parameters(engine.suggest):
        raise checkout.RefusedError(
            "its suggest() has no use_catalog, so it would copy its answers from the catalog"
        )
    return engine


@cache
def _default_patches() -> list[Any]:
    return [patch for patch in patches().values() if patch.default_on]


def _for_game(patch: Any, analysis: Any) -> bool:
    base = frameport("patches.base")
    return not hasattr(base, "for_game") or bool(base.for_game(patch, analysis))


def _recommendation(patch: Any, analysis: Any) -> Any:
    """Return what the patch's detect() says, if it recommends the patch for this game."""
    found = patch.detect(analysis) if _for_game(patch, analysis) else None
    return found if found is not None and found.recommended else None


def registry(_: None) -> Json:
    """Return what scoring needs to know of each patch."""
    _engine()
    catalog = frameport("recommend.catalog")
    on_a32 = getattr(frameport("patches.base"), "works_on_a32", None)
    return {
        patch.id: {
            "category": patch.category,
            "default_on": bool(patch.default_on),
            "experimental": bool(getattr(patch, "experimental", False)),
            "strict": bool(getattr(patch, "strict", False)),
            "needs_vr": bool(getattr(patch, "needs_vr", True)),
            "works_on_a32": not on_a32 or bool(on_a32(patch)),
            "takes_text": patch.category == "adapter"
            and any(
                getattr(parameter, "kind", "") in ("str", "text")
                for parameter in getattr(patch, "params", None) or ()
            ),
            "toggled": patch.id in getattr(catalog, "TOGGLED_DEVICE", ()),
        }
        for patch in patches().values()
    }


def requires(_: None) -> Json:
    """Map each patch that requires others to those."""
    return {
        name: list(patch.requires)
        for name, patch in patches().items()
        if getattr(patch, "requires", None)
    }


def recipe_keys(_: None) -> list[str] | None:
    """Return the keys that a recipe may have, or None if the checkout does not say."""
    recipe_class = getattr(frameport("recommend.catalog"), "CatalogEntry", None)
    return recipe_class and [field.name for field in dataclasses.fields(recipe_class)]


def suggest(stored: Json) -> tuple[Json, Json]:
    """Return one game's suggestion, and the reasons for it."""
    analysis = analysis_of(stored)
    facts = {
        "only_32bit": bool(getattr(analysis, "only_32bit", False)),
        "flat": getattr(analysis, "vr_kind", "") == "none",
        "has_info_category": bool(getattr(analysis, "has_info_category", False)),
    }
    recommended = {patch.id: _recommendation(patch, analysis) for patch in _default_patches()}
    defaults = {name: found.params or {} for name, found in recommended.items() if found}
    recipe = _engine().suggest(analysis, use_catalog=False)
    picks = [
        patches()[name]
        for name in recipe.patches
        if name in patches() and not patches()[name].default_on
    ]
    fits = {}
    for patch in picks:
        if (found := _recommendation(patch, analysis)) and patch.applies(analysis):
            fits[patch.id] = text(found.reason)
    got = {
        "patches": {name: params or {} for name, params in recipe.patches.items()},
        "alt": list(recipe.alt_patches),
        "use_alt": bool(recipe.use_alt),
        "unsupported": recipe.status == "unsupported",
        "overport": bool(getattr(recipe, "overport", True)),
    }
    explained = [p.id for p in picks] + [
        name for name in recipe.alt_patches if name in recipe.reasons
    ]
    reasons = {"picks": {name: text(recipe.reasons.get(name)) for name in explained}, "fits": fits}
    return {"got": got, "defaults": defaults, **facts}, reasons


def depends_on_name(item: Json) -> list[str]:
    """Return those of the item's patches that the rules decide otherwise once the package and label are masked."""
    stored = item["analysis"]
    mask = {
        "package": "rift.masked" if stored["package"].startswith("rift.") else "masked.masked",
        "label": "Masked",
    }
    real, masked = (
        _engine().suggest(analysis_of(facts), use_catalog=False)
        for facts in (stored, stored | mask)
    )
    changed = {
        name for name in item["patches"] if real.patches.get(name) != masked.patches.get(name)
    }
    changed |= set(real.alt_patches) ^ set(masked.alt_patches)
    return [name for name in item["patches"] if name in changed]


def warnings(item: Json) -> Json:
    """Map each addition to the engine's warnings for what the recipe wants plus that one patch."""
    recipe_class = frameport("core.models").Recipe
    analysis = analysis_of(item["analysis"])
    want = item["want"]
    fields = {name: want[name] for name in ("use_alt", "overport")} | {
        name: item[name] for name in ("status", "as_is")
    }
    fields = {name: value for name, value in fields.items() if name in parameters(recipe_class)}
    found = {}
    for patch, params in item["additions"].items():
        with_patch = want["patches"] | {patch: params}
        recipe = recipe_class(
            analysis.package, patches=with_patch, alt_patches=list(want["alt"]), **fields
        )
        found[patch] = warnings_for(recipe, analysis)
    return found


def describe(name: str) -> Json:
    """Return where a patch's detect() is, and the recipe keys that switch the patch on without naming it."""
    code = getattr(inspect.unwrap(patches()[name].detect), "__code__", None)
    by_key = getattr(frameport("recommend.catalog"), "FIELD_PATCHES", {})
    keys = [key for key, switched_on in by_key.items() if switched_on == name]
    return {
        "file": checkout.from_root(code.co_filename) if code else "",
        "line": code.co_firstlineno if code else 0,
        "keys": keys,
    }


def trace(item: Json) -> Json:
    """Run each of the item's patches' rules on an analysis that notes what is read of it."""
    found = {}
    for name in item["patches"]:
        patch = patches()[name]
        analysis = analysis_of(item["analysis"])
        for_this_game = _for_game(patch, analysis)
        reads = trace_reads(analysis, item["analysis"])
        answer = patch.detect(analysis) if for_this_game else None
        idle = for_this_game and answer is None and not reads.values and not reads.lacking
        found[name] = {
            "fires": answer is not None and bool(answer.recommended),
            "idle": idle if for_this_game else None,
            "applies": for_this_game and bool(patch.applies(analysis)),
            "reason": text(answer.reason) if answer is not None else "",
            "facts": reads.facts(),
            "lacking": reads.lacking,
        }
    return found
