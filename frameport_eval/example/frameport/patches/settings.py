"""The adapter's settings. A catalog game inherits whichever of these the rules pick."""

from ..core.models import Analysis
from .base import Param, Patch, Suggestion


class Setting(Patch):
    key = ""
    params = (Param("value", "int", 0, 1),)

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


class Scale(Setting):
    key = "scale"
    params = (Param("value", "float", 0.1, 2),)
