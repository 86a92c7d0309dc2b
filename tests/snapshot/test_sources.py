"""Which inputs `snapshot` reads."""

from types import SimpleNamespace

import pytest

from frameport_eval.snapshot.sources import file_to_copy, reads_dumps


@pytest.mark.parametrize(
    ("typed", "in_file", "copied", "analyses_dumps"),
    [
        ({"dumps": ["folder"]}, {}, None, True),
        ({"dumps": ["other.json"], "portable": True}, {}, "other.json", False),
        ({"snapshot": "other.json"}, {"dumps": ["folder"]}, "other.json", False),
        ({"portable": True}, {"snapshot": "other.json"}, "out.json", False),
        ({"add": ["folder"]}, {"dumps": ["folder"]}, "out.json", False),
        ({}, {"dumps": ["folder"]}, None, True),
        ({}, {"snapshot": "other.json"}, None, False),
    ],
)
def test_typed_inputs_come_first_then_out_then_the_settings_file(
    tmp_path, typed, in_file, copied, analyses_dumps
):
    (tmp_path / "folder").mkdir()
    (tmp_path / "out.json").touch()
    (tmp_path / "other.json").touch()
    values = in_file | typed
    settings = SimpleNamespace(
        given=typed,
        out=tmp_path / "out.json",
        snapshot=tmp_path / values["snapshot"] if "snapshot" in values else None,
        dumps=[tmp_path / name for name in values.get("dumps", [])],
        add=[tmp_path / name for name in values.get("add", [])],
        portable=values.get("portable", False),
        built_in=False,
    )
    assert file_to_copy(settings) == (tmp_path / copied if copied else None)
    assert reads_dumps(settings) == analyses_dumps
