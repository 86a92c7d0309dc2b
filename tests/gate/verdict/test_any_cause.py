"""The checks that apply whatever the cause."""

import pytest
from made_up import GAME, checked, failing
from two_sides import (
    OTHER,
    A,
    as_built,
    change,
    compare,
    found,
    game,
    no_recipe,
    side,
    sketch,
    types,
)

from frameport_eval.builds.model import Builds


def test_nothing_excuses_a_crash():
    compared = change(game(A), game(crash="E"))
    assert found(compared, allow=[GAME, "frame.a"]) == [("crash", "E", None)]


def test_a_crash_fails_for_a_game_with_no_recipe_too():
    assert found(change(no_recipe(A), no_recipe(crash="E"))) == [("crash", "E", None)]


def test_an_old_crash_is_named_and_fails_nothing_though_its_line_has_moved():
    compared = change(game(crash="E at merge.py:10"), game(crash="E at merge.py:11"))
    [finding] = checked(compared)["worse"]
    assert finding["type"] == "old crash"
    assert finding["allowed"]


def test_a_crash_with_another_cause_is_new():
    assert types(change(game(crash="E"), game(crash="F"))) == ["crash"]


@pytest.mark.parametrize("before", [game(crash="E"), game(A, warnings=["w"])])
def test_the_end_of_a_crash_or_a_warning_passes(before):
    assert found(change(before, game(A))) == []


@pytest.mark.parametrize("make", [game, sketch])
def test_a_recipe_that_makes_the_install_step_raise_fails_always(make):
    edited = make(recipe={"foveation": "off"}, crash="E", crashed_while="installing")
    [finding] = failing(change(make(), edited), allow=[GAME])
    assert (finding["type"], finding["detail"]) == ("crash", "in the install step")


def test_builds_that_can_no_longer_be_compared_fail_always():
    games = (game(), sketch(package=OTHER))
    compared = compare(side(*games), side(*games, builds=Builds(unknown="it has no lookup()")))
    [finding] = failing(compared, allow=[GAME, OTHER])
    assert finding["type"] == "not comparable"
    assert finding["packages"] == [OTHER, GAME]


def test_a_new_warning_fails_unless_a_patch_that_it_names_is_allowed():
    warning = "Patch A conflicts with Patch AB."
    compared = change(game(warnings=["old"]), game(warnings=["old", warning]))
    assert found(compared, allow=["frame.b"]) == [("warning", warning, None)]
    assert found(compared, allow=["frame.a"]) == []


def test_a_warning_is_only_reworded_if_the_build_is_the_same_and_there_are_no_more():
    before = game(warnings=["old"])
    assert found(change(before, game(warnings=["new"]))) == []
    assert found(change(before, game(warnings=["old", "new"]))) == [("warning", "new", None)]
    assert ("warning", "new", None) in found(change(before, game(A, warnings=["new"])))


def test_a_new_recipe_answers_only_for_the_warnings_that_its_sketch_would_not_get():
    without_recipe = {GAME: as_built(no_recipe(warnings=["always"]))}
    later = side(sketch(warnings=["always", "new"]))
    compared = compare(side(), later, without_recipe=without_recipe)
    assert found(compared) == [("warning", "new", None)]
