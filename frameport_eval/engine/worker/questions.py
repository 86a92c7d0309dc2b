"""What the client can ask. The one file that imports frameport."""

import dataclasses
import inspect
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from .checkout import USED, inside_checkout
from .tracing import trace_reads

Json = dict[str, Any]


class RefusedError(Exception):
    """The checkout cannot be evaluated, for a reason that needs no traceback."""


@cache
def frameport(name: str) -> Any:
    module = import_module(f"frameport.{name}")
    if not inside_checkout(module.__file__ or ""):
        raise RefusedError(f"frameport.{name} came from an installed copy, not from the checkout")
    return module


@cache
def rules() -> tuple[Any, Any]:
    """FramePort's `patches.base` and `recommend.engine`, cut off from the catalog."""
    # suggest(use_catalog=False) still looks a 32-bit Pico game up, which would leak the answer into the score.
    catalog = frameport("recommend.catalog")
    base, engine = frameport("patches.base"), frameport("recommend.engine")
    base.all_patches()
    if lookup := getattr(catalog, "lookup", None):
        for module_name, module in list(sys.modules.items()):
            if module_name.startswith("frameport."):
                for name in [name for name, value in vars(module).items() if value is lookup]:
                    setattr(module, name, lambda *args, **kwargs: None)
    if "use_catalog" not in inspect.signature(engine.suggest).parameters:
        raise RefusedError("its suggest() has no use_catalog, so it would copy its answers from the catalog")
    return base, engine


@cache
def patches() -> Json:
    return {patch.id: patch for patch in rules()[0].all_patches()}


@cache
def default_patches() -> list[Any]:
    return [patch for patch in patches().values() if patch.default_on]


def analysis_of(stored: Json) -> Any:
    return frameport("core.library").analysis_from_dict(stored)


def text(value: object) -> str:
    return str(value or "").encode("utf-8", "replace").decode()


def describe(_: None) -> Json:
    base, catalog = rules()[0], frameport("recommend.catalog")
    on_a32 = getattr(base, "works_on_a32", lambda patch: True)
    registry = {
        patch.id: {
            "category": patch.category,
            "default_on": bool(patch.default_on),
            "experimental": bool(getattr(patch, "experimental", False)),
            "strict": bool(getattr(patch, "strict", False)),
            "needs_vr": bool(getattr(patch, "needs_vr", True)),
            "works_on_a32": bool(on_a32(patch)),
            "toggled": patch.id in getattr(catalog, "TOGGLED_DEVICE", ()),
        }
        for patch in patches().values()
    }
    entry = getattr(catalog, "CatalogEntry", None)
    return {"registry": registry, "recipe_keys": entry and [field.name for field in dataclasses.fields(entry)]}


def analyser_version(_: None) -> Any:
    return getattr(frameport("analysis.detect"), "ANALYSIS_VERSION", None)


def for_game(patch: Any, analysis: Any) -> bool:
    base = rules()[0]
    return not hasattr(base, "for_game") or bool(base.for_game(patch, analysis))


def recommendation(patch: Any, analysis: Any) -> Any:
    found = patch.detect(analysis) if for_game(patch, analysis) else None
    return found if found is not None and found.recommended else None


def suggest(stored: Json) -> Json:
    analysis = analysis_of(stored)
    facts = {
        "only_32bit": bool(getattr(analysis, "only_32bit", False)),
        "flat": getattr(analysis, "vr_kind", "") == "none",
        "has_info_category": bool(getattr(analysis, "has_info_category", False)),
    }
    defaults = {p.id: found.params or {} for p in default_patches() if (found := recommendation(p, analysis))}
    recipe = rules()[1].suggest(analysis, use_catalog=False)
    picks = [patches()[name] for name in recipe.patches if name in patches() and not patches()[name].default_on]
    fits = {p.id: text(found.reason) for p in picks if (found := recommendation(p, analysis)) and p.applies(analysis)}
    got = {
        "patches": {name: params or {} for name, params in recipe.patches.items()},
        "alt": list(recipe.alt_patches),
        "use_alt": bool(recipe.use_alt),
        "unsupported": recipe.status == "unsupported",
        "overport": bool(getattr(recipe, "overport", True)),
    }
    explained = [p.id for p in picks] + [name for name in recipe.alt_patches if name in recipe.reasons]
    reasons = {"picks": {name: text(recipe.reasons.get(name)) for name in explained}, "fits": fits}
    return {"suggestion": {"got": got, "defaults": defaults, **facts}, "reasons": reasons}


def warnings(item: Json) -> Json:
    engine, recipe_class = rules()[1], frameport("core.models").Recipe
    analysis, want = analysis_of(item["analysis"]), item["want"]
    fields = {
        "use_alt": want["use_alt"],
        "status": item["status"],
        "as_is": item["as_is"],
        "overport": want["overport"],
    }
    fields = {name: value for name, value in fields.items() if name in parameters(recipe_class)}
    rest = [analysis] if len(parameters(engine.warnings)) > 1 else []
    found = {}
    for patch, params in item["additions"].items():
        with_patch = want["patches"] | {patch: params}
        recipe = recipe_class(analysis.package, patches=with_patch, alt_patches=list(want["alt"]), **fields)
        found[patch] = [text(warning) for warning in engine.warnings(recipe, *rest)]
    return found


@cache
def parameters(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


def locate(name: str) -> Json:
    code = getattr(inspect.unwrap(patches()[name].detect), "__code__", None)
    return {"file": code.co_filename if code else "", "line": code.co_firstlineno if code else 0}


def trace(item: Json) -> Json:
    """Run one patch's rule on an analysis that notes what is read of it."""
    patch, stored = patches()[item["patch"]], item["analysis"]
    analysis = analysis_of(stored)
    ours = for_game(patch, analysis)
    reads = trace_reads(analysis, stored)
    found = patch.detect(analysis) if ours else None
    applies = ours and bool(patch.applies(analysis))
    fires = found is not None and bool(found.recommended)
    reason = text(found.reason) if found is not None else ""
    return {"fires": fires, "applies": applies, "reason": reason, "facts": reads.facts(), "lacking": reads.lacking}


def scan(root: str) -> list[Json]:
    found = []
    for game in frameport("sources.quest_dump").scan(Path(root)):
        try:
            data_bytes = game.data_bytes()
        except OSError as unreadable:
            data_bytes = f"its data cannot be measured: {unreadable.strerror}"
        found.append({"name": game.name, "apk": str(game.apk), "data_bytes": data_bytes})
    return found


def analyse(game: Json) -> Json:
    analysis = frameport("analysis.detect").analyze(Path(game["apk"]), data_bytes=game["data_bytes"])
    return {"analysis": analysis.to_dict(), "analysis_version": analyser_version(None)}


def used(_: None) -> Json:
    """The checkout's files that have been imported or read so far, each with its modification time when it was."""
    return dict(USED)


JOBS: dict[str, Callable[[Any], Any]] = {
    job.__name__: job for job in (describe, analyser_version, suggest, warnings, locate, trace, scan, analyse, used)
}
