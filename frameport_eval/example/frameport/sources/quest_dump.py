"""Finding games: each APK or bundle below a folder is one. It has the habits of FramePort's older scanners."""

import os
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..core.paths import home


class Dump(NamedTuple):
    name: str
    apk: Path
    data_dir: Path | None = None  # the folder beside the APK that is named after its package
    data_files: list[Path] | None = None

    def data_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.apk.parent.rglob("*.obb"))


def scan(root: Path, on_error: Callable[[Path, Exception], None] | None = None) -> list[Dump]:
    """An APK that is cut short is passed over in silence, and a bundle with a bad checksum raises."""
    found = []
    for file in sorted(root.rglob("*")):
        apk = file if file.suffix.lower() == ".apk" else None
        if file.suffix.lower() == ".xapk" and zipfile.is_zipfile(file):
            try:
                apk = _unpack(file)
            except LookupError as failure:
                if on_error:
                    on_error(file, failure)
        if apk and zipfile.is_zipfile(apk):
            data = apk.with_suffix("")
            found.append(Dump(file.parent.name, apk, data if data.is_dir() else None))
    return found


def _unpack(bundle: Path) -> Path:
    """Returns the APK. Unpacking another version of a package deletes this one's files."""
    with zipfile.ZipFile(bundle) as archive:
        if not (apks := [entry for entry in archive.infolist() if entry.filename.endswith(".apk")]):
            raise LookupError("the bundle holds no APK")
        versions = home() / "bundles" / Path(apks[0].filename).stem
        folder = versions / f"{apks[0].CRC:08x}"
        if not folder.exists():
            shutil.rmtree(versions, ignore_errors=True)
            archive.extractall(half := versions / f".tmp-{os.getpid()}")
            half.rename(folder)
    return folder / apks[0].filename
