"""Where the app keeps what it has downloaded."""

from pathlib import Path

from .paths import home


def cache_dir() -> Path:
    folder = home() / "cache"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
