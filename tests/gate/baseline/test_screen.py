"""What a baseline adds to the screens of `check` and `accept`."""

import pytest
from made_up import GAME, case, checked
from two_sides import A, change, check_lines, check_screen, game, lines_of

from frameport_eval.gate.baseline.model import BaselineResult, Floor
from frameport_eval.gate.baseline.record import record
from frameport_eval.gate.baseline.screen import accepted_lines, advice_to_accept, floor_lines

LISTS_A = {"frame": ["frame.a"]}
IMPROVED = change(game(recipe=LISTS_A), game(recipe=LISTS_A, picks=["frame.a"]))
WORSE = change(game(A), game())


def baseline_result(differs=True, floors=()):
    return BaselineResult(baseline_version=3, floors=list(floors), differs=differs)


@pytest.mark.parametrize(
    ("compared", "differs", "advice"),
    [
        (IMPROVED, True, ["Run accept to keep that."]),
        (IMPROVED, False, []),
        (change(game(), game()), True, []),
        (WORSE, True, ["To have a plain check pass it, run accept."]),
    ],
)
def test_accept_is_advised_only_where_it_would_change_something(compared, differs, advice):
    screen = check_screen(checked(compared))
    assert lines_of(advice_to_accept(screen, baseline_result(differs))) == advice


def test_a_pass_counts_the_games_that_improved():
    assert check_lines(checked(IMPROVED))[-1] == "1 game improved."


def test_with_no_commit_it_is_said_that_only_the_floors_were_checked():
    floor = Floor(measure="f1", value=0.75, floor=0.7, passed=True, only="")
    assert lines_of(floor_lines(baseline_result(floors=[floor]), has_commit=False)) == [
        "Strict F1 75.0% (floor 70%).",
        "With no commit in git to compare with, only the baseline's floors were checked.",
    ]


def test_accept_lists_what_gets_worse_and_the_trailer_that_a_push_still_needs():
    baseline = record(case(WORSE), "a" * 40)
    assert lines_of(accepted_lines(checked(WORSE), baseline_result(), baseline))[:3] == [
        "You are accepting that this gets worse:",
        f"- 1 game loses frame.a, through the rules or the engine: {GAME}",
        f"The hook and CI ignore the baseline, so a push still needs Eval-Allow: {GAME}",
    ]
