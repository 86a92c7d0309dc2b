"""Which games are held out, and which commits are scored."""

import hashlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frameport_eval.history import bisection
from frameport_eval.score.split import assign

packages = st.text(min_size=1, max_size=6)
engine_names = st.sampled_from(["Unity", "Unreal", "Other", "Kiln"])


def digest(package):
    return hashlib.sha256(package.encode()).hexdigest()


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.dictionaries(packages, engine_names, max_size=30))
def test_each_engine_group_holds_out_its_lowest_digests_in_any_order(engines):
    games = {package: {"engine": engine} for package, engine in engines.items()}
    splits = assign(games, recipes=games)
    reordered = assign(dict(reversed(games.items())), recipes=games | {"unanalysed": {}})
    assert list(splits.items()) == list(reordered.items())
    for group in ({"Unity"}, {"Unreal"}, {"Other", "Kiln"}):
        members = [package for package in engines if engines[package] in group]
        held = (len(members) + 2) // 5
        expected = ["holdout"] * held + ["dev"] * (len(members) - held)
        assert [splits[package] for package in sorted(members, key=digest)] == expected


@pytest.mark.parametrize(
    ("commits", "points", "expected"),
    [(3, 20, [0, 1, 2]), (9, 3, [0, 4, 8]), (9, 2, [0, 8]), (9, 1, [8]), (9, 0, []), (0, 5, [])],
)
def test_a_history_is_sampled_evenly(commits, points, expected):
    assert bisection.sample(range(commits), points) == expected
