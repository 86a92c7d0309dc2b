"""Writes the example as a git checkout, which is then treated just as FramePort's is."""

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
from frameport_eval.core.records import Analysis, Value
from frameport_eval.core.settings.project import CATALOG_FOLDER, EXAMPLE_MARK, FILE, SOURCE
from frameport_eval.core.system.files import write

# The example's commits: the day, the subject, and the patches that each one adds.
TIMELINE = (
    (
        "2026-09-01",
        "Convert and start a game",
        "patch_copy_libraries patch_oculus_unity patch_oculus_unreal frame.adapter frame.launcher "
        "frame.a32_bridge device.text_input_window device.lepton_env adapter.refresh_rate "
        "adapter.scale",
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
Files = Mapping[str, bytes]  # by their paths in the checkout

_SETTINGS_FILE = (
    b"# Settings for a copy of the example. Its games and rules are made up.\n"
    b"snapshot = 'analyses.json'\n"
)
_VERSION = re.compile(rb'(?<=^__version__ = ")[^"]+', re.MULTILINE)


def snapshot_rows() -> dict[str, dict[str, Value]]:
    """Return the example's snapshot by package, marked as made by version 1 of the analyser."""
    rows = {}
    for package, facts in json.loads((HERE / "analyses.json").read_bytes()).items():
        analysis = _analysis(package, facts)
        rows[package] = {
            "analysis": analysis,
            "analysis_version": 1,
            "converted": analysis["is_overport_output"],
        }
    return rows


def _analysis(package: str, facts: Analysis) -> Analysis:
    """Return a game's whole analysis. `analyses.json` has only the facts that set it apart."""
    usual = {
        "package": package,
        "unity_msaa_levels": 0,
        "xr": "OpenXR",
        "abis": ["arm64-v8a"],
        "has_info_category": False,
        "is_overport_output": False,
    }
    usual_extra: dict[str, Value] = {
        "vr_kind": "quest",
        "text_fields": [],
        "unreal_version": None,
        "mr_only": False,
        "multiview": False,
        "reads_device_id": False,
        "equirect": False,
    }
    return {**usual, **facts, "extra": usual_extra | facts.get("extra", {})}


def write_checkout(root: Path, extra_files: Files | None = None) -> None:
    """Write the example's source and `extra_files`, with their history if git is installed."""
    files = _source_files()
    files[ARTIFACT] = b"A made-up binary.\n"
    files[EXAMPLE_MARK] = b"This file makes frameport-eval call the checkout an example.\n"
    if extra_files:
        files.update(extra_files)
    for path, content in files.items():
        write(root / path, content)
    if shutil.which("git"):
        git = Git(root)
        git.run("init", "--quiet", "--template=", "--initial-branch=main")
        stream = b"".join(_fast_import_stream(files))
        git.run("-c", "fastimport.unpackLimit=1", "fast-import", "--quiet", stdin=stream)
        git.run("read-tree", "HEAD")


def _source_files() -> dict[str, bytes]:
    """Return the example's Python files, sorted by their paths in the checkout."""
    files = {}
    for file in (HERE / "frameport").rglob("*.py"):
        files[f"src/{file.relative_to(HERE).as_posix()}"] = file.read_bytes()
    return dict(sorted(files.items()))


def write_copy(root: Path, snapshot: bytes, catalog: Path) -> None:
    """Write a checkout to work in, with its own catalog, snapshot, settings and tiny APKs."""
    extra_files = {}
    for file in sorted(catalog.glob("*.yaml")):
        extra_files[f"{CATALOG_FOLDER}/{file.name}"] = file.read_bytes()
    extra_files["analyses.json"] = snapshot
    extra_files[FILE] = _SETTINGS_FILE
    extra_files[".gitignore"] = b".eval-results/\n__pycache__/\ndumps/\npatch-intro-dates.json\n"
    write_checkout(root, extra_files)
    for package, row in snapshot_rows().items():
        if not package.startswith("rift."):  # a PC game has no APK
            analysis = row["analysis"]
            write(root / "dumps" / analysis["label"] / f"{package}.apk", _apk(analysis))


def _apk(analysis: Analysis) -> bytes:
    """Return a zip that holds an empty file for each of a game's libraries."""
    apk = io.BytesIO()
    with zipfile.ZipFile(apk, "w") as archive:
        for abi in analysis["abis"]:
            for library in analysis["libs"]:
                archive.writestr(zipfile.ZipInfo(f"lib/{abi}/{library}"), b"")
    return apk.getvalue()


def _fast_import_stream(files: Files) -> Iterator[bytes]:
    """Yield a `git fast-import` stream with the commits of `TIMELINE` and the releases' tags."""
    committed: dict[str, bytes] = {}
    for day, subject, _ in TIMELINE:
        timestamp = int(datetime.fromisoformat(f"{day}T12:00Z").timestamp())
        yield b"commit refs/heads/main\n"
        yield f"committer Example <example@example.invalid> {timestamp} +0000\n".encode()
        yield f"data {len(subject)}\n{subject}\n".encode()
        for path, content in _files_on(day, files).items():
            if committed.get(path) != content:
                committed[path] = content
                yield f"M 644 inline {path}\ndata {len(content)}\n".encode() + content + b"\n"
        if day in RELEASES:
            yield f"reset refs/tags/v{RELEASES[day]}\nfrom refs/heads/main\n\n".encode()


def _files_on(day: str, files: Files) -> Files:
    """Return the files as they were on a day: with its version, and without later patches."""
    later_patches = []
    for commit_day, _, patches in TIMELINE:
        if commit_day > day:
            later_patches += patches.split()
    released = [version for release_day, version in RELEASES.items() if release_day <= day]
    version = max(released, default="0.0.0")
    found = {}
    for path, content in files.items():
        if path.startswith(f"{SOURCE}/patches/"):
            content = _without_patches(content, later_patches)
        found[path] = _VERSION.sub(version.encode(), content)
    return found


def _without_patches(source: bytes, patches: Collection[str]) -> bytes:
    """Return the source without the classes that define these patches.

    Such a class begins by assigning its patch's id, less any `adapter.` prefix. The two blank
    lines before it go too.
    """
    names = {patch.removeprefix("adapter.") for patch in patches}
    lines = source.splitlines(keepends=True)
    for node in reversed(ast.parse(source).body):
        if not isinstance(node, ast.ClassDef):
            continue
        first = node.body[0]
        if isinstance(first, ast.Assign) and ast.literal_eval(first.value) in names:
            del lines[node.lineno - 3 : node.end_lineno]
    return b"".join(lines)
