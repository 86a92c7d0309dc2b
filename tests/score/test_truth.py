"""The corners of the ground truth: what a recipe wants, and what the dated score sets aside."""

import made_up
import pytest

from frameport_eval.score.evaluation import score_games

USUAL = made_up.REGISTRY["frame.a"]
REGISTRY = {
    "frame.a32_bridge": USUAL | {"works_on_a32": True},
    "frame.launcher": USUAL | {"default_on": True},
    "frame.default": USUAL | {"default_on": True},
    "frame.x": USUAL,
    "adapter.y": USUAL | {"category": "adapter"},
    "device.toggled": USUAL | {"category": "device", "toggled": True},
    "patch_alt": USUAL | {"category": "overport"},
}


def score(suggestion, dates=(), uncommitted=(), **recipe_keys):
    """The scores of one game, whose recipe was verified on 2026-10-05."""
    recipe = made_up.recipe(verified="2026-10-05", **recipe_keys)
    given = made_up.inputs([recipe], {made_up.GAME: suggestion})
    rules = given.rules | {"registry": REGISTRY}
    calendar = {"dates": dict(dates), "uncommitted": list(uncommitted)}
    [game] = score_games(given._replace(rules=rules, calendar=calendar))
    return game["score"]


@pytest.mark.parametrize(
    ("day", "is_gap"),
    [("2026-10-04", False), ("2026-10-05", False), ("2026-10-06", True), (None, False)],
)
def test_only_a_later_day_is_newer(day, is_gap):
    dated = score(made_up.suggestion("frame.x"), dates={"frame.x": day})["headline_dated"]
    assert bool(dated["gap"]) == is_gap
    assert dated["exact"] == is_gap


def test_an_uncommitted_patch_is_newer_than_any_recipe():
    dated = score(made_up.suggestion("frame.x"), uncommitted=["frame.x"])["headline_dated"]
    assert dated["gap"] == {"frame.x": True}


def test_a_pick_is_inherited_only_if_the_recipe_is_silent_and_it_is_not_toggled():
    picks = made_up.suggestion("adapter.y", "device.toggled")
    assert score(picks)["headline_dated"]["gap"] == {"adapter.y": 1}
    dated = score(picks, adapter={"y": 2})["headline_dated"]
    assert dated["gap"] == {}
    assert dated["missing"] == {"adapter.y": 2}
    assert dated["extra"] == {"adapter.y": 1, "device.toggled": True}


@pytest.mark.parametrize("facts", [{}, {"flat": True}, {"only_32bit": True}])
def test_an_unknown_id_is_a_miss_through_every_filter(facts):
    suggestion = made_up.suggestion(**facts)
    scores = score(suggestion, {"pcvr.typo": "2027-01-01"}, pcvr=["pcvr.typo"], adapter={"typo": 1})
    assert {"pcvr.typo", "adapter.typo"} <= scores["headline_dated"]["missing"].keys()


def test_a_32_bit_game_wants_the_bridge_unless_it_removes_it():
    suggestion = made_up.suggestion(only_32bit=True)
    keys = {"frame": ["frame.x"], "alt_overport": ["patch_alt"]}
    assert score(suggestion, **keys)["headline"]["missing"].keys() == {"frame.a32_bridge"}
    without_bridge = score(suggestion, **keys, frame_remove=["frame.a32_bridge"])
    assert without_bridge["headline"]["missing"].keys() == {"frame.x", "alt:patch_alt"}


@pytest.mark.parametrize(
    ("has_info", "missing"),
    [(True, {"remove:frame.default"}), (False, {"remove:frame.default", "remove:frame.launcher"})],
)
def test_a_flat_app_keeps_the_launcher_only_with_an_info_category(has_info, missing):
    defaults = ("frame.default", "frame.launcher")
    picks = made_up.suggestion(*defaults, defaults=defaults, flat=True, has_info_category=has_info)
    assert score(picks)["headline"]["missing"].keys() == missing
