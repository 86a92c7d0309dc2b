"""The screen of `explain GAME`."""

import pytest
from made_up import COMMIT, GAME, build, recipe, suggestion
from made_up_results import reading, story_of_game, text_of

from frameport_eval.builds.model import Builds
from frameport_eval.core.graph.commands import on_screen
from frameport_eval.explain.game import player_story
from frameport_eval.explain.game_screen import full_game

SCALED = build({"adapter.scale": {"value": 0.8}}, status="issues")


def screen(story, verbose=False):
    return text_of(full_game(story, verbose))


def details(**fields):
    return {"notes": "", "details": "", "tested_version": "", "values": {}, **fields}


def built_as(built, its_suggestion, **answers):
    return story_of_game(recipe(), its_suggestion, builds=Builds(games={GAME: built}), **answers)


def test_each_decision_is_a_row_with_its_class_date_and_reason():
    picks = {
        "adapter.x": "Rumble.",
        "frame.a": "Eyes.",
        "frame.b": "Samples.",
        "adapter.scale": "Big.",
    }
    story = story_of_game(
        recipe(title="Velvet", frame=["frame.b"], adapter={"scale": 0.5}),
        suggestion(*picks),
        dates={"frame.a": "2026-10-22"},
        picks=picks,
        readings={patch: reading(fires=True) for patch in picks},
    )
    text = screen(story)
    assert text.startswith(f"Velvet ({GAME})")
    assert "Recipe verified: 2026-10-01" in text
    assert "Decision Recipe Rules Class" in text
    assert "adapter.x - 1 inherited 2026-09-01 Rumble." in text
    assert "frame.a - yes newer than the recipe 2026-10-22 Eyes." in text
    assert "frame.b yes yes right 2026-09-01 Samples." in text
    assert "adapter.scale 0.5 1 wrong, runtime 2026-09-01 Big." in text


@pytest.mark.parametrize("width", [60, 100, 200])
def test_reasons_use_the_terminals_width(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    story = story_of_game(recipe(), suggestion("frame.a"), picks={"frame.a": "word " * 80})
    lines = on_screen(full_game(story, verbose=False), None).text.splitlines()
    longest = max(len(line) for line in lines if line.lstrip().startswith("word"))
    assert width - 6 <= longest <= width


def test_an_unscored_game_says_what_it_lacks():
    assert "Not scored: it has no recipe." in screen(story_of_game(None, suggestion()))
    assert "Not scored: it has no analysis." in screen(story_of_game(recipe(), None))


def test_a_misspelt_fact_is_shown_with_the_nearest_name():
    story = story_of_game(recipe(), suggestion()) | {"misspelt": {"extra.feilds": "extra.fields"}}
    assert "No analysis has extra.feilds: did the rule mean extra.fields?" in screen(story)


@pytest.mark.parametrize(
    ("version", "said"),
    [
        ("2.0", "Game version 2.0, but the recipe's tested_version is 1.10."),
        ("1.10", "Game version 1.10, the same as the recipe's tested_version."),
        (None, "Game version unknown; the recipe's tested_version is 1.10."),
    ],
)
def test_the_analysed_version_is_compared_with_the_tested_one(version, said):
    story = story_of_game(
        recipe(),
        suggestion(),
        analysis={"version": version},
        details=details(tested_version="1.10"),
    )
    assert said in screen(story)


def test_the_recipe_comes_before_the_build():
    story = built_as(
        SCALED,
        suggestion(),
        details=details(values={"foveation": "fixed", "adapter": {"scale": 0.8}}, notes="Smooth."),
        build_reasons={"adapter.scale": "The recipe sets it."},
    )
    above, _, below = screen(story).partition("What players get")
    assert "Its recipe foveation: fixed adapter.scale: 0.8 Notes: Smooth." in above
    assert "Status issues; overport yes, as_is no, use_alt no." in below
    assert "adapter.scale 0.8 The recipe sets it." in below


def test_verbose_adds_the_recipes_details_and_every_fact():
    story = story_of_game(recipe(), suggestion(), details=details(notes="Short.", details="Long."))
    story["facts"] = {"engine": "Unity", "extra": {"multiview": False, "unreal_version": None}}
    text = screen(story, verbose=True)
    assert "Notes: Short. Details: Long." in text
    assert "Its analysis engine = Unity extra.multiview = no extra.unreal_version = null" in text
    assert "Long." not in screen(story)


@pytest.mark.parametrize(
    ("built", "said"),
    [
        (build(crash="KeyError: 'x'"), "Nothing: the engine raises KeyError: 'x'."),
        (build(has_recipe=False), "FramePort skips its recipe"),
    ],
)
def test_a_build_that_is_not_the_recipes_says_why(built, said):
    assert said in screen(built_as(built, suggestion()))


def test_a_build_on_a_sketch_is_not_called_what_players_get():
    story = built_as(
        SCALED,
        None,
        analysis={"engine": "Unity"},
        details=details(values={"adapter": {"scale": 0.8}}),
        build_reasons={"adapter.scale": "The recipe sets it."},
    )
    text = screen(story)
    above, _, below = text.partition("Its build on a sketch This is not the real game's build.")
    assert "adapter.scale: 0.8" in above
    assert "(engine Unity)" in below
    assert "adapter.scale 0.8 The recipe sets it." in below
    assert "What players get" not in text


def test_a_players_build_is_shown_beside_todays():
    today = build({"adapter.scale": {"value": 0.8}, "device.foveation": {"mode": "fixed"}})
    theirs = build({"frame.a": {}, "adapter.scale": {"value": 1.7}}, source="user")
    story = built_as(today, suggestion()) | {"player": player_story(theirs, today)}
    text = screen(story)
    assert "The player's build The app gives its source as: user." in text
    assert "frame.a - adapter.scale 1.7 How it differs from today's" in text
    assert "Item The player's Today's adapter.scale 1.7 0.8 frame.a present absent" in text
    assert 'device.foveation absent {"mode": "fixed"} What players get today' in text


@pytest.mark.parametrize("is_analysed", [True, False])
def test_a_past_build_takes_the_place_of_todays(is_analysed):
    gained = {"item": "adapter.scale", "change": "gained", "detail": "0.9"}
    story = built_as(SCALED, suggestion() if is_analysed else None)
    story["head"] = {**COMMIT, "build": build(), "reasons": {}, "since": [gained]}
    text = screen(story)
    assert '"Made up"' in text
    assert "adapter.scale gained (0.9)" in text
    assert "0.8" not in text
    assert ("not the real game's build" in text) == (not is_analysed)
