"""A build, and the sketch that stands in for a game with no analysis."""

from typing import NotRequired, TypedDict

from frameport_eval.core.records import Analysis, Patches, Recipe, Value


class Build(TypedDict):
    """What FramePort gives a player. After a `crash`, the rest says nothing."""

    patches: Patches
    alt: list[str]
    use_alt: bool
    as_is: bool
    overport: bool
    status: str
    warnings: list[str]
    fingerprint: str  # empty if the checkout has none
    crash: str
    has_recipe: bool  # FramePort's loader found one
    # A baseline holds none of the rest.
    settings: NotRequired[dict[str, Value]]  # the adapter's, as the game receives them; absent if that is not known
    revisions: NotRequired[dict[str, int]]  # of the patches whose revision is not 1
    crashed_in: NotRequired[str]  # the patch whose rule raised


class Builds(TypedDict):
    """All the builds of one side."""

    unknown: str  # why the checkout cannot be asked
    games: dict[str, Build]  # of the analysed games
    sketches: dict[str, Build]  # of the other recipes
    titles: dict[str, str]  # patch id -> what the engine's warnings call it
    field_patches: dict[str, str]  # a recipe key -> the patch that it switches on
    has_settings: bool  # the checkout can say which adapter settings a game receives
    contradictions: dict[str, dict[str, str]]  # package -> patch -> how its rule, on the sketch, defies the recipe


def sketch(recipe: Recipe) -> Analysis:
    """Make an analysis of what a recipe declares: enough for FramePort's merge, but not for what the rules add."""
    declared = {key: held for key, held in (("engine", recipe["engine"]), ("xr", recipe["xr"])) if held}
    return {"package": recipe["package"], "extra": {"kind": "rift"} if recipe["pc"] else {}, **declared}


def unknown_builds(why: str) -> Builds:
    return Builds(
        unknown=why, games={}, sketches={}, titles={}, field_patches={}, has_settings=False, contradictions={}
    )
