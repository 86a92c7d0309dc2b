"""The checks of what a change to the code does."""

import pytest
from made_up import GAME, TODAY, case, checked, failing, suggestion
from two_sides import (
    CORE,
    DEFAULTS,
    OTHER,
    THIRD,
    A,
    change,
    compare,
    found,
    game,
    holdout_of,
    no_recipe,
    setting,
    side,
    sketch,
    types,
)

from frameport_eval.gate.verdict.case import check

X = setting("x", 1)
LISTS_A = {"frame": ["frame.a"]}


@pytest.mark.parametrize(
    ("after", "kind", "item"),
    [
        ({"patches": {}}, "lost", "frame.a"),
        ({"patches": A | X}, "gained", "adapter.x"),
        ({"patches": A, "alt": ["frame.b"]}, "gained", "alt:frame.b"),
        ({"patches": A, "as_is": True}, "changed", "as_is"),
        ({"patches": A, "use_alt": True}, "changed", "use_alt"),
        ({"patches": A, "overport": False}, "changed", "overport"),
        ({"patches": A, "status": "unknown"}, "changed", "status"),
    ],
)
def test_the_code_may_not_change_a_supported_games_build_in_any_way(after, kind, item):
    compared = change(game(A), game(**after))
    assert found(compared) == [(kind, item, "rules")]
    assert found(compared, allow=[GAME]) == []

    unsupported = {"status": "unsupported"}
    assert found(change(game(A, recipe=unsupported), game(recipe=unsupported, **after))) == []


def test_allowing_a_patch_excuses_it_for_every_game_and_nothing_else():
    earlier = side(game(X), game(X | A, OTHER))
    later = side(game(), game(package=OTHER))
    assert found(compare(earlier, later), allow=["adapter.x"]) == [("lost", "frame.a", "rules")]


def test_a_game_with_no_recipe_may_lose_a_pick_but_no_default_patch():
    assert found(change(no_recipe(A), no_recipe())) == []
    assert found(change(no_recipe(CORE), no_recipe())) == [("lost", "frame.core", "rules")]


def test_a_sketch_may_not_lose_a_default_patch():
    assert types(change(sketch(CORE), sketch())) == ["build changed by code"]


def test_a_date_does_not_excuse_what_the_code_did():
    compared = change(game(X), game(recipe={"verified": TODAY}), replayed=[game()])
    assert found(compared) == [("lost", "adapter.x", "rules")]


def test_a_harmless_recipe_edit_does_not_hide_what_the_code_did():
    compared = change(game(X), game(A, recipe=LISTS_A, picks=["frame.a"]), replayed=[game()])
    assert found(compared) == [("lost", "adapter.x", "rules")]


def test_a_value_that_both_the_code_and_a_recipe_changed_is_one_finding():
    after = game(setting("x", 2), recipe={"verified": TODAY})
    compared = change(game(X), after, replayed=[game(setting("x", 3))])
    assert found(compared) == [("changed", "adapter.x", "rules and recipe")]


def test_a_game_that_becomes_supported_is_protected_at_once():
    before = game(A, recipe={"status": "unsupported"})
    compared = change(before, game(), replayed=[game(status="unsupported")])
    assert found(compared) == [("lost", "frame.a", "rules")]


def test_picking_a_setting_at_its_default_is_no_change():
    assert found(change(game(), game(setting("x", DEFAULTS["x"])))) == []


@pytest.mark.parametrize("first", [game(), sketch()], ids=["analysed", "no snapshot"])
def test_a_changed_default_is_one_finding_for_all_games(first):
    games = (first, sketch(package=OTHER))
    later = side(*games, delivery={"defaults": DEFAULTS | {"x": 1}})
    result = checked(compare(side(*games), later))
    [finding] = result["worse"]
    assert (finding["item"], finding["detail"]) == ("adapter.x", "from 0 to 1")
    assert finding["packages"] == [OTHER, GAME]
    assert result["trailer"] == "Eval-Allow: adapter.x"


@pytest.mark.parametrize("make", [game, sketch], ids=["analysed", "no snapshot"])
def test_a_slip_in_the_install_step_of_a_required_patch_is_blamed_on_that_patch(make):
    def with_builds(**fields):
        patches = A | {"frame.b": {}}
        first = make(patches, recipe=LISTS_A, **fields)
        made = side(first, sketch(patches, OTHER, recipe=LISTS_A, **fields))
        made.builds.requires = {"frame.a": ["frame.b"]}
        return made

    earlier = with_builds(install={"window": True}, brought={"window": ["frame.b"]})
    compared = compare(earlier, with_builds())
    [finding] = failing(compared)
    assert (finding["kind"], finding["item"]) == ("lost", "window")
    assert finding["packages"] == [OTHER, GAME]
    assert checked(compared)["trailer"] == "Eval-Allow: frame.b"
    assert failing(compared, allow=["frame.b"]) == []


def test_a_wanted_decision_is_lost_even_if_its_date_would_excuse_that():
    dates = {"frame.a": "2026-11-11"}
    earlier = side(game(recipe=LISTS_A, picks=["frame.a"]), dates=dates)
    later = side(game(recipe=LISTS_A), dates=dates)
    assert found(compare(earlier, later)) == [("right", "frame.a", "rules")]


def test_a_lost_decision_about_a_setting_names_its_value():
    scaled = {"adapter": {"scale": 1}}
    compared = change(game(recipe=scaled, picks=["adapter.scale"]), game(recipe=scaled))
    assert found(compared) == [("right", "adapter.scale=1", "rules")]


def test_a_real_disagreement_fails_but_a_gap_does_not():
    compared = change(game(), game(picks=["frame.a"]))
    assert found(compared) == [("disagreement", "frame.a", "rules")]
    assert found(compared, allow=["frame.a"]) == []

    newer_than_recipe = side(game(picks=["frame.a"]), dates={"frame.a": "2026-10-02"})
    assert found(compare(side(game()), newer_than_recipe)) == []


def test_a_patch_that_the_earlier_side_lacks_is_newer_than_a_recipe_with_no_date():
    undated = {"verified": None}
    later = side(game(recipe=undated, picks=["frame.a"]))
    assert types(compare(side(game(recipe=undated), without=["frame.a"]), later)) == []
    assert types(compare(side(game(recipe=undated)), later)) == ["worse decision"]


def test_a_lost_default_is_one_finding_though_it_fails_two_checks():
    before = game(CORE)._replace(suggestion=suggestion("frame.core", defaults=["frame.core"]))
    after = game()._replace(suggestion=suggestion(defaults=["frame.core"]))
    compared = change(before, after)
    assert compared.decisions[GAME][0]["effect"] == "broken"
    assert types(compared) == ["build changed by code"]


def test_a_holdout_game_is_named_unless_only_its_score_is_at_issue():
    packages = (GAME, OTHER, THIRD)
    earlier = side(*[game(X, package) for package in packages])
    later = side(*[game(package=package, picks=["frame.a"]) for package in packages])
    [held] = holdout_of(later)
    judged = case(compare(earlier, later))

    in_build, in_score = check(judged, "dev")["worse"]
    assert held in in_build["packages"]
    assert held not in in_score["packages"]
    assert in_score["games"] == 3
    assert held in check(judged, "all")["worse"][1]["packages"]
