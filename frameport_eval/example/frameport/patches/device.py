"""Changes on the headset, around the game."""

from typing import Any

from ..core.models import Analysis
from .base import Param, Patch, Suggestion


class TextInputWindow(Patch):
    id = "device.text_input_window"
    needs_vr = False

    def install(self, context: Any, params: dict[str, Any]) -> None:
        context.flatscreen = True


class HideNavbar(Patch):
    id = "device.hide_navbar"
    needs_vr = False

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("The navigation bar would cover a flat app.") if a.vr_kind == "none" else None


class Files(Patch):
    id = "device.files"

    def detect(self, a: Analysis) -> Suggestion | None:
        if "libkiln.so" in a.libs:
            files = {"kiln.cfg": "bloom = 0\n"}
            return Suggestion("The Kiln engine starts with its bloom too bright.", {"files": files})
        return None

    def install(self, context: Any, params: dict[str, Any]) -> None:
        context.files.update(params.get("files", {}))


class Foveation(Patch):
    id = "device.foveation"
    params = (Param("mode", "str"), Param("radius", "float", 0, 1))
    CHOICES = (("off", "Off"), ("fixed", "Fixed"), ("eye", "Follows the eyes"))

    def install(self, context: Any, params: dict[str, Any]) -> None:
        if params.get("mode") not in dict(self.CHOICES) or (params["mode"] == "off" and "radius" in params):
            raise ValueError("the headset has no such foveation")
        context.env["FOVEATION"] = params["mode"]


class Environment(Patch):
    id = "device.lepton_env"

    def install(self, context: Any, params: dict[str, Any]) -> None:
        context.env.update(params.get("env", {}))


class ConfigSync(Patch):
    id = "device.config_sync"


class SharedFolder(Patch):
    id = "device.shared_folder"
