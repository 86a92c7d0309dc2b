"""Every file in this folder is loaded, so a new file is a new patch."""

from pathlib import Path


def artifact(name: str) -> bytes:
    """Read one of the binaries that come with the app."""
    return (Path(__file__).parents[4] / "artifacts" / "arm64-v8a" / name).read_bytes()
