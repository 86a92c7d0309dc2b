"""Made-up bug reports, and how a reader refuses one."""

import io
import json
import struct
import zipfile

import pytest

from frameport_eval.core.errors import EvalError

ENTRY = json.dumps(
    {"package": "a.b", "analysis": {"package": "a.b", "engine": "Other", "libs": [], "abis": []}}
)
METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]


def zipped(entry, method=zipfile.ZIP_DEFLATED, declared=None):
    """A zip of one entry. With `declared`, its index gives that as the unpacked size."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr(zipfile.ZipInfo("games/a.b/entry.json"), entry, method)
    data = bytearray(file.getvalue())
    if declared is not None:
        struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, declared)
    return bytes(data)


def refusal(read, *arguments):
    """The one problem of the error that the call raises."""
    with pytest.raises(EvalError) as raised:
        read(*arguments)
    [problem] = raised.value.problems
    return problem
