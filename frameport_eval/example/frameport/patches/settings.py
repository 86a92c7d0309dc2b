"""The adapter's settings. A catalog game inherits whichever of these the rules pick."""

from typing import Any

from ..core.models import Analysis
from .base import Param, Patch, Suggestion


class Setting(Patch):
    key = ""
    default = 0
    params = (Param("value", "int", 0, 1),)
    control: tuple[Any, ...] = ("switch",)

    def __init_subclass__(cls) -> None:
        cls.id = f"adapter.{cls.key}"
        super().__init_subclass__()


class HapticFix(Setting):
    key = "haptic_fix"

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("A long rumble can freeze the game.", {"value": 1}) if "libOVRPlugin.so" in a.libs else None


class Equirect(Setting):
    key = "equirect_emul"

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("The game draws 360-degree layers.", {"value": 1}) if a.extra.get("equirect") else None


class RefreshRate(Setting):
    key = "refresh_rate"
    params = (Param("value", "float", 0, 144),)
    control = ("choice", [(rate, f"{rate} Hz") for rate in (72, 80, 90, 120)])


class Scale(Setting):
    key = "scale"
    params = (Param("value", "float", 0.1, 2),)
    control = ("slider", 0.5, 2.0, 0.1)


BASE_SETTINGS = {"refresh_rate": 72.0, "scale": 1.0}
UI = {setting.key: {"control": setting.control} for setting in Setting.__subclasses__()}


def adapter_settings(patches: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """What a game with these patches receives: the defaults, overlaid with its own values."""
    received: dict[str, Any] = dict(BASE_SETTINGS)
    for setting in Setting.__subclasses__():
        if "value" in patches.get(setting.id, {}):
            cast: Any = {"int": int, "float": float, "str": str}[setting.params[0].kind]
            received[setting.key] = cast(patches[setting.id]["value"])
    return received
