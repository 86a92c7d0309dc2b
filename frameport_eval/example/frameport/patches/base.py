"""What a patch is. Subclassing `Patch` registers one."""

import hashlib
import json
import pkgutil
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, ClassVar, NamedTuple

from ..core.models import Analysis
from . import frame

_REGISTRY: dict[str, "Patch"] = {}


@dataclass
class Suggestion:
    reason: str
    params: dict[str, Any] = field(default_factory=dict)
    recommended: bool = True


class Param(NamedTuple):
    key: str
    kind: str
    minimum: float | None = None
    maximum: float | None = None


class Patch:
    id = ""
    default_on = False
    experimental = False
    needs_vr = True
    strict = False  # a recipe cannot force it on a game that it does not apply to
    revision = 1  # raise it when the patch itself changes, and players are offered a rebuild
    package_revisions: ClassVar[dict[str, int]] = {}  # each replaces `revision` for one game
    survives_bridge = False
    alternate = False  # it goes into the alternate build
    requires: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    params: tuple[Param, ...] = ()

    def __init_subclass__(cls) -> None:
        if cls.id:
            _REGISTRY[cls.id] = cls()

    @property
    def category(self) -> str:
        return self.id.partition(".")[0] if "." in self.id else "overport"

    def revision_for(self, package: str = "") -> int:
        return self.package_revisions.get(package, self.revision)

    def applies(self, a: Analysis) -> bool:
        return True

    def detect(self, a: Analysis) -> Suggestion | None:
        """The rule. A patch without one is only ever chosen by playing the game."""
        return None

    def apply(self, apk: dict[str, bytes]) -> None:
        """Edit the APK, given as its files by name. Only frame patches do."""

    def install(self, context: Any, params: dict[str, Any]) -> None:
        """Act on the headset. Only some device patches do."""


@cache
def all_patches() -> list[Patch]:
    in_frame = [f"frame.{module.name}" for module in pkgutil.iter_modules(frame.__path__)]
    for name in ("overport", *in_frame, "settings", "device", "pcvr"):
        import_module(f".{name}", __package__)
    return list(_REGISTRY.values())


def get(patch_id: str) -> Patch:
    all_patches()
    return _REGISTRY[patch_id]


def for_game(patch: Patch, a: Analysis) -> bool:
    return (patch.category == "pcvr") == a.package.startswith("rift.")


def works_on_a32(patch: Patch) -> bool:
    return patch.survives_bridge or patch.category == "device"


def recipe_fingerprint(recipe: dict[str, Any], package: str) -> str:
    """When it changes, whoever has installed the game is offered a rebuild."""
    built = {key: held for key, held in recipe.items() if key not in ("reasons", "status")}
    built["revisions"] = {name: get(name).revision_for(package) for name in recipe["patches"]}
    return hashlib.sha256(json.dumps(built, sort_keys=True, default=str).encode()).hexdigest()[:16]
