"""What it takes to start a game at all."""

from ...core.models import Analysis
from ..base import Patch, Suggestion
from . import artifact

LOADER = "libadapter.so"


class Adapter(Patch):
    id = "frame.adapter"
    default_on = True

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("The adapter stands between the game and the headset.")

    def apply(self, apk: dict[str, bytes]) -> None:
        apk[f"lib/arm64-v8a/{LOADER}"] = artifact(LOADER)


class Launcher(Patch):
    id = "frame.launcher"
    default_on = True

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("The library needs an entry to start.")

    def apply(self, apk: dict[str, bytes]) -> None:
        apk["AndroidManifest.xml"] += b"<launcher/>"


class Bridge32(Patch):
    id = "frame.a32_bridge"
    experimental = True
    survives_bridge = True

    def applies(self, a: Analysis) -> bool:
        return a.only_32bit

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("The game has only 32-bit code.") if a.only_32bit else None


class VrApiBridge(Patch):
    id = "frame.vrapi_bridge"
    requires = ("frame.adapter",)

    def detect(self, a: Analysis) -> Suggestion | None:
        if "libvrapi.so" in a.libs and "libOVRPlugin.so" not in a.libs:
            return Suggestion("The game calls VrApi itself, with no plugin in between.")
        return None
