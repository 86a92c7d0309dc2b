"""What players get: the checkout's own loader and merge, with the catalog on."""

import os
from traceback import walk_tb
from typing import Any

from . import catalog, delivery
from .checkout import (
    Json,
    analysis_of,
    as_json,
    failure,
    frameport,
    patches,
    raise_if_accident,
    text,
    warnings_for,
)

_NEEDED = ("load", "lookup", "catalog_dir")


def why_unknown(_: None) -> str:
    """Return why the checkout cannot be asked for builds, or "" if it can."""
    module = frameport("recommend.catalog")
    missing = [name for name in _NEEDED if not hasattr(module, name)]
    return f"frameport.recommend.catalog has no {missing[0]}()" if missing else ""


def declarations(_: None) -> Json:
    """Return what is needed to read builds, beside the builds themselves."""
    return {
        "titles": {name: text(getattr(patch, "title", "")) for name, patch in patches().items()},
        "field_patches": dict(getattr(frameport("recommend.catalog"), "FIELD_PATCHES", {})),
        "requires": {
            name: list(getattr(patch, "requires", ())) for name, patch in patches().items()
        },
        "reconfiguring": delivery.reconfiguring(),
        "delivery": delivery.declarations(),
    }


def build(stored: Json, merge_only: bool = False) -> Json:
    """Return one game's build. An exception is an answer too: it is what the player would meet."""
    analysis = analysis_of(stored)
    has_recipe = False
    step = ""
    try:
        has_recipe = catalog.entry_of(analysis.package) is not None
        lookups = catalog.state.lookups
        recipe = frameport("recommend.engine").suggest(analysis)
        catalog.require_lookup_since(lookups)
        stored_build = delivery.as_stored(recipe)
        found = {
            "patches": as_json({name: params or {} for name, params in recipe.patches.items()}),
            "alt": sorted(map(text, recipe.alt_patches)),
            "use_alt": bool(recipe.use_alt),
            "as_is": bool(getattr(recipe, "as_is", False)),
            "overport": bool(getattr(recipe, "overport", True)),
            "status": text(recipe.status),
            "warnings": warnings_for(recipe, analysis),
            **delivery.fingerprints(stored_build, recipe.package),
            "crash": "",
            "has_recipe": has_recipe,
            "revisions": _revisions(recipe, analysis.package),
        }
        step = "installing"
        if not merge_only and not _is_pc_game(
            stored
        ):  # which has no adapter, and another installer
            found |= delivery.delivered(recipe, stored_build, stored)
    except (Exception, SystemExit) as raised:
        return crashed_build(raised, step) | {
            "has_recipe": has_recipe,
            "crashed_in": _patch_that_raised(raised),
        }
    return found


def crashed_build(raised: BaseException, step: str) -> Json:
    parts = {
        "patches": {},
        "alt": [],
        "use_alt": False,
        "as_is": False,
        "overport": True,
        "status": "",
        "warnings": [],
    }
    return parts | {
        "fingerprint": "",
        "crash": _crash_text(raised),
        "has_recipe": False,
        "crashed_while": step,
    }


def crashes_without_recipe(stored: Json) -> bool:
    """Whether the rules alone raise for this analysis."""
    try:
        frameport("recommend.engine").suggest(analysis_of(stored), use_catalog=False)
    except (Exception, SystemExit) as raised:
        raise_if_accident(raised)
        return True
    return False


def reasons(stored: Json) -> Json:
    """Return the engine's reason for each patch of a game's build."""
    recipe = frameport("recommend.engine").suggest(analysis_of(stored))
    return {name: text(recipe.reasons.get(name)) for name in (*recipe.patches, *recipe.alt_patches)}


def _crash_text(raised: BaseException) -> str:
    """Describe an exception with its place, but no path of this machine. Raise it again if the machine is at fault."""
    crash = failure(raised)
    if crash["dependency"] or crash["accident"]:
        raise raised
    if not crash["file"] or os.path.isabs(crash["file"]):
        return str(crash["message"])
    return f"{crash['message']} at {crash['file']}:{crash['line']}"


def _patch_that_raised(raised: BaseException) -> str:
    """Return the id of the last patch whose method the exception passed through."""
    ids = {id(patch): name for name, patch in patches().items()}
    owners = [id(frame.f_locals.get("self")) for frame, _ in walk_tb(raised.__traceback__)]
    return next((ids[owner] for owner in reversed(owners) if owner in ids), "")


def _is_pc_game(stored: Json) -> bool:
    return bool(
        stored["package"].startswith("rift.") or (stored.get("extra") or {}).get("kind") == "rift"
    )


def _revisions(recipe: Any, package: str) -> Json:
    found = {}
    for name in recipe.patches:
        patch = patches().get(name)
        ask = getattr(patch, "revision_for", None)
        revision = ask(package) if ask else getattr(patch, "revision", 1)
        if revision != 1:
            found[name] = as_json(revision)
    return found
