"""What `diff` says of the builds."""

import pytest
from made_up import GAME
from two_sides import (
    OTHER,
    A,
    change,
    compare,
    diff_lines,
    diffed,
    game,
    no_recipe,
    setting,
    side,
    sketch,
)

from frameport_eval.builds.model import Builds
from frameport_eval.gate.diff.players_screen import headline

SCALED = game(setting("scale", 0.8), recipe={"adapter": {"scale": 0.8}})


@pytest.mark.parametrize(
    ("before", "after", "row"),
    [
        (game(A), game(), "frame.a LOST rules 1 with a recipe"),
        (no_recipe(A), no_recipe(), "frame.a lost rules 1 without a recipe"),
        (
            game(setting("x", 1)),
            game(setting("x", 0)),
            "adapter.x CHANGED from 1 to 0 rules 1 with a recipe",
        ),
        (game(), SCALED, "adapter.scale gained (0.8) recipe 1 with a recipe"),
        (SCALED, game(), "adapter.scale LOST (was 0.8) recipe 1 with a recipe"),
    ],
)
def test_a_change_has_a_row_with_its_value_and_is_in_capitals_if_it_is_worse(before, after, row):
    assert f"{row}: {GAME}" in diff_lines(diffed(change(before, after)))


def test_a_deleted_patch_that_no_recipe_lists_is_a_pick_that_is_lost():
    diff = diffed(compare(side(game(A)), side(game(), without=["frame.a"])))
    [group] = diff["players"]
    assert (group["patch"], group["change"], group["cause"]) == ("frame.a", "lost", "rules")
    assert group["flagged"]


def test_a_crash_is_listed_with_its_message():
    lines = diff_lines(diffed(change(game(A), game(crash="KeyError: 'frame.a'"))))
    assert f"- the engine raises for 1 game (KeyError: 'frame.a'): {GAME}" in lines


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (
            game(A, fingerprint="a"),
            game(fingerprint="b"),
            "1 game loses something; 1 will be offered a rebuild. Overall: WORSE for 1 game",
        ),
        (
            game(fingerprint="a"),
            game(A, recipe={"frame": ["frame.a"]}, fingerprint="a"),
            "1 game gains something; 0 will be offered a rebuild",
        ),
        (
            game(crash="E"),
            game(fingerprint="a"),
            "1 game is rid of a crash or a warning; 0 will be offered a rebuild",
        ),
        (
            no_recipe(),
            no_recipe(A),
            "1 game gains something; the checkout cannot say who will be offered a rebuild",
        ),
    ],
)
def test_the_headline_sums_up_the_builds(before, after, expected):
    assert headline(diffed(change(before, after))).text == f"Players: {expected}."


def test_the_same_builds_are_not_the_whole_answer_if_a_patch_is_updated():
    same_sketch = sketch(package=OTHER, fingerprint="a")
    earlier = side(game(A, fingerprint="a"), same_sketch)
    later = side(game(A, fingerprint="b", revisions={"frame.a": 2}), same_sketch)
    diff = diffed(compare(earlier, later))
    diff["code"]["updates"] = [{"patch": "frame.a"}]
    assert headline(diff).text == (
        "Players: the same builds for all 1 analysed game and 1 sketch, but 1 patch is updated; "
        "1 will be offered a rebuild."
    )


def test_unknown_builds_are_not_called_the_same():
    unknown = side(game(), builds=Builds(unknown="it has no load()"))
    lines = diff_lines(diffed(compare(unknown, unknown)))
    assert lines[0] == "Players: builds are unknown."
    assert "Builds are unknown, since it has no load(). What players get was not compared." in lines
