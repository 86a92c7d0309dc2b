"""Which inputs `snapshot` reads, as its settings say."""

import os
from pathlib import Path

from frameport_eval.core.settings.options import Settings


def added_folders(settings: Settings) -> list[Path]:
    return [path for path in settings.add if os.path.isdir(path)]


def added_files(settings: Settings) -> list[Path]:
    return [path for path in settings.add if not os.path.isdir(path)]


def file_to_copy(settings: Settings) -> Path | None:
    """Return the file whose rows the new snapshot starts from, if there is one.

    An input on the command line comes first. Without one, `--add` starts from OUT, the file to
    write. So does `--portable` if OUT exists and no dumps are set, and otherwise it starts from
    the setting `snapshot`, unless the checkout is the built-in example.
    """
    if "dumps" in settings.given:
        is_one_file = len(settings.dumps) == 1 and settings.dumps[0].is_file()
        return settings.dumps[0] if is_one_file else None
    if "snapshot" in settings.given:
        return settings.snapshot
    out_exists = settings.out is not None and settings.out.is_file()
    if settings.add:
        return settings.out if out_exists else None
    if not settings.portable:
        return None
    if out_exists and not settings.dumps:
        return settings.out
    return None if settings.built_in else settings.snapshot


def reads_dumps(settings: Settings) -> bool:
    """Whether the folders of the setting `dumps` are analysed."""
    if not settings.dumps or file_to_copy(settings):
        return False
    if settings.add:  # it adds to OUT's own rows, and ignores the dumps of the settings file
        return "dumps" in settings.given
    return True
