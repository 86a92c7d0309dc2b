"""Unity games."""

from ...core.models import Analysis
from ..base import Patch, Suggestion


class UnityPatch(Patch):
    """Each of these switches one method of the game's own code off."""

    method = b""

    def apply(self, apk: dict[str, bytes]) -> None:
        library = "lib/arm64-v8a/libil2cpp.so"
        apk[library] = apk[library].replace(self.method, bytes(len(self.method)))

    def applies(self, a: Analysis) -> bool:
        return a.engine == "Unity"


class TextInput(UnityPatch):
    id = "frame.unity_text_input"
    requires = ("device.text_input_window",)
    method = b"HideKeyboard"

    def detect(self, a: Analysis) -> Suggestion | None:
        # A weak rule, left for you to fix. An analysis lists the game's text fields in extra["text_fields"].
        if a.engine == "Unity":
            return Suggestion("The game may ask for typed text.")
        return None


class NoMsaa(UnityPatch):
    id = "frame.unity_no_msaa"
    method = b"RaiseSamples"

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("Multisampling at 4x or more flickers.") if a.unity_msaa_levels >= 4 else None


class Multipass(UnityPatch):
    id = "frame.unity_multipass"
    conflicts = ("frame.unity_no_msaa",)
    method = b"DrawBothEyes"

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("Drawing both eyes at once leaves one dark.") if a.extra.get("multiview") else None


class StableId(UnityPatch):
    id = "frame.stable_android_id"
    method = b"NewDeviceId"

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("Saves are tied to an id that keeps changing.") if a.extra.get("reads_device_id") else None
