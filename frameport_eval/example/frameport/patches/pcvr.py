"""PC VR games."""

from ..core.models import Analysis
from .base import Patch, Suggestion


class Revive(Patch):
    id = "pcvr.revive"
    default_on = True

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("The game speaks only to the Oculus runtime.") if a.xr == "LibOVR" else None


class TimeFix(Patch):
    id = "pcvr.xr_timefix"

    def detect(self, a: Analysis) -> Suggestion | None:
        return Suggestion("Its frame clock drifts from the headset's.") if a.xr == "OpenXR" else None


class ProtonEnvironment(Patch):
    id = "pcvr.proton_env"
