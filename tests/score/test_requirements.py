"""Patches that are picked only because others require them, and how disagreements are ranked."""

from typing import NamedTuple

from made_up import recipe, suggestion
from scoring import evaluated, games

from frameport_eval.score.evaluation import ranked
from frameport_eval.score.requirements import pulled_in

REQUIRES = {"frame.a": ["frame.b"], "frame.b": ["adapter.x"]}


class Game(NamedTuple):
    picks: list[str]
    by_own_rule: list[str]  # those picks that their own rule recommends


def pulled(*picked):
    suggestions = {}
    reasons = {}
    for number, game in enumerate(picked):
        suggestions[number] = suggestion(*game.picks)
        reasons[number] = {
            "picks": dict.fromkeys(game.picks, ""),
            "fits": dict.fromkeys(game.by_own_rule, ""),
        }
    return pulled_in(suggestions, reasons, REQUIRES)


def test_a_patch_is_pulled_in_only_if_nothing_else_ever_picks_it():
    chain = Game(["frame.a", "frame.b", "adapter.x"], by_own_rule=["frame.a"])
    by_its_rule = Game(["adapter.x"], by_own_rule=["adapter.x"])
    for_another_reason = Game(["adapter.x"], by_own_rule=[])
    assert pulled(chain) == {"adapter.x": ["frame.a"], "frame.b": ["frame.a"]}
    assert pulled(chain, by_its_rule) == {"frame.b": ["frame.a"]}
    assert pulled(chain, for_another_reason) == {"frame.b": ["frame.a"]}


def ranking(picked=("frame.a", "frame.b", "adapter.x"), parents=None):
    """frame.b is wrong for three games, adapter.x is missed for two, and frame.a wrong for one."""
    given = games(
        (recipe("a.one"), ["frame.a", "frame.b"]),
        (recipe("a.two", adapter={"x": 1}), ["frame.b"]),
        (recipe("a.three", adapter={"x": 1}), ["frame.b"]),
    )
    _, summary = evaluated(given)
    return ranked(summary, picked, parents or {})


def names(disagreements):
    return [disagreement["decision"] for disagreement in disagreements]


def test_the_most_common_disagreement_ranks_first():
    assert names(ranking()) == ["frame.b", "adapter.x", "frame.a"]


def test_a_pulled_in_patch_ranks_under_its_parent_and_the_two_rank_as_the_worse():
    assert names(ranking(parents={"frame.b": ["frame.a"]})) == ["frame.a", "frame.b", "adapter.x"]


def test_a_parent_with_no_disagreement_moves_nothing():
    assert names(ranking(parents={"frame.b": ["frame.core"]})) == names(ranking())


def test_a_patch_that_the_rules_never_pick_is_marked_and_ranked_last():
    disagreements = ranking(picked=["frame.a", "frame.b"])
    assert names(disagreements) == ["frame.b", "frame.a", "adapter.x"]
    assert [one["never_picked"] for one in disagreements] == [False, False, True]
