"""Who is offered a rebuild, and why."""

import pytest
from made_up import GAME, checked
from two_sides import OTHER, THIRD, A, B, change, compare, diffed, game, no_recipe, side, sketch

from frameport_eval.gate.rebuilds import without_revisions


@pytest.mark.parametrize(
    ("before", "after", "rebuilds"), [("a", "a", 0), ("a", "b", 1), ("", "b", None)]
)
def test_rebuilds_are_counted_by_frameports_own_fingerprint(before, after, rebuilds):
    compared = change(game(fingerprint=before), game(fingerprint=after))
    assert diffed(compared)["builds"]["rebuilds"] == rebuilds


def test_a_new_revision_is_a_rebuild_and_no_finding():
    after = game(A, fingerprint="b", revisions={"frame.a": 2})
    result = checked(change(game(A, fingerprint="a"), after))
    assert result["worse"] == []
    assert [cause["cause"] for cause in result["rebuild_causes"]] == ["frame.a: revision 1 to 2"]


def test_each_cause_has_its_games_and_sketches_are_counted_apart():
    old = {"fingerprint": "a"}
    new = {"fingerprint": "b", "revisions": {"frame.a": 3}}
    earlier = side(game(A, **old), sketch(A, OTHER, **old), no_recipe(A | B, THIRD, **old))
    later = side(game(A, **new), sketch(A, OTHER, **new), no_recipe(A, THIRD, **new))
    diff = diffed(compare(earlier, later))
    assert diff["rebuild_causes"] == [
        {
            "cause": "frame.a: revision 1 to 3",
            "games": 2,
            "packages": [THIRD, GAME],
            "sketches": [OTHER],
        },
        {"cause": "frame.b: lost", "games": 1, "packages": [THIRD], "sketches": []},
    ]
    assert diff["builds"]["rebuilds"] == 2
    assert diff["builds"]["sketch_rebuilds"] == 1


def test_a_change_that_leaves_the_apk_as_it_is_offers_no_rebuild():
    before = game(fingerprint="a", apk_fingerprint="same")
    after = game(A, fingerprint="b", apk_fingerprint="same")
    assert diffed(change(before, after))["builds"]["rebuilds"] == 0


def test_a_revision_that_only_reconfigures_is_no_cause_of_a_rebuild():
    later = side(game(A | B, apk_fingerprint="b", revisions={"frame.a": 2, "frame.b": 2}))
    later.builds.reconfiguring = ["frame.b"]
    causes = diffed(compare(side(game(A | B, apk_fingerprint="a")), later))["rebuild_causes"]
    assert [cause["cause"] for cause in causes] == ["frame.a: revision 1 to 2"]


def test_a_revision_is_left_out_of_the_causes_only_if_an_update_reports_it():
    causes = [{"cause": f"{patch}: revision 1 to 2"} for patch in ("frame.a", "frame.b")]
    assert without_revisions(causes, updates=[{"patch": "frame.a"}]) == causes[1:]
