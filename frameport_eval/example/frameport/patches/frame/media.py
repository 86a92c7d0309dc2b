"""Sound and video."""

from ...core.models import Analysis
from ..base import Patch, Suggestion


class UnrealAudio(Patch):
    id = "frame.unreal_audio"

    def detect(self, a: Analysis) -> Suggestion | None:
        # A weak rule, left for you to fix. Compare the versions of the games that it misses.
        if a.engine == "Unreal" and a.extra.get("unreal_version") == "4.25":
            return Suggestion("This version of Unreal opens a sound device that is not there.")
        return None


class VideoDecode(Patch):
    id = "frame.hw_video_decode"
    experimental = True

    def detect(self, a: Analysis) -> Suggestion | None:
        # A sound rule that looks weak: the stored analyses are older than the fact that it reads.
        return Suggestion("The game plays video through MediaCodec.") if a.extra.get("media_codec") else None
