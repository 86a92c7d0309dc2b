"""How two builds differ, and why."""

import pytest
from made_up import build
from two_sides import DELIVERY, A, as_built, game, setting

from frameport_eval.builds.changes import build_changes

X = setting("x", 1)
WINDOW = {"install": {"window": True}, "brought": {"window": ["frame.a"]}}


def with_params(**params):
    return {"frame.a": params}


@pytest.mark.parametrize(
    ("before", "after", "direction", "detail"),
    [
        (X, {}, "lost", ""),
        ({}, X, "gained", "= 1"),
        (X, setting("x", 0.5), "changed", "from 1 to 0.5"),
        (with_params(env={"A": "1"}), with_params(env={"A": "1", "B": "2"}), "gained", "in B"),
        (with_params(env={"A": "1", "B": "2"}), with_params(env={"A": "1"}), "changed", "in B"),
        (with_params(env="A=1"), with_params(env="A=1\nB=2"), "gained", "in env"),
        (with_params(files={"a": "x"}), with_params(files={"a": "x\ny"}), "changed", "in a"),
        (with_params(files={"a.b": "x\n"}), with_params(files={"a.b": "y\n"}), "changed", "in a.b"),
    ],
)
def test_how_two_builds_differ(before, after, direction, detail):
    [change] = build_changes(build(before), build(after))
    assert (change.change, change.detail, change.cause) == (direction, detail, "rules")


@pytest.mark.parametrize(
    ("replayed", "cause"), [(1, "recipe"), (2, "rules"), (3, "rules and recipe")]
)
def test_the_old_recipe_on_todays_engine_tells_the_cause(replayed, cause):
    on_old_inputs = build(setting("x", replayed))
    [change] = build_changes(build(setting("x", 1)), build(setting("x", 2)), on_old_inputs)
    assert change.cause == cause


def test_an_engine_that_cannot_build_the_old_recipe_is_the_cause():
    crashed = build(crash="KeyError", status="")
    changes = build_changes(build(A), build(X), crashed)
    assert [change.cause for change in changes] == ["rules", "rules"]


def test_a_setting_that_is_added_at_its_default_is_no_change():
    before = as_built(game())
    after = before | {"delivery": DELIVERY | {"defaults": DELIVERY["defaults"] | {"new": 0}}}
    assert build_changes(before, after) == []


def test_what_a_patch_no_longer_installs_is_lost_and_names_that_patch():
    [change] = build_changes(as_built(game(A, **WINDOW)), as_built(game(A)))
    assert (change.item, change.change) == ("window", "lost")
    assert change.implied
    assert change.brought_by == ("frame.a",)


def test_a_lost_patch_is_not_listed_again_as_what_it_brought():
    before = as_built(game(A | setting("scale", 0.8), **WINDOW))
    changes = build_changes(before, as_built(game()))
    assert [change.item for change in changes] == ["adapter.scale", "frame.a"]


def test_only_what_both_checkouts_report_is_compared():
    older_calls = {"settings_call": "adapter_settings", "install_call": "", "install_parts": []}
    before = as_built(game(A)) | {"delivery": older_calls | {"defaults": {"scale": 1}}}
    assert build_changes(before, as_built(game(A, **WINDOW))) == []

    rescaled = as_built(game(A, settings={"scale": 0.8}))
    assert [change.item for change in build_changes(before, rescaled)] == ["adapter.scale"]
