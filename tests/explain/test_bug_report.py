"""`explain` on a diagnostics zip, or on an entry.json from one."""

import json

import pytest
from app_writer import NO_RECIPE, entry, write_library, write_zip
from helpers import DEV
from made_up import build

from frameport_eval.core.inputs.app_files import player_builds
from frameport_eval.explain.game import player_story

MEADOW = "org.example.iron_meadow"
THEIRS = {
    "patches": {"frame.adapter": {}, "adapter.scale": {"value": 1.7}},
    "source": "user",
    "notes": "private",
}


def stored(project, text):
    return [
        path
        for path in project.cache.rglob("*")
        if path.is_file() and text.encode() in path.read_bytes()
    ]


def test_a_report_of_one_game_shows_the_players_build_beside_todays(project):
    project.set_recipe(MEADOW, tested_version="1.10", details="A long story.")
    reported = entry(project, MEADOW, version="2.0") | {"recipe": THEIRS}
    text = project.run("explain", "--snapshot", write_zip(project, reported), "--verbose").text
    for part in (
        "Game version 2.0, but the recipe's tested_version is 1.10.",
        "Notes: Smooth only with foveation and a smaller picture. Details: A long story.",
        "The player's build The app gives its source as: user.",
        "frame.adapter - adapter.scale 1.7 How it differs from today's Item The player's Today's adapter.scale 1.7 0.8",
        'device.foveation absent {"mode": "fixed", "radius": 0.5}',
        "What players get today",
        *(f"extra.{fact} = " for fact in reported["analysis"]["extra"]),
        *(f"{fact} = " for fact in reported["analysis"].keys() - {"extra"}),
    ):
        assert part in text
    assert not stored(project, "private") and not stored(project, "someone")

    reported["recipe"] = {"patches": {"adapter.scale": {"value": 1.9}}}
    project.write("../app/entry.json", json.dumps(reported))
    story = project.json("explain", "--snapshot", "../app/entry.json")
    assert story["facts"] == reported["analysis"]
    assert story["player"]["differences"][0] == {
        "item": "adapter.scale",
        "player": {"value": 1.9},
        "today": {"value": 0.8},
    }


def test_several_games_need_a_name_and_a_librarys_builds_are_not_read(project):
    own = {"recipe": {"patches": {"device.lepton_env": {"env": "private"}}}}
    library = write_library(project, entry(project, DEV) | own, entry(project, NO_RECIPE))
    assert (
        f"the snapshot has {NO_RECIPE}, {DEV}"
        in project.run("explain", "--snapshot", library, code=2).stderr
    )
    assert project.json("explain", DEV, "--snapshot", library)["player"] is None
    assert not stored(project, "private")


@pytest.mark.parametrize(
    "recipe",
    [
        None,
        {},
        "text",
        {"patches": []},
        {"patches": {"a": 1}},
        {"patches": {}, "alt_patches": "a"},
        {"patches": {}, "use_alt": "no"},
    ],
)
def test_a_damaged_build_is_not_guessed_at(recipe):
    assert player_builds([None, {"analysis": {"package": "a.b"}, "recipe": recipe}]) == {
        "a.b": None
    }


def test_builds_are_compared_item_by_item_and_never_with_a_crash():
    recipe = {
        "patches": {"frame.a": None, "adapter.x": {"value": 1.0}},
        "alt_patches": ["b"],
        "status": "works",
    }
    theirs = player_builds([{"analysis": {"package": "a.b"}, "recipe": recipe}])["a.b"]
    same = {"frame.a": {}, "adapter.x": {"value": 1}}
    assert player_story(theirs, build(same, alt=["b"]))["differences"] == []
    assert player_story(theirs, build(same, use_alt=True))["differences"] == [
        {"item": "alt:b", "player": {}, "today": None},
        {"item": "use_alt", "player": False, "today": True},
    ]
    assert player_story(theirs, build(crash="KeyError"))["differences"] is None
