"""Writes the example as a git checkout. After that, nothing treats it differently from FramePort."""

import ast
import io
import json
import re
import shutil
import zipfile
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from frameport_eval.core.git.client import Git
from frameport_eval.core.records import Value
from frameport_eval.core.settings.project import CATALOG_FOLDER, EXAMPLE_MARK, FILE, SOURCE
from frameport_eval.core.system.files import write

TIMELINE = (
    (
        "2026-09-01",
        "Convert and start a game",
        "patch_copy_libraries patch_oculus_unity patch_oculus_unreal frame.adapter frame.launcher frame.a32_bridge "
        "device.text_input_window device.lepton_env adapter.refresh_rate adapter.scale",
    ),
    ("2026-09-04", "Bridge VrApi", "frame.vrapi_bridge"),
    ("2026-09-08", "Turn off heavy multisampling", "frame.unity_no_msaa"),
    ("2026-09-11", "Support flat apps", "device.hide_navbar device.shared_folder"),
    ("2026-09-15", "Keep a second Unreal build", "patch_remove_unreal_force_quit"),
    ("2026-09-19", "Open a keyboard in Unity games", "frame.unity_text_input"),
    ("2026-09-24", "Run PC VR games", "pcvr.revive pcvr.xr_timefix pcvr.proton_env"),
    ("2026-09-29", "Mend Unreal's sound", "frame.unreal_audio"),
    (
        "2026-10-03",
        "Add passthrough and 360 layers",
        "patch_force_passthrough adapter.equirect_emul",
    ),
    ("2026-10-08", "Stop the rumble freeze", "adapter.haptic_fix"),
    ("2026-10-13", "Add files and foveation", "device.files device.foveation device.config_sync"),
    ("2026-10-17", "Decode video in hardware", "frame.hw_video_decode"),
    ("2026-10-22", "Draw each eye in its own pass", "frame.unity_multipass"),
    ("2026-11-05", "Keep the device id stable", "frame.stable_android_id"),
)

# The day of a commit that is tagged as a release -> its version.
RELEASES = {"2026-09-11": "0.1.0", "2026-10-03": "0.2.0", "2026-10-22": "0.3.0"}

ARTIFACT = "artifacts/arm64-v8a/libadapter.so"
HERE = Path(__file__).parent
Files = Mapping[str, bytes]


def snapshot_rows() -> dict[str, dict[str, Value]]:
    """Return the example's snapshot, as an older analyser made it. `analyses.json` has only what sets a game apart."""
    rows = {}
    for package, facts in json.loads((HERE / "analyses.json").read_bytes()).items():
        usual = {
            "xr": "OpenXR",
            "abis": ["arm64-v8a"],
            "has_info_category": False,
            "is_overport_output": False,
        }
        extra: dict[str, Value] = {"vr_kind": "quest", "text_fields": [], "unreal_version": None}
        extra |= dict.fromkeys(("mr_only", "multiview", "reads_device_id", "equirect"), False)
        analysis = {"package": package, "unity_msaa_levels": 0, **usual, **facts}
        analysis["extra"] = extra | facts.get("extra", {})
        rows[package] = {
            "analysis": analysis,
            "analysis_version": 1,
            "converted": analysis["is_overport_output"],
        }
    return rows


def write_checkout(root: Path, more: Files | None = None) -> None:
    """Write the example's source and `more` files, with their history if git is installed."""
    rules = {
        f"src/{file.relative_to(HERE).as_posix()}": file
        for file in (HERE / "frameport").rglob("*.py")
    }
    files = {path: file.read_bytes() for path, file in sorted(rules.items())}
    files[ARTIFACT] = b"A made-up binary.\n"
    files |= {
        EXAMPLE_MARK: b"This file makes frameport-eval call the checkout an example.\n",
        **(more or {}),
    }
    for path, content in files.items():
        write(root / path, content)
    if shutil.which("git"):
        git = Git(root)
        git.run("init", "--quiet", "--template=", "--initial-branch=main")
        git.run(
            "-c",
            "fastimport.unpackLimit=1",
            "fast-import",
            "--quiet",
            stdin=b"".join(_history(files)),
        )
        git.run("read-tree", "HEAD")


def write_copy(root: Path, snapshot: bytes, catalog: Path) -> None:
    """Write a checkout to work in, with its own catalog, snapshot and settings, and tiny APKs to try `dumps` on."""
    more = {
        f"{CATALOG_FOLDER}/{file.name}": file.read_bytes()
        for file in sorted(catalog.glob("*.yaml"))
    }
    more |= {
        "analyses.json": snapshot,
        FILE: b"# Settings for a copy of the example. Its games and rules are made up.\nsnapshot = 'analyses.json'\n",
        ".gitignore": b".eval-results/\n__pycache__/\ndumps/\npatch-intro-dates.json\n",
    }
    write_checkout(root, more)
    for package, row in snapshot_rows().items():
        if not package.startswith("rift."):
            apk = io.BytesIO()
            with zipfile.ZipFile(apk, "w") as archive:
                for name in (
                    f"lib/{abi}/{lib}"
                    for abi in row["analysis"]["abis"]
                    for lib in row["analysis"]["libs"]
                ):
                    archive.writestr(zipfile.ZipInfo(name), b"")
            write(root / "dumps" / row["analysis"]["label"] / f"{package}.apk", apk.getvalue())


def _history(files: Files) -> Iterator[bytes]:
    """Yield a `git fast-import` stream. Each commit holds today's source without the patches that came later."""
    committed: dict[str, bytes] = {}
    for index, (day, subject, _) in enumerate(TIMELINE):
        later = {patch for _, _, patches in TIMELINE[index + 1 :] for patch in patches.split()}
        when = int(datetime.fromisoformat(f"{day}T12:00Z").timestamp())
        yield f"commit refs/heads/main\ncommitter Example <example@example.invalid> {when} +0000\n".encode()
        yield f"data {len(subject)}\n{subject}\n".encode()
        version = max(
            (version for since, version in RELEASES.items() if since <= day), default="0.0.0"
        )
        for path, content in files.items():
            then = (
                _without_patches(content, later)
                if path.startswith(f"{SOURCE}/patches/")
                else content
            )
            then = re.sub(
                rb'(?<=^__version__ = ")[^"]+', version.encode(), then, flags=re.MULTILINE
            )
            if committed.get(path) != then:
                committed[path] = then
                yield f"M 644 inline {path}\ndata {len(then)}\n".encode() + then + b"\n"
        if day in RELEASES:
            yield f"reset refs/tags/v{version}\nfrom refs/heads/main\n\n".encode()


def _without_patches(source: bytes, patches: Collection[str]) -> bytes:
    """Return the source less the classes that define these patches, each with the two blank lines before it."""
    names = {patch.removeprefix("adapter.") for patch in patches}
    lines = source.splitlines(keepends=True)
    for node in reversed(ast.parse(source).body):
        first = node.body[0] if isinstance(node, ast.ClassDef) else None
        if isinstance(first, ast.Assign) and ast.literal_eval(first.value) in names:
            del lines[node.lineno - 3 : node.end_lineno]
    return b"".join(lines)
