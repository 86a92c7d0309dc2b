"""What the headset is sent for a build: the adapter's settings, and all that the install step gives."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from .checkout import (
    Json,
    as_json,
    frameport,
    optional_module,
    parameters,
    patches,
    raise_if_accident,
    text,
    without_paths,
)
from .shared import digest

_PARTS = {
    "files": "file",
    "env": "env",
    "config_sync": "config_sync",
    "flatscreen": "window",
    "display": "display",
}
_ANY_GAME = "org.frameport_eval.any"


@cache
def declarations() -> Json:
    """Return which calls the checkout has, and what a build with no patches is sent."""
    found = (name for name in ("configuration", "adapter_settings") if _call(name))
    settings, _, parts = _alone() or (
        {},
        {},
        list(_PARTS.values()) if _call("install_context") else [],
    )
    install_calls = (name for name in ("configuration_args", "install_context") if _call(name))
    return {
        "settings_call": next(found, ""),
        "defaults": settings,
        "install_call": next(install_calls, ""),
        "install_parts": parts,
    }


def as_stored(recipe: Any) -> Any:
    """Return a build as FramePort stores it, if this revision can. That takes time, so the callers pass it on."""
    convert = getattr(frameport("core.library"), "recipe_to_dict", None)
    return convert(recipe) if convert else None


def delivered(recipe: Any, stored: Any, analysis: Json) -> Json:
    """Return the settings that are not at their default, the install step's items, and the patches behind both."""
    settings, install, _ = _ask(recipe, stored, analysis)
    defaults = declarations()["defaults"]
    own = {
        key: settings.get(key)
        for key in defaults | settings
        if settings.get(key) != defaults.get(key)
    }
    unexplained = {*install, *(f"adapter.{key}" for key in own)} - recipe.patches.keys()
    brought: dict[str, list[str]] = {}
    for name, params in recipe.patches.items() if unexplained else ():
        for item in sorted(
            unexplained & _brought_by(name, json.dumps(as_json(params)) if params else "{}")
        ):
            brought.setdefault(item, []).append(name)
    found = {"settings": own, "install": install, "brought": brought}
    return found | {"configuration_fingerprint": _configuration_fingerprint(stored, recipe.package)}


def _configuration_fingerprint(stored: Any, package: str) -> str:
    """Return FramePort's own, or else a digest of the configuration, or else ""."""
    stored = _without_paths(stored)
    if ask := _call("configuration_fingerprint"):
        return text(ask(stored, package))
    if ask := _call("configuration"):
        return digest(json.dumps(ask(stored, package), sort_keys=True, default=str).encode())
    return ""


def fingerprints(stored: Any, package: str = _ANY_GAME) -> Json:
    """Return FramePort's two fingerprints of a build. Each is empty if the checkout has none."""
    stored = _without_paths(stored)
    found = {}
    for key, name in (
        ("fingerprint", "recipe_fingerprint"),
        ("apk_fingerprint", "apk_recipe_fingerprint"),
    ):
        ask = _call(name)
        found[key] = text(ask(*(stored, package)[: len(parameters(ask))])) if ask else ""
    return found


def _without_paths(stored: Any) -> Any:
    """Return a stored build without the checkout's path, which a parameter may hold."""
    chosen = stored["patches"] if stored else {}
    spelled = json.dumps(as_json([params for params in chosen.values() if params]))
    if without_paths(spelled) == spelled:
        return stored
    return stored | {"patches": json.loads(without_paths(json.dumps(as_json(chosen))))}


def reconfiguring() -> list[str]:
    """List the patches, and any flag, that leave the APK as it is."""
    if not _call("apk_recipe_fingerprint"):
        return []
    recipes = {name: _recipe({name: {}}) for name in patches()} | {
        "use_alt": _recipe({}, use_alt=True)
    }
    plain = fingerprints(as_stored(_recipe({})))["apk_fingerprint"]
    return [
        name
        for name, recipe in recipes.items()
        if fingerprints(as_stored(recipe))["apk_fingerprint"] == plain
    ]


