"""Patches of the conversion step."""

from ..core.models import Analysis
from .base import Patch, Suggestion


class CopyLibraries(Patch):
    id = "patch_copy_libraries"
    default_on = True

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("Every converted game needs the replacement libraries.")


class OculusUnity(Patch):
    id = "patch_oculus_unity"
    default_on = True

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("A Unity game checks which headset it is on.") if a.engine == "Unity" else None


class OculusUnreal(Patch):
    id = "patch_oculus_unreal"
    default_on = True

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("An Unreal game checks which headset it is on.") if a.engine == "Unreal" else None


class ForcePassthrough(Patch):
    id = "patch_force_passthrough"

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("Without the room behind it, the game is a black void.") if a.extra.get("mr_only") else None


class RemoveForceQuit(Patch):
    id = "patch_remove_unreal_force_quit"
    alternate = True

    def detect(self, a: Analysis) -> Suggestion | None:
        if a.engine == "Unreal" and "libovrplatformloader.so" in a.libs:
            return Suggestion("It may quit when the store does not answer, so a second build is kept ready.")
        return None
