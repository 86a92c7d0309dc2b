"""The screen of `explain PATCH`."""

import pytest
from made_up_results import Game, story_of_patch, text_of

from frameport_eval.explain import patch_screen

OLD = {"verified": "2026-08-01"}  # before any patch
UNREAL = {"engine": "Unreal", "extra.unreal_version": "4.27"}


def screen(story, verbose=False):
    return text_of(patch_screen.patch(story, verbose))


def mixed_story():
    return story_of_patch(
        Game("Bees", listed=True, extra=UNREAL),
        Game("Ants", listed=True, read={"lacking": ["extra.x"]}),
        Game("One", listed=True, picked=True),
        Game("Two", listed=True, picked=True),
        Game("Bakery", picked=True, keys=OLD),
        Game("Unknown", listed=True, analysed=False),
    )


def test_it_shows_the_rule_the_games_and_the_facts_that_were_read():
    text = screen(mixed_story())
    assert "Rule: rules.py:7 " in text
    assert "It fires on 3 of 5 games." in text
    assert "Missed: 2 games The rule does not fire." in text
    assert "Bees facts read: engine = Unreal, extra.unreal_version = 4.27" in text
    assert "Ants facts read: extra.x is missing" in text
    assert "It would fit 1 recipe: Bakery. 1 recipe lists it but has no analysis." in text


def test_right_games_are_only_counted_unless_verbose():
    assert "Right: 2 games Newer than the recipe" in screen(mixed_story())
    assert "Right: 1 game Why One. One facts read" in screen(mixed_story(), verbose=True)


def test_games_with_the_same_facts_share_a_row():
    story = story_of_patch(
        Game("Alone", listed=True, extra={"a": False}),
        Game("Bees", listed=True, extra={"a": True}),
        Game("Wasps", listed=True, extra={"a": True}),
    )
    assert "Bees, Wasps facts read: a = yes Alone facts read: a = no" in screen(story)


def test_the_count_of_games_names_the_split():
    assert "It fires on 1 of 1 dev game." in screen(
        story_of_patch(Game("A", picked=True), split="dev")
    )


def test_a_game_that_is_scored_apart_says_why():
    unsupported = story_of_patch(Game("A", picked=True, keys={"status": "unsupported"}))
    assert "Wrong (unsupported, so scored apart): 1 game" in screen(unsupported)
    game = Game("A", keys={"adapter": {"x": 1}})
    runtime = story_of_patch(game, patch="adapter.x", runtime_only=["adapter.x"])
    assert "Missed (runtime, so scored apart): 1 game" in screen(runtime)


def test_a_default_patch_is_called_so():
    assert "On by default: 1 game" in screen(story_of_patch(Game("A"), patch="frame.core"))


def test_an_inherited_patch_needs_no_adding():
    story = story_of_patch(Game("A", picked=True), patch="adapter.x")
    assert "It would fit 1 recipe: A. They inherit it, so none needs it added." in screen(story)


def test_the_recipes_that_it_fits_outside_the_split_are_counted():
    story = story_of_patch(Game("A"), split="dev") | {"fits_elsewhere": 3}
    assert "It would fit 3 more outside the dev split" in screen(story)


def test_a_rule_that_reads_a_fact_that_no_analysis_has_is_not_called_absent():
    text = screen(story_of_patch(Game("A", read={"lacking": ["extra.codec"]})))
    assert "It never fires" in text
    assert "It reads extra.codec, which no analysis has" in text
    assert "It has no rule" not in text


@pytest.mark.parametrize(
    ("picked", "source"), [(False, "it can only come from recipes"), (True, "the engine adds it")]
)
def test_a_patch_with_no_rule_says_where_it_comes_from(picked, source):
    text = screen(story_of_patch(Game("A", picked=picked, read={"idle": True, "fires": False})))
    assert "It has no rule: " in text
    assert f"says nothing. So {source}" in text


def test_with_no_analyses_the_recipes_are_the_evidence():
    story = story_of_patch(
        Game("Ants", listed=True, keys={"engine": "Unreal"}, analysed=False),
        Game("Bees", listed=True, keys={"engine": "Unreal"}, analysed=False),
        Game("Wasps", keys={"engine": "Unity"}, analysed=False),
    )
    text = screen(story)
    assert "There are no analyses, so no rule was run" in text
    assert "Unreal: 2 of 2: Ants, Bees Unity: 0 of 1" in text
    assert "fires" not in text
    assert "would fit" not in text


def test_only_what_beats_chance_is_shown_unless_verbose():
    usual = {"same_as": [], "first": [5, 5], "lacking": 0}
    telling = {**usual, "fact": "a is set", "second": [0, 19], "chance": 0.005}
    runner_up = {**usual, "fact": "b is set", "second": [8, 19], "chance": 0.4}
    telling |= {"beats_chance": True}
    runner_up |= {"beats_chance": False, "same_as": ["c is set"]}
    story = story_of_patch(Game("A"))
    story["contrasts"] = [
        {"between": "need", "first": 5, "second": 19, "tried": 9, "facts": [telling, runner_up]},
        {"between": "pick", "first": 5, "second": 19, "tried": 9, "facts": [telling]},
    ]
    text = screen(story)
    assert "a is set: 5 of 5 that need it, 0 of 19 that do not hardly chance" in text
    assert "a is set: 5 of 5 right, 0 of 19 wrong hardly chance" in text
    assert "b is set" not in text
    assert "may well be chance" not in text
    verbose = screen(story, verbose=True)
    assert "8 of 19 that do not true of the same games: c is set may well be chance" in verbose