@cache
def _call(name: str) -> Any:
    """Return one of FramePort's functions, or None if this revision lacks it."""
    module = {
        "configuration": "game_update",
        "configuration_fingerprint": "game_update",
        "apk_recipe_fingerprint": "game_update",
        "recipe_fingerprint": "patches.base",
        "adapter_settings": "patches.settings",
        "install_context": "install.installer",
        "configuration_args": "install.installer",
    }[name]
    lacks_dicts = name not in ("adapter_settings", "install_context") and not hasattr(
        frameport("core.library"), "recipe_to_dict"
    )
    return None if lacks_dicts else getattr(optional_module(module), name, None)


def _recipe(chosen: Json, **flags: bool) -> Any:
    return frameport("core.models").Recipe(_ANY_GAME, patches=chosen, **flags)


def _ask(recipe: Any, stored: Any, analysis: Json) -> tuple[Json, Json, list[str]]:
    """Return every setting, the install step's items, and the parts that this revision's step has."""
    if _call("configuration_args"):
        settings, parts = _really_sent(recipe, stored, analysis)
    else:
        settings, parts = _prepared(recipe, stored)
    items: Json = {}
    for part, held in parts.items():
        if isinstance(held, dict):
            items |= {f"{part}:{name}": value for name, value in held.items()}
        elif held:
            items[part] = held
    return as_json(dict(settings)), as_json(items), list(parts)


def _really_sent(recipe: Any, stored: Any, analysis: Json) -> tuple[Json, Json]:
    """Return the settings and the other parts of the installer's last call before the headset."""
    entry = {"package": recipe.package, "analysis": analysis, "recipe": stored}
    with _in_library(entry):
        sent = _call("configuration_args")(entry, recipe)
    parts = {part: sent.get(name) for name, part in _PARTS.items() if part != "display"}
    parts["flat_launcher"] = (sent.get("recipe") or {}).get("flat_launcher")
    return sent.get("settings") or {}, parts


@contextmanager
def _in_library(entry: Json) -> Iterator[None]:
    """Have the app's library hold one game meanwhile, since the installer reads its analysis there."""
    library = frameport("core.library")
    usual = getattr(library, "game", None)
    library.game = lambda package: entry if package == entry["package"] else None
    try:
        yield
    finally:
        library.game = usual


def _prepared(recipe: Any, stored: Any) -> tuple[Json, Json]:
    """Return the settings and the other parts, from the calls that older revisions have."""
    settings = {}
    if configuration := _call("configuration"):
        settings = configuration(stored, recipe.package)["settings"]
    elif adapter_settings := _call("adapter_settings"):
        settings = adapter_settings(recipe.patches)
    context = _call("install_context") and _call("install_context")(recipe)
    parts = {
        part: getattr(context, name) for name, part in _PARTS.items() if hasattr(context, name)
    }
    return settings, parts


@cache
def _alone(name: str = "", params: str = "{}") -> tuple[Json, Json, list[str]] | None:
    """Ask about a build of just one patch, or of none. Return None if that raises."""
    try:
        recipe = _recipe({name: json.loads(params)} if name else {})
        return _ask(recipe, as_stored(recipe), {"package": _ANY_GAME, "extra": {}})
    except ImportError:
        raise
    except Exception as raised:  # a game's own build reports it
        raise_if_accident(raised)
        return None


@cache
def _brought_by(name: str, params: str) -> set[str]:
    """Return the settings and the install step's items that one patch changes by itself."""
    plain = _alone()
    alone = _alone(name, params)
    if not (plain and alone):
        return set()
    settings = {f"adapter.{key}" for key, value in alone[0].items() if plain[0].get(key) != value}
    return settings | {item for item, value in alone[1].items() if plain[1].get(item) != value}
