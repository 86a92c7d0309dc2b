"""What the newest release does with edited recipes."""

from typing import Literal, TypedDict

from frameport_eval.builds.model import Build
from frameport_eval.gate.model import Releases


class Download(TypedDict):
    """What a released app does with an edited recipe."""

    outcome: Literal["taken", "refused", "older", "skipped", "not downloaded", "unknown"]
    refusal: str | None  # why it cannot use the text, or nothing; None if it cannot say
    before: Build | None  # its players' build with the earlier text
    after: Build | None  # and with the new one
    missed: Build | None  # what the new text would give, where it is older than the bundled one
    crashes_anyway: bool  # its engine raises for this game with no recipe too


class Release(TypedDict):
    """The newest release's answers."""

    tag: str
    limit: str  # why it could not be handed the recipes, if it could not
    downloads: dict[str, Download]
    oldest: dict[str, Releases]  # only for `diff`
