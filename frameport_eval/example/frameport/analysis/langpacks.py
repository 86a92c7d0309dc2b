"""What a game's data folder tells."""

from pathlib import Path


def find_tags(folder: Path | None) -> list[str]:
    """The languages that the game has a pack for, as in `lang_de.pak`."""
    return sorted(file.stem.removeprefix("lang_") for file in folder.rglob("lang_*.pak")) if folder else []


def find_content_files(folder: Path | None) -> list[str]:
    return sorted(file.name for file in folder.rglob("*.bundle")) if folder else []
