"""What players get: the checkout's own loader and merge, with the catalog on."""

import json
import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from .bytecode import remembered
from .checkout import (
    MEMORY,
    SOURCE,
    Json,
    analysis_of,
    failure,
    frameport,
    parameters,
    patches,
    recorder,
    text,
    warnings_for,
)

_NEEDED = ("load", "lookup", "catalog_dir")


def load(_: None) -> str:
    """Import the engine. Returns why it cannot be asked for builds, or nothing."""
    catalog = frameport("recommend.catalog")
    frameport("recommend.engine")
    patches()
    if missing := [name for name in _NEEDED if not hasattr(catalog, name)]:
        return f"frameport.recommend.catalog has no {missing[0]}()"
    return ""


def titles(_: None) -> dict[str, str]:
    return {name: text(getattr(patch, "title", "")) for name, patch in patches().items()}


def use_catalog(recipes: dict[str, str] | None) -> None:
    """Have FramePort load its own catalog, or else one of just these files: name -> bytes, spelled as Latin-1."""
    catalog = frameport("recommend.catalog")
    _remember_yaml()
    catalog.catalog_dir = _own_catalog_dir()
    if recipes is not None:
        games = Path(os.environ["FRAMEPORT_HOME"], "trial-catalog", "games")
        games.mkdir(parents=True, exist_ok=True)
        for earlier in games.iterdir():
            earlier.unlink()
        for name, data in recipes.items():
            (games / name).write_bytes(data.encode("latin-1"))
        catalog.catalog_dir = lambda: games.parent
    catalog.load(**({"refresh": True} if "refresh" in parameters(catalog.load) else {}))


def build(stored: Json) -> Json:
    """One game's build. An exception is an answer too: it is what the player would meet."""
    analysis = analysis_of(stored)
    found: Json = {"patches": {}, "alt": [], "use_alt": False, "as_is": False, "overport": True, "status": ""}
    found |= {"warnings": [], "fingerprint": "", "crash": "", "has_recipe": False}
    try:
        found["has_recipe"] = frameport("recommend.catalog").lookup(analysis.package) is not None
        recipe = frameport("recommend.engine").suggest(analysis)
        found |= {
            "patches": as_json({name: params or {} for name, params in recipe.patches.items()}),
            "alt": sorted(map(text, recipe.alt_patches)),
            "use_alt": bool(recipe.use_alt),
            "as_is": bool(getattr(recipe, "as_is", False)),
            "overport": bool(getattr(recipe, "overport", True)),
            "status": text(recipe.status),
            "warnings": warnings_for(recipe, analysis),
            "fingerprint": _fingerprint(recipe, analysis.package),
        }
    except (Exception, SystemExit) as raised:
        crash = failure(raised)
        if crash["dependency"] or isinstance(raised, MemoryError):
            raise
        found["crash"] = crash_text(crash)
    return found


def reasons(stored: Json) -> Json:
    """The engine's reason for each patch of a game's build."""
    recipe = frameport("recommend.engine").suggest(analysis_of(stored))
    return {name: text(recipe.reasons.get(name)) for name in (*recipe.patches, *recipe.alt_patches)}


def unusable_reason(data: str) -> str | None:
    """Why this version would pass over a downloaded recipe: nothing if it would not, and None if it cannot say."""
    import yaml

    if not (ask := getattr(frameport("recommend.catalog"), "unusable_reason", None)):
        return None
    patches()
    try:
        recipe = yaml.safe_load(data.encode("latin-1").decode())
        if (reason := ask(recipe)) or load(None):
            return text(reason)
        use_catalog({"trial.yaml": data})
        return "" if frameport("recommend.catalog").lookup(recipe["package"]) else "its loader skips it"
    except (ImportError, MemoryError):
        raise
    except Exception as raised:
        return f"it raises {failure(raised)['message']}"


def crash_text(crash: Json) -> str:
    """An exception with its place, and no path of this machine."""
    root = os.path.dirname(SOURCE)
    place = (
        f" at {Path(crash['file']).relative_to(root).as_posix()}:{crash['line']}"
        if crash["file"].startswith(root)
        else ""
    )
    return str(crash["message"].replace(root + os.sep, "") + place)


def _fingerprint(recipe: Any, package: str) -> str:
    ask = getattr(frameport("patches.base"), "recipe_fingerprint", None)
    to_dict = getattr(frameport("core.library"), "recipe_to_dict", None)
    if not (ask and to_dict):
        return ""
    return text(ask(to_dict(recipe), package) if len(parameters(ask)) > 1 else ask(to_dict(recipe)))


def as_json(value: Any) -> Any:
    """A recipe's values reach a build as YAML read them, so some are dates, NaN or keys that are not text."""
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if value is None or (isinstance(value, int | float) and abs(value) < 2**63):
        return value
    return (value if isinstance(value, str) else json.dumps(value, default=str)).encode("utf-8", "replace").decode()


@cache
def _own_catalog_dir() -> Any:
    return frameport("recommend.catalog").catalog_dir


@cache
def _remember_yaml() -> None:
    """FramePort parses with pure Python, at 2 ms a recipe. The same text need not be parsed again."""
    with suppress(ImportError):
        import yaml

        usual, folder = yaml.safe_load, os.path.join(MEMORY, "yaml")

        def safe_load(stream: Any) -> Any:
            if not isinstance(stream, str):
                return usual(stream)
            key = f"{sys.version} {yaml.__version__} {stream}".encode("utf-8", "surrogatepass")
            with recorder.paused():
                return pickle.loads(remembered(folder, key, lambda: pickle.dumps(usual(stream))))

        yaml.safe_load = safe_load
