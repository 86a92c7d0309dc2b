"""Which decisions and builds differ between two sides, and through what."""

import pytest
from made_up import GAME, TODAY, inputs, recipe, suggestion
from two_sides import OTHER, A, B, as_built, change, compare, game, setting, side, sketch

from frameport_eval.score.evaluation import score_games

LISTS_A = {"frame": ["frame.a"]}


def build_changes(compared, package=GAME):
    return {(one.item, one.change, one.cause) for one in compared.builds.get(package, ())}


def effects(compared):
    return [one["effect"] for one in compared.decisions[GAME]]


def test_a_new_patch_whose_rule_does_not_fire_fixes_nothing():
    earlier = side(game(recipe=LISTS_A), without=["frame.a"], dates={"frame.a": TODAY})
    later = side(game(recipe=LISTS_A), dates={"frame.a": TODAY})
    assert effects(compare(earlier, later)) == ["neutral"]


def test_a_new_patch_that_a_recipe_lists_fixes_its_game():
    earlier = side(game(), without=["frame.a"])
    later = side(game(A, recipe=LISTS_A, picks=["frame.a"]))
    assert effects(compare(earlier, later)) == ["fixed"]


def test_a_new_default_that_a_flat_app_rightly_lacks_fixes_nothing():
    before = game()._replace(suggestion=suggestion(flat=True))
    after = game()._replace(suggestion=suggestion(defaults=["frame.core"], flat=True))
    assert effects(change(before, after)) == ["neutral"]


@pytest.mark.parametrize(("keys", "removed"), [({"kind": "rift"}, ["frame.core"]), ({}, [])])
def test_kind_rift_makes_a_pc_vr_game_whatever_its_package(keys, removed):
    suggested = suggestion("frame.core", defaults=["frame.core"])
    [scored] = score_games(inputs([recipe(**keys)], {GAME: suggested}))
    assert scored["want"]["frame_removed"] == removed


def test_listing_an_inherited_pick_changes_no_build():
    x = setting("x", 1)
    assert change(game(x), game(x, recipe={"adapter": {"x": 1}})).builds == {}


def test_the_code_and_a_recipe_edit_are_told_apart_in_one_game():
    compared = change(game(setting("x", 1)), game(A, recipe=LISTS_A), replayed=[game()])
    assert build_changes(compared) == {
        ("adapter.x", "lost", "rules"),
        ("frame.a", "gained", "recipe"),
    }


def test_deleting_a_patch_hides_none_of_a_recipes_edits():
    earlier = side(game(A, recipe=LISTS_A))
    later = side(game(B, recipe={"frame": ["frame.b"]}), without=["frame.a"])
    assert build_changes(compare(earlier, later, replayed=[game()])) == {
        ("frame.a", "lost", "recipe"),
        ("frame.b", "gained", "recipe"),
    }


@pytest.mark.parametrize("replayed", [game(A), game(crash="E")], ids=["engine", "recipe"])
def test_the_end_of_a_crash_hides_nothing_that_an_edit_drops(replayed):
    compared = change(game(recipe=LISTS_A, crash="E"), game(), replayed=[replayed])
    assert build_changes(compared) == {("frame.a", "lost", "recipe")}


def test_a_sketch_loses_what_its_recipe_drops_though_no_build_had_it():
    compared = change(sketch(recipe=LISTS_A), sketch())
    assert build_changes(compared) == {("frame.a", "lost", "recipe")}


@pytest.mark.parametrize(("patches", "expected"), [(A, set()), ({}, {"frame.a"})])
def test_a_renamed_recipe_is_compared_with_the_one_that_it_replaces(patches, expected):
    compared = change(
        game(A, recipe=LISTS_A),
        sketch(patches, OTHER, recipe={"frame": list(patches)}),
        renamed={OTHER: GAME},
        before_rename={OTHER: as_built(sketch(A, OTHER))},
    )
    assert build_changes(compared, OTHER) == {(item, "lost", "recipe") for item in expected}


def test_a_rule_is_silenced_if_it_now_fires_for_no_game():
    earlier = side(game(picks=["frame.a", "frame.b"]), game(package=OTHER, picks=["frame.b"]))
    later = side(game(), game(package=OTHER, picks=["frame.b"]))
    assert compare(earlier, later).silenced_rules == ["frame.a"]
