"""`explain` on a diagnostics zip, or on an entry.json from one."""

import json

import pytest
from app_writer import NO_RECIPE, entry, write_library, write_zip
from helpers import DEV, slow
from made_up import build

from frameport_eval.core.inputs.app_files import player_builds
from frameport_eval.explain.game import player_story

MEADOW = "org.example.iron_meadow"
THEIRS = {
    "patches": {"frame.adapter": {}, "adapter.scale": {"value": 1.7}},
    "source": "user",
    "notes": "private",
}


def files_holding(project, text):
    """The files of the cache that hold a text."""
    files = [path for path in project.cache.rglob("*") if path.is_file()]
    return [file for file in files if text.encode() in file.read_bytes()]


def test_a_report_of_one_game_gives_the_players_build_beside_todays(project):
    project.set_recipe(MEADOW, tested_version="1.10", details="A long story.")
    reported = entry(project, MEADOW, version="2.0") | {"recipe": THEIRS}
    story = project.json("explain", "--snapshot", write_zip(project, reported))
    assert story["version"] == "2.0"
    assert story["facts"] == reported["analysis"]
    assert story["recipe"]["tested_version"] == "1.10"
    assert story["recipe"]["details"] == "A long story."
    assert story["recipe"]["values"]["adapter"] == {"scale": 0.8}
    assert story["build"]["status"] == "issues"
    assert story["build_reasons"]["adapter.scale"] == "The recipe sets it."
    assert story["player"]["build"]["source"] == "user"
    differences = story["player"]["differences"]
    scale = {"item": "adapter.scale", "player": {"value": 1.7}, "today": {"value": 0.8}}
    assert differences[0] == scale
    foveation = {"mode": "fixed", "radius": 0.5}
    assert {"item": "device.foveation", "player": None, "today": foveation} in differences
    assert not files_holding(project, "private")
    assert not files_holding(project, "someone")


@slow
def test_an_entry_from_a_report_is_read_as_the_report_is(project):
    reported = entry(project, MEADOW) | {"recipe": THEIRS}
    project.run("explain", "--snapshot", write_zip(project, reported))
    reported["recipe"] = {"patches": {"adapter.scale": {"value": 1.9}}}
    project.write("../app/entry.json", json.dumps(reported))
    story = project.json("explain", "--snapshot", "../app/entry.json")
    assert story["facts"] == reported["analysis"]
    scale = {"item": "adapter.scale", "player": {"value": 1.9}, "today": {"value": 0.8}}
    assert story["player"]["differences"][0] == scale
    verbose = project.run("explain", "--snapshot", "../app/entry.json", "--verbose")
    assert "extra.text_fields = " in verbose.text


def test_several_games_need_a_name_and_a_librarys_builds_are_not_read(project):
    own = {"recipe": {"patches": {"device.lepton_env": {"env": "private"}}}}
    library = write_library(project, entry(project, DEV) | own, entry(project, NO_RECIPE))
    refusal = project.run("explain", "--snapshot", library, code=2)
    assert f"the snapshot has {NO_RECIPE}, {DEV}" in refusal.stderr
    assert project.json("explain", DEV, "--snapshot", library)["player"] is None
    assert not files_holding(project, "private")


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
    entries = [None, {"analysis": {"package": "a.b"}, "recipe": recipe}]
    assert player_builds(entries) == {"a.b": None}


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
