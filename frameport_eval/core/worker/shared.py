"""What the worker and its client must agree on."""

import errno
import hashlib
import os
from typing import Any

ABSENT = "absent"
CHECKOUT_PLACEHOLDER = "<checkout>"  # stands for the checkout's path in an answer
# A patch's attributes that are only shown to players.
PROSE_ATTRIBUTES = ("title", "description", "summary", "not_applicable_reason")

_DIGEST_LENGTH = 32
_INSTALL_RECORDS = (".dist-info", ".egg-info", ".egg-link", ".pth")
_ACCIDENT_ERRNOS = (
    errno.EMFILE,
    errno.ENFILE,
    errno.ENOMEM,
    errno.ENOSPC,
    errno.EAGAIN,
    errno.EIO,
    errno.EINTR,
)


def digest(data: bytes) -> str:
    """Return a short SHA-256 hash of some bytes."""
    return hashlib.sha256(data).hexdigest()[:_DIGEST_LENGTH]


def file_digest(path: str | os.PathLike[str]) -> str | None:
    """Return the digest of a file's content, or None if it is absent or unreadable."""
    if not os.path.isfile(path):
        return None
    hasher = hashlib.sha256()
    try:
        with open(path, "rb", buffering=0) as file:
            while chunk := file.read(2**16):  # hashlib.file_digest is slower on small files
                hasher.update(chunk)
    except OSError:
        return None
    return hasher.hexdigest()[:_DIGEST_LENGTH]


def sendable_text(data: bytes) -> str:
    """Spell a file's bytes as Latin-1, which JSON can hold."""
    return data.decode("latin-1")


def sent_bytes(text: str) -> bytes:
    """Undo `sendable_text`."""
    return text.encode("latin-1")


def is_litter(name: str) -> bool:
    """Whether this is something that editors, git or Python leave beside other files."""
    return name == "__pycache__" or name.startswith((".", "#")) or name.endswith("~")


def path_digest(path: str) -> str:
    """Return a digest of whatever is at a path, or `ABSENT`.

    For a file it covers the content. For a path that ends in a separator, it covers the names in
    that folder.
    """
    if path.endswith(os.sep):
        try:
            return _folder_digest(path)
        except (OSError, ValueError):
            return ABSENT
    if content := file_digest(path):
        return content
    return "folder" if os.path.isdir(path) else ABSENT


def _folder_digest(folder: str) -> str:
    """Return a digest of the names in a folder, and of when each package there was installed."""
    lines = []
    for name in sorted(os.listdir(folder)):
        is_temporary = is_litter(name) or name.endswith(".lock")
        if name.endswith(_INSTALL_RECORDS):  # even a reinstall writes these anew
            lines.append(f"{name} {os.stat(folder + name).st_mtime_ns}")
        elif name.endswith(".yaml") or not is_temporary:  # FramePort loads hidden recipes too
            lines.append(name)
    return digest(os.fsencode("\0".join(lines)))


def package_of(item: Any) -> str:
    """Return the game that a question is about, or "" if it is about none."""
    if not isinstance(item, dict):
        return ""
    for key in ("analysis", "sketch"):
        if item.get(key):
            return str(item[key].get("package", ""))
    return str(item.get("package", ""))


def is_accident(raised: BaseException) -> bool:
    """Whether an exception, or its cause, is the machine's doing, such as a lack of memory."""
    for exception in (raised, raised.__cause__, raised.__context__):
        if isinstance(exception, MemoryError):
            return True
        if isinstance(exception, OSError) and exception.errno in _ACCIDENT_ERRNOS:
            return True
    return False
