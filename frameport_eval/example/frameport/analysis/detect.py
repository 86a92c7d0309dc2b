"""A small, real analyser: what an APK's file names tell. Its package is taken to be the APK's own name."""

import zipfile
from pathlib import Path, PurePosixPath

from ..core.models import Analysis

ANALYSIS_VERSION = 2
_ENGINES = {"libunity.so": "Unity", "libUE4.so": "Unreal", "libUnreal.so": "Unreal"}


def analyze(apk: Path, data_bytes: int = 0) -> Analysis:
    with zipfile.ZipFile(apk) as archive:
        paths = [PurePosixPath(name) for name in archive.namelist()]
    native = [path for path in paths if len(path.parts) == 3 and path.parts[0] == "lib" and path.suffix == ".so"]
    libs = sorted({path.name for path in native})
    has_openxr = "libopenxr_loader.so" in libs or "libOVRPlugin.so" in libs
    xr = "VrApi" if "libvrapi.so" in libs else "OpenXR" if has_openxr else "?"
    return Analysis(
        package=apk.stem,
        label=apk.parent.name,
        engine=next((engine for lib, engine in _ENGINES.items() if lib in libs), "Other"),
        xr=xr,
        abis=sorted({path.parts[1] for path in native}),
        libs=libs,
        is_overport_output="liboverport.so" in libs,
        extra={
            "data_bytes": data_bytes,
            "media_codec": "libvideo.so" in libs,
            "vr_kind": "none" if xr == "?" else "quest",
        },
    )
