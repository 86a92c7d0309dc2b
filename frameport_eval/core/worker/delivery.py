"""What the headset is sent for a build: the adapter's settings, and the install step's items.

`recipe` is FramePort's object for a build, and `stored` is the same build as a dict.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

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

# FramePort's functions, each with its module. An older revision lacks some.
_MODULE_OF_FUNCTION = {
    "configuration": "game_update",
    "configuration_fingerprint": "game_update",
    "apk_recipe_fingerprint": "game_update",
    "recipe_fingerprint": "patches.base",
    "adapter_settings": "patches.settings",
    "install_context": "install.installer",
    "configuration_args": "install.installer",
}
_FUNCTIONS_WITHOUT_STORED_BUILD = ("adapter_settings", "install_context")
# FramePort's name for each part of the install step -> ours.
_OUR_PART_NAMES = {
    "files": "file",
    "env": "env",
    "config_sync": "config_sync",
    "flatscreen": "window",
    "display": "display",
}
_MADE_UP_PACKAGE = "org.frameport_eval.any"


class _Delivery(NamedTuple):
    """All that the headset is sent for one build."""

    settings: Json  # of the adapter
    items: Json  # of the install step, by names such as "env:NAME" or "window"
    parts: list[str]  # the kinds of item that this revision can send, such as "env"


@cache
def declarations() -> Json:
    """Return which functions the checkout has, and what a build with no patches is sent."""
    plain = _delivery_of_one_patch()
    if plain is None:
        parts = list(_OUR_PART_NAMES.values()) if _function("install_context") else []
        plain = _Delivery({}, {}, parts)
    return {
        "settings_call": _first_available("configuration", "adapter_settings"),
        "defaults": plain.settings,
        "install_call": _first_available("configuration_args", "install_context"),
        "install_parts": plain.parts,
    }


def as_stored(recipe: Any) -> Any:
    """Return a build as FramePort stores it, or None if this revision cannot.

    That takes time, so the callers pass the result on.
    """
    convert = getattr(frameport("core.library"), "recipe_to_dict", None)
    return convert(recipe) if convert else None


def delivered(recipe: Any, stored: Any, analysis: Json) -> Json:
    """Return what the headset is sent for a build, and which patches bring each part of that.

    Of the settings, only those that differ from the defaults are given.
    """
    delivery = _delivery(recipe, stored, analysis)
    defaults = declarations()["defaults"]
    changed_settings = {}
    for key in defaults | delivery.settings:
        value = delivery.settings.get(key)
        if value != defaults.get(key):
            changed_settings[key] = value
    sent = set(delivery.items) | {f"adapter.{key}" for key in changed_settings}
    return {
        "settings": changed_settings,
        "install": delivery.items,
        "brought": _patches_behind(sent - recipe.patches.keys(), recipe),
        "configuration_fingerprint": _configuration_fingerprint(stored, recipe.package),
    }


def fingerprints(stored: Any, package: str) -> Json:
    """Return FramePort's two fingerprints of a build. Each is empty if the checkout has none."""
    stored = _without_paths(stored)
    return {
        "fingerprint": _fingerprint("recipe_fingerprint", stored, package),
        "apk_fingerprint": _fingerprint("apk_recipe_fingerprint", stored, package),
    }


def reconfiguring() -> list[str]:
    """List the patches that leave the APK's fingerprint as it is, with `use_alt` if it does too."""
    if not _function("apk_recipe_fingerprint"):
        return []

    def apk_fingerprint(recipe: Any) -> Any:
        return fingerprints(as_stored(recipe), _MADE_UP_PACKAGE)["apk_fingerprint"]

    recipes = {name: _recipe({name: {}}) for name in patches()}
    recipes["use_alt"] = _recipe({}, use_alt=True)
    plain = apk_fingerprint(_recipe({}))
    return [name for name, recipe in recipes.items() if apk_fingerprint(recipe) == plain]


@cache
def _function(name: str) -> Any:
    """Return one of FramePort's functions, or None if this revision lacks it.

    One that takes a stored build is also None if this revision cannot make such a build.
    """
    takes_stored_build = name not in _FUNCTIONS_WITHOUT_STORED_BUILD
    if takes_stored_build and not hasattr(frameport("core.library"), "recipe_to_dict"):
        return None
    return getattr(optional_module(_MODULE_OF_FUNCTION[name]), name, None)


def _first_available(*names: str) -> str:
    """Return the name of the first of these functions that this revision has, or ""."""
    for name in names:
        if _function(name):
            return name
    return ""


def _recipe(chosen: Json, **flags: bool) -> Any:
    """Make a build of these patches, for no game in particular."""
    return frameport("core.models").Recipe(_MADE_UP_PACKAGE, patches=chosen, **flags)


