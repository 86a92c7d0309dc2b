"""What `snapshot` makes of the file that it is to write."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from made_up_results import problem_of

from frameport_eval.snapshot.existing import parse_existing

OUT = Path("out.json")
ROWS = {"a.b": {"analysis": {"package": "a.b", "engine": "Other", "libs": [], "abis": []}}}
SOUND = json.dumps(ROWS)


def apk():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("lib/arm64-v8a/libunity.so", b"")
    return data.getvalue()


@pytest.mark.parametrize(("text", "rows"), [(SOUND, ROWS), ("", {}), ("{}\n", {})])
def test_a_snapshot_may_be_empty(text, rows):
    assert parse_existing(OUT, text.encode()).rows == rows


@pytest.mark.parametrize("text", [SOUND[:-20], json.dumps({"mine": {}, **ROWS})])
def test_a_damaged_snapshot_is_refused(text):
    assert "is damaged" in problem_of(parse_existing, OUT, text.encode()).cause


@pytest.mark.parametrize(
    "data",
    [b"snapshot = 'analyses.json'\n", apk(), b"[1]", b'{"name": "mine"}'],
    ids=["settings", "apk", "list", "object"],
)
def test_any_other_file_is_refused(data):
    assert problem_of(parse_existing, OUT, data).code == "cannot-write"


def test_only_a_row_that_differs_counts_as_changed():
    rows = {"a.b": {**ROWS["a.b"], "size": float("nan")}}
    existing = parse_existing(OUT, json.dumps(rows).encode())
    assert existing.changed_by({**rows, "new": {}}) == set()
    assert existing.changed_by(ROWS) == {"a.b"}
