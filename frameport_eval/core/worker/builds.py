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
    field_patches,
    frameport,
    patches,
    raise_if_accident,
    text,
    warnings_for,
)

_NEEDED_CATALOG_FUNCTIONS = ("load", "lookup", "catalog_dir")


def why_unknown(_: None) -> str:
    """Return why the checkout cannot be asked for builds, or "" if it can."""
    module = frameport("recommend.catalog")
    for name in _NEEDED_CATALOG_FUNCTIONS:
        if not hasattr(module, name):
            return f"frameport.recommend.catalog has no {name}()"
    return ""


def declarations(_: None) -> Json:
    """Return what all builds share: what the patches and the install step declare."""
    titles = {}
    requires = {}
    for name, patch in patches().items():
        titles[name] = text(getattr(patch, "title", ""))
        requires[name] = list(getattr(patch, "requires", ()))
    return {
        "titles": titles,
        "field_patches": field_patches(),
        "requires": requires,
        "reconfiguring": delivery.reconfiguring(),
        "delivery": delivery.declarations(),
    }


def build(stored: Json, merge_only: bool = False) -> Json:
    """Return the build of the game with this stored analysis.

    An exception is an answer too, since it is what the player would meet. With `merge_only`, the
    install step is left out.
    """
    analysis = analysis_of(stored)
    has_recipe = False
    step = ""  # what a crash is reported under; the merge has no name
    try:
        has_recipe = catalog.entry_of(analysis.package) is not None
        lookups_before = catalog.state.lookups
        recipe = frameport("recommend.engine").suggest(analysis)
        catalog.note_if_no_lookup_since(lookups_before)
        stored_build = delivery.as_stored(recipe)
        result = {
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
        # A PC game has no adapter, and another installer.
        if not merge_only and not _is_pc_game(stored):
            result |= delivery.delivered(recipe, stored_build, stored)
    except (Exception, SystemExit) as raised:
        crashed = crashed_build(raised, step)
        crashed["has_recipe"] = has_recipe
        crashed["crashed_in"] = _patch_that_raised(raised)
        return crashed
    return result


def crashed_build(raised: BaseException, step: str) -> Json:
    """Return an empty build that says what was raised, and in which step."""
    return {
        "patches": {},
        "alt": [],
        "use_alt": False,
        "as_is": False,
        "overport": True,
        "status": "",
        "warnings": [],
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
    """Describe an exception with its place, but with no path of this machine.

    If the machine or the interpreter is at fault, raise it again.
    """
    crash = failure(raised)
    if crash["dependency"] or crash["accident"]:
        raise raised
    if not crash["file"] or os.path.isabs(crash["file"]):
        return str(crash["message"])
    return f"{crash['message']} at {crash['file']}:{crash['line']}"


def _patch_that_raised(raised: BaseException) -> str:
    """Return the id of the last patch whose method the exception passed through."""
    name_by_object_id = {id(patch): name for name, patch in patches().items()}
    last = ""
    for frame, _ in walk_tb(raised.__traceback__):
        object_id = id(frame.f_locals.get("self"))
        if object_id in name_by_object_id:
            last = name_by_object_id[object_id]
    return last


def _is_pc_game(stored: Json) -> bool:
    if stored["package"].startswith("rift."):
        return True
    extra = stored.get("extra") or {}
    return bool(extra.get("kind") == "rift")


def _revisions(recipe: Any, package: str) -> Json:
    """Return this game's revision of each patch in its build, where that is not 1."""
    revisions = {}
    for name in recipe.patches:
        patch = patches().get(name)
        revision_for = getattr(patch, "revision_for", None)
        revision = revision_for(package) if revision_for else getattr(patch, "revision", 1)
        if revision != 1:
            revisions[name] = as_json(revision)
    return revisions
