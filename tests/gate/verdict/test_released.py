"""The checks for the newest release."""

import pytest
from made_up import GAME, TODAY, checked, failing
from two_sides import OTHER, A, as_built, change, compare, game, no_recipe, side, sketch, types

from frameport_eval.gate.releases.model import Download, Release

LISTS_A = {"frame": ["frame.a"]}


def released(fate, before, after):
    """A release that builds the game so with the earlier recipe, and with the edited one."""
    refusal = "it is too new" if fate == "refused" else ""
    download = Download(fate, refusal, as_built(before), as_built(after))
    return Release("v1", downloads={GAME: download})


@pytest.mark.parametrize(
    ("release", "fails"),
    [
        (Release("v1", patches={"frame.a"}), True),
        (Release("v1", patches=set()), False),
        (Release("v1", limit="cannot run"), True),
        (Release(), False),
    ],
)
def test_deleting_a_patch_fails_if_the_release_has_it_and_is_named_otherwise(release, fails):
    compared = compare(side(game()), side(game(), without=["frame.a"]))
    result = checked(compared, release=release)
    [finding] = result["worse" if fails else "losses"]
    assert (finding["kind"], finding["item"]) == ("retired", "frame.a")
    assert result["trailer"] == ("Eval-Allow: frame.a" if fails else "")
    assert failing(compared, ["frame.a"], release) == []


def test_a_patch_that_is_deleted_with_its_lines_is_taken_away_by_the_recipes():
    earlier = side(game(A, recipe=LISTS_A), sketch(A, OTHER, recipe=LISTS_A))
    games = (game(), sketch(package=OTHER))
    compared = compare(earlier, side(*games, without=["frame.a"]), replayed=games)
    findings = failing(compared, release=Release("v1", patches={"frame.a"}))
    assert [(one["type"], one["cause"], one["games"]) for one in findings] == [
        ("patch deleted", "rules", 0),
        ("edit with no trailer", "recipe", 2),
    ]


def test_a_recipe_may_wait_for_the_next_release_if_a_fresh_install_loses_nothing():
    compared = change(game(A), game(A, recipe={"updated": TODAY}))
    result = checked(compared, release=released("refused", game(A), game(A)))
    assert result["worse"] == []
    assert result["coverage"]["waiting"] == [GAME]


@pytest.mark.parametrize("fallback", [game(), no_recipe()], ids=["bundled", "none"])
def test_a_fresh_install_loses_a_live_fix_when_it_can_no_longer_use_the_recipe(fallback):
    compared = change(game(A), game(A, recipe={"min_app": "2"}))
    result = checked(compared, release=released("refused", game(A), fallback))
    finding = result["worse"][0]
    assert (finding["type"], finding["item"]) == ("release loses a fix", "frame.a")
    assert finding["fresh_install"]
    assert not finding["allowed"]
    assert result["coverage"]["waiting"] == [GAME]
    assert result["undo"] == [
        "A fresh install falls back on its bundled recipe: "
        f"push the new line after the next release. See {GAME}.yaml."
    ]


def test_a_fresh_install_gets_back_a_patch_that_a_live_fix_had_taken_out():
    compared = change(game(), game(recipe={"min_app": "2"}))
    [finding] = checked(compared, release=released("refused", game(), game(A)))["worse"]
    assert (finding["kind"], finding["item"]) == ("unremoved", "frame.a")
    assert finding["fresh_install"]


def test_a_recipe_that_makes_the_releases_install_step_raise_fails_always():
    compared = change(game(), game(recipe={"foveation": "wide"}))
    release = released("taken", game(), game(crash="E", crashed_while="installing"))
    assert types(compared, [GAME], release) == ["release crash"]
    [finding] = failing(compared, release=release)
    assert (finding["release"], finding["detail"]) == ("v1", "in the install step")
