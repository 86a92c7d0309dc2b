"""What fails nothing, but a pass still names."""

import pytest
from made_up import GAME, TODAY, checked
from two_sides import A, as_built, change, compare, game, no_recipe, setting, side, sketch

NOTES = "The window freezes the hands, so leave it off. " * 3


@pytest.mark.parametrize(
    ("after", "item"), [(game(), "frame.a"), (game(A, recipe={"as_is": True}, as_is=True), "as_is")]
)
def test_what_a_first_recipe_drops_or_changes_is_named(after, item):
    result = checked(change(no_recipe(A), after))
    assert result["worse"] == []
    [finding] = result["losses"]
    assert (finding["type"], finding["item"], finding["packages"]) == ("first recipe", item, [GAME])


def test_nothing_is_named_for_a_first_recipe_on_a_sketch():
    compared = compare(side(), side(sketch()), without_recipe={GAME: as_built(no_recipe(A))})
    assert checked(compared)["losses"] == []


def test_what_the_code_changes_for_a_game_with_no_recipe_is_named():
    result = checked(change(no_recipe(), no_recipe(setting("scale", 0.1) | A)))
    assert result["worse"] == []
    [changed] = result["losses"]
    assert (changed["item"], changed["detail"]) == ("adapter.scale", "from 1 to 0.1")
    assert [gained["item"] for gained in result["gains"]] == ["frame.a"]


@pytest.mark.parametrize(("issue", "expected"), [({"issue": 77}, {GAME: ["notes"]}), ({}, {})])
@pytest.mark.parametrize("notes", [NOTES, "文字入力は不要です"], ids=["English", "Japanese"])
def test_notes_count_as_wiped_only_if_a_share_drops_their_words(issue, expected, notes):
    written = {"notes": notes, "details": "Tried twice."}
    replaced = {"notes": "Works!", "details": "Tried twice. And again."}
    after = game(recipe=replaced | {"verified": {"date": TODAY, **issue}})
    result = checked(change(game(recipe=written), after))
    assert result["wiped_notes"] == expected
    assert result["worse"] == []
