"""What the worker and its client must agree on."""

import errno
import hashlib
import os
from typing import Any

ABSENT = "absent"
CHECKOUT_PLACEHOLDER = "<checkout>"  # stands for the checkout's path in an answer

_INSTALL_RECORDS = (".dist-info", ".egg-info", ".egg-link", ".pth")
_SHORTAGES = (
    errno.EMFILE,
    errno.ENFILE,
    errno.ENOMEM,
    errno.ENOSPC,
    errno.EAGAIN,
    errno.EIO,
    errno.EINTR,
)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def is_litter(name: str) -> bool:
    """Whether this is something that editors, git or Python leave beside other files."""
    return name == "__pycache__" or name.startswith((".", "#")) or name.endswith("~")


def path_digest(path: str) -> str:
    """Return a digest of a file's content or, if the path ends in a separator, of a folder's names."""
    try:
        if path.endswith(os.sep):
            return _folder_digest(path)
        if not os.path.isfile(path):
            return "folder" if os.path.isdir(path) else ABSENT
        found = hashlib.sha256()
        with open(path, "rb", buffering=0) as file:
            while chunk := file.read(2**16):  # hashlib.file_digest is slower on small files
                found.update(chunk)
        return found.hexdigest()[:32]
    except (OSError, ValueError):
        return ABSENT


def _folder_digest(folder: str) -> str:
    lines = []
    for name in sorted(os.listdir(folder)):
        if name.endswith(_INSTALL_RECORDS):  # even a reinstall writes these anew
            lines.append(f"{name} {os.stat(folder + name).st_mtime_ns}")
        elif name.endswith(".yaml") or not (is_litter(name) or name.endswith(".lock")):
            lines.append(name)
    return digest(os.fsencode("\0".join(lines)))


def package_of(item: Any) -> str:
    """Return the game that a question is about, or "" if it is about none."""
    if not isinstance(item, dict):
        return ""
    return str((item.get("analysis") or item.get("sketch") or item).get("package", ""))


def is_accident(raised: BaseException) -> bool:
    """Whether an exception, or its cause, is the machine's doing, such as a lack of memory."""
    for one in (raised, raised.__cause__, raised.__context__):
        if isinstance(one, MemoryError) or (isinstance(one, OSError) and one.errno in _SHORTAGES):
            return True
    return False