def _fingerprint(function_name: str, stored: Any, package: str) -> str:
    function = _function(function_name)
    if not function:
        return ""
    arguments = (stored, package)[: len(parameters(function))]  # older revisions take no package
    return text(function(*arguments))


def _configuration_fingerprint(stored: Any, package: str) -> str:
    """Return FramePort's own fingerprint, or else a digest of the configuration, or else ""."""
    stored = _without_paths(stored)
    if fingerprint := _function("configuration_fingerprint"):
        return text(fingerprint(stored, package))
    if configuration := _function("configuration"):
        json_text = json.dumps(configuration(stored, package), sort_keys=True, default=str)
        return digest(json_text.encode())
    return ""


def _without_paths(stored: Any) -> Any:
    """Return a stored build without the checkout's path, which a parameter may hold."""
    if not stored:
        return stored
    all_params = json.dumps(as_json([params for params in stored["patches"].values() if params]))
    if without_paths(all_params) == all_params:
        return stored
    cleaned = without_paths(json.dumps(as_json(stored["patches"])))
    return stored | {"patches": json.loads(cleaned)}


def _delivery(recipe: Any, stored: Any, analysis: Json) -> _Delivery:
    """Ask FramePort what it would send for a build."""
    if _function("configuration_args"):
        settings, parts = _ask_installer(recipe, stored, analysis)
    else:
        settings, parts = _ask_older_revision(recipe, stored)
    items: Json = {}
    for part, content in parts.items():
        if isinstance(content, dict):
            items |= {f"{part}:{name}": value for name, value in content.items()}
        elif content:
            items[part] = content
    return _Delivery(as_json(dict(settings)), as_json(items), list(parts))


def _ask_installer(recipe: Any, stored: Any, analysis: Json) -> tuple[Json, Json]:
    """Return the settings and the install parts that `configuration_args` would send."""
    entry = {"package": recipe.package, "analysis": analysis, "recipe": stored}
    with _in_library(entry):
        sent = _function("configuration_args")(entry, recipe)
    parts = {part: sent.get(name) for name, part in _OUR_PART_NAMES.items() if part != "display"}
    sent_recipe = sent.get("recipe") or {}
    parts["flat_launcher"] = sent_recipe.get("flat_launcher")
    return sent.get("settings") or {}, parts


@contextmanager
def _in_library(entry: Json) -> Iterator[None]:
    """Have the app's library hold one game, since the installer reads its analysis there."""
    library = frameport("core.library")
    original = getattr(library, "game", None)
    library.game = lambda package: entry if package == entry["package"] else None
    try:
        yield
    finally:
        library.game = original


def _ask_older_revision(recipe: Any, stored: Any) -> tuple[Json, Json]:
    """Return the settings and the install parts, from the functions that older revisions have."""
    settings = {}
    if configuration := _function("configuration"):
        settings = configuration(stored, recipe.package)["settings"]
    elif adapter_settings := _function("adapter_settings"):
        settings = adapter_settings(recipe.patches)
    parts = {}
    if install_context := _function("install_context"):
        context = install_context(recipe)
        for name, part in _OUR_PART_NAMES.items():
            if hasattr(context, name):
                parts[part] = getattr(context, name)
    return settings, parts


def _patches_behind(items: set[str], recipe: Any) -> dict[str, list[str]]:
    """Map each of these settings and install items to the build's patches that bring it."""
    if not items:
        return {}
    behind: dict[str, list[str]] = {}
    for name, params in recipe.patches.items():
        params_json = json.dumps(as_json(params)) if params else "{}"
        for item in sorted(items & _brought_by(name, params_json)):
            behind.setdefault(item, []).append(name)
    return behind


@cache
def _brought_by(name: str, params_json: str) -> set[str]:
    """Return the settings and the install items that one patch changes by itself."""
    plain = _delivery_of_one_patch()
    patched = _delivery_of_one_patch(name, params_json)
    if plain is None or patched is None:
        return set()
    settings = {f"adapter.{key}" for key in _changed_keys(plain.settings, patched.settings)}
    return settings | _changed_keys(plain.items, patched.items)


def _changed_keys(before: Json, after: Json) -> set[str]:
    return {key for key, value in after.items() if before.get(key) != value}


@cache
def _delivery_of_one_patch(name: str = "", params_json: str = "{}") -> _Delivery | None:
    """Return what a build of just this patch is sent, or None if FramePort raises.

    With no `name`, the build has no patches.
    """
    try:
        recipe = _recipe({name: json.loads(params_json)} if name else {})
        return _delivery(recipe, as_stored(recipe), {"package": _MADE_UP_PACKAGE, "extra": {}})
    except ImportError:
        raise
    except Exception as raised:  # a game's own build reports it
        raise_if_accident(raised)
        return None
