"""Which candidates need action, and what adds them."""

import pytest
import yaml
from made_up import GAME, build
from made_up_results import RECIPE_HEAD, edited, fit_report_of

from frameport_eval.fit.candidates import narrowed


def only_candidate(report):
    [game] = report["games"]
    [candidate] = game["candidates"]
    return candidate


@pytest.mark.parametrize(
    ("patch", "built", "unknown", "in_build", "needs_action"),
    [
        ("frame.a", build(), "", False, True),
        ("frame.a", build({"frame.a": {}}), "", True, False),
        ("adapter.x", build(), "", False, True),
        ("frame.a", build(crash="KeyError"), "", None, True),
        ("frame.a", build({"frame.a": {}}, has_recipe=False), "", None, True),
        ("adapter.x", None, "it is old", None, False),
    ],
)
def test_the_build_decides_whether_a_candidate_needs_action(
    patch, built, unknown, in_build, needs_action
):
    report = fit_report_of(patch, built=built, unknown=unknown)
    candidate = only_candidate(report)
    assert candidate["in_build"] == in_build
    assert candidate["needs_action"] == needs_action
    assert report["candidate_count"] == 1
    assert report["action_count"] == int(needs_action)
    assert bool(candidate["edits"] or candidate["why_no_edits"]) == needs_action


@pytest.mark.parametrize(
    ("introduced", "keys", "need"),
    [
        ("2026-10-02", {"verified": "2026-10-01"}, "action"),
        ("2026-10-01", {"verified": "2026-10-01"}, "older"),
        ("2026-09-30", {"verified": "2026-10-01"}, "older"),
        ("2026-10-02", {"verified": "2026-10-01", "updated": "2026-10-09"}, "action"),
        ("2026-10-02", {"verified": None, "updated": "2026-10-01"}, "action"),
        ("2026-10-02", {"verified": None}, "undated"),
        (None, {"verified": "2026-10-01"}, "undated"),
    ],
)
def test_only_a_patch_that_is_newer_than_the_recipe_needs_action(introduced, keys, need):
    report = fit_report_of("frame.a", dates={"frame.a": introduced}, **keys)
    candidate = only_candidate(report)
    assert candidate["need"] == need
    assert candidate["needs_action"] == (need == "action")
    assert report["action_count"] == int(need == "action")
    assert candidate["edits"]


REQUIRES = {"frame.a": ["frame.core", "frame.b"], "frame.b": ["frame.a", "pcvr.a"]}


def test_the_edits_add_all_that_the_patch_requires_and_the_recipe_lacks():
    candidate = only_candidate(fit_report_of("frame.a", requires=REQUIRES))
    assert candidate["requires"] == ["frame.b", "pcvr.a"]
    after = yaml.safe_load(edited(RECIPE_HEAD, candidate["edits"]))
    assert after["frame"] == ["frame.a", "frame.b"]
    assert after["pcvr"] == ["pcvr.a"]


def test_no_edit_adds_a_patch_that_requires_what_the_recipe_removes():
    report = fit_report_of("frame.a", requires=REQUIRES, frame_remove=["frame.core"])
    candidate = only_candidate(report)
    assert not candidate["edits"]
    assert candidate["why_no_edits"] == "it requires frame.core, which the recipe removes"


def test_a_report_is_narrowed_to_a_patch_with_its_own_totals():
    report = narrowed(fit_report_of("frame.a", "frame.b"), "patch", "frame.b")
    assert only_candidate(report)["patch"] == "frame.b"
    assert report["totals_by_patch"] == {"frame.b": 1}
    assert report["action_count"] == 1


def test_a_report_is_narrowed_to_a_game():
    whole = fit_report_of("frame.a", "frame.b")
    assert narrowed(whole, "game", GAME) == whole
    other = narrowed(whole, "game", "org.other")
    assert other["games"] == []
    assert other["candidate_count"] == 0
