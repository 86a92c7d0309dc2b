"""Finding games: every APK below a folder is one, and the .obb files near it are its data."""

from pathlib import Path
from typing import NamedTuple


class Dump(NamedTuple):
    name: str
    apk: Path

    def data_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.apk.parent.rglob("*.obb"))


def scan(root: Path) -> list[Dump]:
    return [Dump(file.parent.name, file) for file in sorted(root.rglob("*")) if file.suffix.lower() == ".apk"]
