"""Which rows a snapshot keeps."""

import pytest

from frameport_eval.snapshot.rows import merge, renew


def row(extra=None, **keys):
    return {"analysis": {"extra": extra or {}}, **keys}


def test_a_row_with_no_new_analysis_stays():
    merged = renew({"gone": row(), "here": row()}, {"here": row(name="new")})
    assert merged.rows == {"gone": row(), "here": row(name="new")}


@pytest.mark.parametrize(("size", "kept"), [(2, ["p"]), (1, [])])
def test_an_originals_row_is_not_lost_to_another_converted_apk(size, kept):
    merged = renew({"p": row(apk_size=1)}, {"p": row(converted=True, apk_size=size)})
    assert merged.kept == kept
    assert ("converted" in merged.rows["p"]) == (not kept)


def test_adding_the_same_rows_again_replaces_nothing():
    merged = merge({"p": row(name="same")}, [], {"p": row(name="same")})
    assert merged.replaced == []
    assert merged.added == []


@pytest.mark.parametrize(("version", "kept"), [(1, ["p"]), (2, []), (3, [])])
def test_a_row_is_not_lost_to_one_of_an_older_analyser(version, kept):
    merged = renew({"p": row(analysis_version=2)}, {"p": row(analysis_version=version)})
    assert merged.kept == kept
