"""The checks of what a change to the recipes or the analyses does."""

import pytest
from made_up import GAME, TODAY, checked, failing
from two_sides import (
    OTHER,
    A,
    as_built,
    change,
    compare,
    found,
    game,
    no_recipe,
    setting,
    side,
    sketch,
    types,
)

from frameport_eval.lint.model import Doubt

X = setting("x", 1)
LISTS_A = {"frame": ["frame.a"]}


@pytest.mark.parametrize(
    "dates", [{}, {"verified": "2026-10-02"}, {"updated": "2026-10-02"}, {"updated": TODAY}]
)
def test_no_date_excuses_what_a_recipe_takes_away(dates):
    compared = change(game(A, recipe=LISTS_A), game(recipe=dates))
    assert found(compared) == [("lost", "frame.a", "recipe")]
    assert types(compared) == ["edit with no trailer"]


def test_an_addition_passes_and_is_no_loss():
    result = checked(change(game(), game(A, recipe=LISTS_A)))
    assert result["worse"] == []
    assert result["losses"] == []


def test_a_first_recipe_passes():
    assert found(change(no_recipe(X), game())) == []


@pytest.mark.parametrize("before", ["works", "issues"])
@pytest.mark.parametrize("after", ["works", "issues", "unknown", "unsupported"])
def test_a_status_may_change_by_a_share_but_not_to_unsupported(before, after):
    shared = {"status": after, "verified": {"date": TODAY, "issue": 7}}
    compared = change(game(recipe={"status": before}), game(recipe=shared))
    expected = [("changed", "status", "recipe")] if after == "unsupported" else []
    assert found(compared) == expected
    assert checked(compared)["losses"] == []


def test_dropping_a_setting_is_a_finding_only_if_its_value_changes():
    at_default = game(setting("x", 0), recipe={"adapter": {"x": 0}})
    assert found(change(at_default, game())) == []
    elsewhere = game(X, recipe={"adapter": {"x": 1}})
    assert found(change(elsewhere, game())) == [("lost", "adapter.x", "recipe")]


def test_a_recipe_with_no_analysis_may_be_added_but_not_cut_or_deleted():
    assert found(compare(side(), side(sketch()))) == []
    assert found(change(sketch(recipe=LISTS_A), sketch())) == [("lost", "frame.a", "recipe")]
    assert found(compare(side(sketch()), side())) == [("deleted", "", "recipe")]


@pytest.mark.parametrize(
    ("before", "certain"),
    [(sketch(A, recipe=LISTS_A), True), (sketch(X, recipe={"adapter": {"x": 1}}), False)],
)
def test_a_sketch_only_may_lose_what_the_rules_could_still_give_the_game(before, certain):
    [finding] = failing(change(before, sketch()))
    assert finding["certain"] == certain


def test_what_a_renamed_recipe_drops_needs_a_trailer_for_its_new_package():
    compared = change(
        game(A, recipe=LISTS_A),
        sketch(package=OTHER),
        renamed={OTHER: GAME},
        before_rename={OTHER: as_built(sketch(A, OTHER))},
    )
    assert found(compared, allow=[GAME]) == [("lost", "frame.a", "recipe")]
    assert checked(compared, allow=[GAME])["trailer"] == f"Eval-Allow: {OTHER}"


def test_a_doubt_that_an_edit_brings_in_fails_unless_its_patch_is_allowed():
    doubt = Doubt(item="adapter.scale", cause="it is tiny", hint="use 0.5 to 2", line=3)
    edited = game(setting("scale", 0.2), recipe={"adapter": {"scale": 0.2}})
    compared = change(game(), edited, doubts={GAME: [doubt]})
    assert found(compared) == [("doubt", "it is tiny", "recipe")]
    assert found(compared, allow=["adapter.scale"]) == []
