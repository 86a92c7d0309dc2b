"""What a released app does with a recipe that it has downloaded. Nothing here uses the network."""

import json
import os
from pathlib import Path

from . import builds
from .checkout import Json, failure, frameport, optional_module, patches, raise_if_accident, text
from .lookups import entry_of

_UPDATES_OFF = "FRAMEPORT_NO_CATALOG_UPDATE"
_PROBE = "org.frameport_eval.probe"


def unusable_reason(data: str) -> str | None:
    """Return why this version would pass over a downloaded recipe: "" if it would not, None if it cannot say."""
    import yaml

    ask = getattr(frameport("recommend.catalog"), "unusable_reason", None)
    if not ask:
        return None
    patches()
    try:
        return text(ask(yaml.safe_load(data.encode("latin-1").decode())))
    except ImportError:
        raise
    except Exception as raised:
        raise_if_accident(raised)
        return f"it raises {failure(raised)['message']}"


def is_downloadable(name: str) -> bool:
    """Whether an app fetches a file of this name."""
    pattern = getattr(frameport("recommend.catalog"), "PACKAGE_RE", None)
    return pattern is None or bool(pattern.match(name.removesuffix(".yaml")))


def has_download_route(_: None) -> bool:
    """Whether this version can be handed a recipe as a download. A made-up recipe is tried."""
    if builds.load(None) or not hasattr(optional_module("core.cache"), "cache_dir"):
        return False
    try:
        home = Path(os.environ["FRAMEPORT_HOME"]).resolve()
        if not _cache_dir().resolve().is_relative_to(home):  # those would be the user's own downloads
            return False
        _download({f"{_PROBE}.yaml": f"package: {_PROBE}\ntitle: Probe\n"}, bundled={})
    except Exception as raised:
        raise_if_accident(raised)
        return False
    return _is_downloaded(_PROBE)


def download(files: dict[str, str]) -> Json | None:
    """Load the bundled catalog, with these files as the only downloads. If that raises, return a crashed build."""
    try:
        _download(files, bundled=None)
    except Exception as raised:
        return builds.crashed_build(raised, "loading")
    return None


def players_build(stored: Json) -> Json:
    """Return the build after `download`, and whether a download is what it was made from."""
    return {"build": builds.build(stored), "taken": _is_downloaded(stored["package"])}


def _is_downloaded(package: str) -> bool:
    return getattr(entry_of(package), "origin", "") == "remote"


def _cache_dir() -> Path:
    return Path(frameport("core.cache").cache_dir())


def _download(files: dict[str, str], bundled: dict[str, str] | None) -> None:
    folder = _cache_dir()
    for earlier in folder.glob("catalog-*"):  # the app would fall back on the last text that it could use
        earlier.unlink()
    index = {name: f"{number:040x}" for number, name in enumerate(files)}
    for name, data in files.items():
        (folder / f"catalog-gh-{index[name]}.yaml").write_bytes(data.encode("latin-1"))
    (folder / "catalog-github.json").write_text(json.dumps({"files": index}), encoding="utf-8")
    switch = os.environ.pop(_UPDATES_OFF)
    try:
        builds.use_catalog(bundled)
    finally:
        os.environ[_UPDATES_OFF] = switch
