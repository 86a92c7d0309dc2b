"""A build, and the sketch that stands in for a game with no analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NotRequired, TypedDict

from frameport_eval.core.records import Analysis, BuildChoices, Choices, Recipe, Value


class Delivery(TypedDict):
    """How a checkout reports what the headset is sent. All its builds share this.

    Each `_call` names the FramePort function that gives the settings, or the install step's items.
    """

    settings_call: str  # "configuration", the older "adapter_settings", or nothing
    defaults: dict[str, Value]  # the settings of a build with no patches
    install_call: str  # "configuration_args", the older "install_context", or nothing
    install_parts: list[str]  # such as file, env, config_sync and window


class Build(BuildChoices):
    """What FramePort gives a player. After a `crash`, the rest says nothing."""

    warnings: list[str]
    fingerprint: str  # empty if the checkout has none
    crash: str
    has_recipe: bool  # FramePort's loader found one
    # The newer fingerprint, which leaves out what only reconfigures a game.
    apk_fingerprint: NotRequired[str]
    # If this one changes, an installed game is configured again.
    configuration_fingerprint: NotRequired[str]
    # The adapter's settings that are not at their default. Absent for PC VR.
    settings: NotRequired[dict[str, Value]]
    # What the install step gives, by names such as env:NAME and window.
    install: NotRequired[dict[str, Value]]
    # A setting or an item of the install step -> the other patches that bring it.
    brought: NotRequired[dict[str, list[str]]]
    delivery: NotRequired[Delivery]  # a side keeps it once, and `with_delivery` adds it
    revisions: NotRequired[dict[str, int]]  # of the patches whose revision is not 1
    crashed_in: NotRequired[str]  # the patch whose method raised
    crashed_while: NotRequired[str]  # "loading" the catalog, "installing", or nothing for the merge


def _no_delivery() -> Delivery:
    return Delivery(settings_call="", defaults={}, install_call="", install_parts=[])


@dataclass
class Builds:
    """All the builds of one side."""

    unknown: str = ""  # why the checkout cannot be asked
    games: dict[str, Build] = field(default_factory=dict)  # of the analysed games
    sketches: dict[str, Build] = field(default_factory=dict)  # of the other recipes
    # A patch id -> what the engine's warnings call it.
    titles: dict[str, str] = field(default_factory=dict)
    # A recipe's key -> the patch that it switches on.
    field_patches: dict[str, str] = field(default_factory=dict)
    requires: dict[str, list[str]] = field(default_factory=dict)
    # The patches and flags that leave the APK as it is.
    reconfiguring: list[str] = field(default_factory=list)
    delivery: Delivery = field(default_factory=_no_delivery)
    # Package -> patch -> how its rule contradicts the recipe on the sketch: "does not apply" for a
    # listed patch, and "fires" for a removed one.
    contradictions: dict[str, dict[str, str]] = field(default_factory=dict)

    def by_package(self) -> dict[str, Build]:
        """Return the builds of the games and of the sketches, each with the `delivery` added."""
        return with_delivery(self.games | self.sketches, self.delivery)


class BuildDifference(TypedDict):
    """One way in which two builds of a game differ."""

    item: str  # a part of the build, "crash", or "recipe" for whether FramePort's loader finds one
    change: str  # gained, lost or changed
    detail: str


def sketch(recipe: Recipe) -> Analysis:
    """Make an analysis of what a recipe declares.

    That is enough for FramePort's merge, but not for what the rules add.
    """
    analysis: Analysis = {"package": recipe["package"], "extra": {}}
    if recipe["pc"]:
        analysis["extra"]["kind"] = "rift"
    if recipe["engine"]:
        analysis["engine"] = recipe["engine"]
    if recipe["xr"]:
        analysis["xr"] = recipe["xr"]
    return analysis


def with_delivery(builds: Mapping[str, Build], delivery: Delivery) -> dict[str, Build]:
    """Add the checkout's `delivery` to each build, which comparing two checkouts' builds needs."""
    return {package: {"delivery": delivery, **build} for package, build in builds.items()}


def all_settings(build: Build) -> dict[str, Value]:
    """Return every adapter setting that a game receives."""
    if "settings" not in build or "delivery" not in build:
        return {}
    merged = build["delivery"]["defaults"] | build["settings"]
    return {key: value for key, value in merged.items() if value is not None}


def has_patch(build: Build | Choices, patch: str) -> bool:
    """Whether a build or a suggestion has a patch, if only in its alternate APK."""
    return patch in build["patches"] or patch in build["alt"]
