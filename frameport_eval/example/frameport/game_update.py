"""What is sent to the headset, and whether an installed game must be built again."""

from typing import Any

from .patches.base import get, recipe_fingerprint
from .patches.settings import Setting, adapter_settings


def configuration(recipe: dict[str, Any], package: str = "") -> dict[str, Any]:
    defaults = {setting.key: setting.default for setting in Setting.__subclasses__()}
    on_headset = {name: get(name).revision_for(package) for name in recipe["patches"] if get(name).category == "device"}
    return {"settings": defaults | adapter_settings(recipe["patches"]), "patches": on_headset}


def apk_recipe_fingerprint(recipe: dict[str, Any], package: str = "") -> str:
    """Settings and changes on the headset only reconfigure a game."""
    in_apk = {name: held for name, held in recipe["patches"].items() if get(name).category not in ("adapter", "device")}
    return recipe_fingerprint(recipe | {"patches": in_apk}, package)
