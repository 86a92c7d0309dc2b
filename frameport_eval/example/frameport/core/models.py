"""What is known of a game, and what is done to it."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass
class Analysis:
    package: str = ""
    label: str = ""
    engine: str = "Other"
    xr: str = "OpenXR"
    abis: list[str] = field(default_factory=list)
    libs: list[str] = field(default_factory=list)
    unity_msaa_levels: int = 0
    has_info_category: bool = False
    is_overport_output: bool = False
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def only_32bit(self) -> bool:
        return "armeabi-v7a" in self.abis and "arm64-v8a" not in self.abis

    @property
    def vr_kind(self) -> str:
        return str(self.extra.get("vr_kind") or "quest")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass
class Recipe:
    package: str
    patches: dict[str, dict[str, Any]] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    alt_patches: list[str] = field(default_factory=list)
    use_alt: bool = False
    status: str = "unknown"
    as_is: bool = False
    overport: bool = True
