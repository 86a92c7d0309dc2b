"""What is gathered about one game."""

import pytest
from made_up import GAME, build, recipe, suggestion
from made_up_results import reading, story_of_game

from frameport_eval.builds.model import Builds
from frameport_eval.explain.tasks import recipe_details


def test_a_decision_has_its_outcome_its_date_and_the_engines_reason():
    story = story_of_game(
        recipe(),
        suggestion("frame.a"),
        dates={"frame.a": "2026-10-22"},
        picks={"frame.a": "It draws both eyes."},
        readings={"frame.a": reading(fires=True)},
    )
    [decision] = story["decisions"]
    assert decision["outcome"] == "newer"
    assert decision["introduced"] == "2026-10-22"
    assert decision["reason"] == "It draws both eyes."


@pytest.mark.parametrize(
    ("read", "why"),
    [
        (reading(), "The rule does not fire."),
        (reading(lacking=["extra.x"]), "The rule does not fire. The analysis lacks extra.x."),
        (reading(idle=True), "No rule looks for it."),
        (reading(fires=True, applies=False), "The rule fires, but applies() says no."),
    ],
)
def test_a_missed_decision_says_what_its_rule_did(read, why):
    story = story_of_game(recipe(frame=["frame.a"]), suggestion(), readings={"frame.a": read})
    [decision] = story["decisions"]
    assert decision["outcome"] == "missed"
    assert decision["reason"] == why


def test_only_the_misspelt_facts_that_this_game_lacks_are_kept():
    story = story_of_game(
        recipe(frame=["frame.a"]),
        suggestion(),
        readings={"frame.a": reading(lacking=["extra.feilds", "extra.new"])},
        typos={"extra.feilds": "extra.fields", "extra.othr": "extra.other"},
    )
    assert story["lacking"] == ["extra.feilds", "extra.new"]
    assert story["misspelt"] == {"extra.feilds": "extra.fields"}


def test_a_build_on_a_sketch_is_not_given_as_the_games_build():
    built = build({"adapter.scale": {"value": 50}})
    story = story_of_game(recipe(), None, builds=Builds(games={GAME: built}))
    assert story["build"] is None
    assert story["sketch"]["build"] == built


def test_a_recipes_details_are_its_prose_and_what_it_sets():
    text = (
        "package: a.b\ntitle: A\ntested_version: 1.10\nnotes: ' Smooth. '\ndetails: Long.\n"
        "foveation: fixed\nframe: []\nadapter: {scale: 0.8}\n"
    )
    assert recipe_details(text.encode()) == {
        "notes": "Smooth.",
        "details": "Long.",
        "tested_version": "1.10",
        "values": {"foveation": "fixed", "adapter": {"scale": 0.8}},
    }
