"""Unity games."""

from ...core.models import Analysis
from ..base import Patch, Suggestion


class UnityPatch(Patch):
    def applies(self, a: Analysis) -> bool:
        return a.engine == "Unity"


class TextInput(UnityPatch):
    id = "frame.unity_text_input"
    requires = ("device.text_input_window",)

    def detect(self, a: Analysis) -> Suggestion | None:
        # A weak rule, left for you to fix. An analysis lists the game's text fields in extra["text_fields"].
        if a.engine == "Unity":
            return Suggestion("The game may ask for typed text.")
        return None


class NoMsaa(UnityPatch):
    id = "frame.unity_no_msaa"

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("Multisampling at 4x or more flickers.") if a.unity_msaa_levels >= 4 else None


class Multipass(UnityPatch):
    id = "frame.unity_multipass"
    conflicts = ("frame.unity_no_msaa",)

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("Drawing both eyes at once leaves one dark.") if a.extra.get("multiview") else None


class StableId(UnityPatch):
    id = "frame.stable_android_id"

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("Saves are tied to an id that keeps changing.") if a.extra.get("reads_device_id") else None
