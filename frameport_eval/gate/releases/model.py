"""What released apps do with edited recipes."""

from dataclasses import dataclass, field
from typing import Literal, TypedDict

from frameport_eval.builds.model import Build

# What a release does with an edited recipe:
#   taken           it uses the download
#   refused         it says that it cannot use the text, as when a patch is too new for it
#   older           it keeps its bundled recipe, whose date is later
#   skipped         its loader passes over the text
#   not downloaded  no app fetches a file of that name
#   unknown         it cannot be handed a download
Fate = Literal["taken", "refused", "older", "skipped", "not downloaded", "unknown"]


class Acceptance(TypedDict):
    """Which released apps would use a recipe that they downloaded."""

    oldest: str | None  # the tag of the oldest release that accepts it; None if none does
    refusal: str  # the newest release's reason, if it passes the recipe over
    shut_out: list[str]  # the releases that could use it before the edit, and no longer can
    needs: str  # why the release before `oldest` passes it over


@dataclass
class Download:
    """What a fresh install of a release does with an edited recipe."""

    fate: Fate
    refusal: str | None  # why it cannot use the text; "" if it can, and None if it cannot say
    before: Build | None = None  # its build with the earlier text
    after: Build | None = None  # and with the new one
    missed: Build | None = None  # what the new text would give, were its date not too old
    crashes_anyway: bool = False  # its engine raises for this game with no recipe too


@dataclass
class Release:
    """The newest release's answers."""

    tag: str = ""  # empty if there is no release
    limit: str = ""  # why it could not be handed the recipes, if it could not
    downloads: dict[str, Download] = field(default_factory=dict)
    patches: set[str] | None = None  # its registry, if it was asked and could say
    acceptance: dict[str, Acceptance] = field(default_factory=dict)  # only for `diff`
