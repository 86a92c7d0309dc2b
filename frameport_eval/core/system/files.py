"""Reading, digesting and safely replacing files."""

import json
import math
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from frameport_eval.core.errors import EvalError, error, reading

# A worker can import only its own folder, so these two are defined there.
from frameport_eval.core.worker.shared import digest as digest
from frameport_eval.core.worker.shared import file_digest as file_digest

COARSEST_CLOCK = 3  # seconds: within that, a second save may leave a file's times as they were

_HELD_OPEN_WINERRORS = (5, 32)  # what Windows says when another program has a file open


def stamp(path: str | Path) -> str:
    """Return a file's size, times and id, which stand for content that is too large to read."""
    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    return f"stamp {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


class UnreadableError(Exception):
    """A file cannot be read. The exception's text says why."""


def read_limited(path: str | Path, megabytes: int) -> bytes:
    """Read a file, or raise `UnreadableError`.

    A pipe or a device is never opened, since it may have no end.
    """
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            raise UnreadableError("it is a folder")
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("it is not a regular file")
        if status.st_size > megabytes * 2**20:
            raise UnreadableError(f"it is larger than {megabytes} MB")
        with reading(path), open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError as failure:
        raise UnreadableError(strerror(failure)) from None


def read_optional(path: str | Path, megabytes: int) -> bytes | None:
    """Read a file, or return None if it cannot be read."""
    with suppress(UnreadableError):
        return read_limited(path, megabytes)
    return None


def line_at(data: bytes, offset: int) -> int:
    """Return the number of the line that holds this offset, from 1."""
    return data.count(b"\n", 0, offset) + 1


def as_json(value: object) -> bytes:
    """Encode JSON for a user's file. Unlike orjson, this keeps NaN and large integers."""
    return json.dumps(value, indent=1, sort_keys=True).encode() + b"\n"


def strerror(failure: OSError) -> str:
    """Return the system's words for an error, in lower case."""
    return (failure.strerror or str(failure)).lower()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failed write into an error that names the file."""
    try:
        yield
    except OSError as failure:
        hint = "check the path, its permissions and the free space"
        if getattr(failure, "winerror", None) in _HELD_OPEN_WINERRORS and os.path.isfile(path):
            hint = "close the program that has it open, or make it writable"
        raise error("cannot-write", f"cannot write this: {strerror(failure)}", hint, path) from None


def stage(path: Path, data: bytes, folder: Path | None = None) -> Path:
    """Write `data` to a temporary file, beside `path` or in `folder`, ready to take its place."""
    temporary = (folder or path.parent) / f".{path.name}.{os.getpid()}.tmp"
    with writing(path):
        if not has_working_folder():  # this would bring back a project that has just been deleted
            raise working_folder_gone()
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.write_bytes(data)
        except BaseException:
            temporary.unlink(missing_ok=True)
            raise
    return temporary


def publish(temporary: Path, path: Path) -> None:
    """Move a temporary file that `stage` has written to `path`, in one step."""
    with writing(path):
        try:
            os.replace(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)


def write(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that no reader sees half of it.

    The file keeps its mode. If it has these bytes already, it is left alone.
    """
    if os.path.exists(path) and not os.path.isfile(path):  # such as --json /dev/stdout
        with writing(path):
            path.write_bytes(data)
    elif file_digest(path) != digest(data):
        real = Path(os.path.realpath(path))
        temporary = stage(real, data)
        with suppress(OSError):
            shutil.copymode(real, temporary)
        publish(temporary, real)


def keep_copy(path: Path, data: bytes) -> Path:
    """Keep the bytes of a user's file beside it, before it is replaced. Return the copy's path."""
    copy = path.with_name(f"{path.stem}.replaced-{digest(data)[:8]}{path.suffix}")
    write(copy, data)
    with suppress(OSError):
        shutil.copymode(path, copy)  # a private file's copy is private too
    return copy


def remove_tree(folder: Path) -> None:
    """Delete a folder with all that it holds, as far as that is possible."""
    shutil.rmtree(folder, ignore_errors=True)
    # Windows does not delete read-only files, such as git's objects.
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                file = os.path.join(parent, name)
                if not os.path.islink(file):
                    os.chmod(file, stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)


def write_sealed(path: Path, key: str, data: bytes) -> None:
    """Store `data` with a checksum that also covers `key`, which stands for its inputs."""
    write(path, digest(key.encode() + data).encode() + b"\n" + data)


def read_sealed(path: Path, key: str) -> bytes | None:
    """Return what `write_sealed` stored, or None if the file is damaged or has another key."""
    with suppress(OSError):
        seal, _, data = path.read_bytes().partition(b"\n")
        if seal == digest(key.encode() + data).encode():
            return data
    return None


def keep_newest(folder: Path, limit: int) -> None:
    """Once a folder has more than `limit` files, delete the oldest until 3/4 of `limit` remain."""
    with suppress(OSError):
        names = os.listdir(folder)
        if len(names) <= limit:
            return
        oldest_first = sorted((folder / name for name in names), key=os.path.getmtime)
        kept = math.ceil(limit * 3 / 4)
        for file in oldest_first[:-kept]:
            file.unlink()


def readable(name: str | Path) -> str:
    """Return a file name or argument as valid text, whatever the locale made of its bytes."""
    return str(name).encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def working_folder() -> Path:
    """Return the working folder, or raise a clear error if it has been removed."""
    try:
        return Path.cwd().resolve()
    except OSError:
        raise working_folder_gone() from None


def has_working_folder() -> bool:
    with suppress(OSError):
        return bool(os.getcwd())
    return False


def working_folder_gone() -> EvalError:
    """Return the error for a working folder that has been removed."""
    hint = "change to one that does, and run this again"
    return error("no-folder", "the working folder no longer exists", hint)


def from_repository(file: str) -> str:
    """Return the path from the top of the repository, which is how git and GitHub name a file."""
    for folder in Path(file).parents:
        if (folder / ".git").exists():
            return Path(file).relative_to(folder).as_posix()
    return Path(shown(file)).as_posix()


def shown(path: str | Path) -> str:
    """Return a path as the user would type it: relative if it is below the working folder."""
    path = Path(path)
    with suppress(ValueError, OSError):
        path = path.relative_to(Path.cwd())
    return readable(path)
