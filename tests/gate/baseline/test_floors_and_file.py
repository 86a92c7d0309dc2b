"""The floors and the baseline's file, with no process."""

import pytest
from made_up import GAME, case, comparison, inputs, recipe, suggestion

from frameport_eval.core.errors import EvalError
from frameport_eval.gate.baseline import file
from frameport_eval.gate.baseline.floors import check_floors
from frameport_eval.gate.baseline.record import record

OTHER = "org.made.other"
HARD = "org.made.hard"
RECIPES = {OTHER: recipe(OTHER, frame=["frame.a"]), HARD: recipe(HARD, frame=["frame.b"])}


def state(*picks, analysed=(GAME, OTHER), **keys):
    """One game that is exact, unless it gets `picks` or `keys`, and others that are not."""
    suggestions = {
        package: suggestion(*picks) if package == GAME else suggestion() for package in analysed
    }
    return inputs([recipe(**keys), *RECIPES.values()], suggestions)


def accepted(given):
    return record(case(comparison(given, given)), "a" * 40)


def exact_ratio(old, new, baseline=None):
    floor = check_floors(baseline or accepted(old), case(comparison(old, new)))[0]
    return floor["passed"], floor["only"]


def test_a_score_exactly_at_its_floor_passes():
    assert accepted(state())["floors"]["exact_ratio"] == 0.5
    assert exact_ratio(state(), state()) == (True, "")


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (state(frame=["frame.b"]), (True, "recipe edits")),
        (state(analysed=(GAME, OTHER, HARD)), (True, "new games")),
        (state(analysed=(OTHER,)), (True, "other games")),
        (state("adapter.x"), (False, "gaps")),
        (state("adapter.x", analysed=(GAME, OTHER, HARD)), (False, "gaps and new games")),
        (state("frame.a"), (False, "")),
    ],
)
def test_a_missed_floor_fails_unless_recipes_or_the_set_of_games_are_the_cause(new, expected):
    assert exact_ratio(state(), new) == expected


def test_a_floor_that_was_raised_by_hand_fails():
    baseline = accepted(state()) | {"floors": {"exact_ratio": 0.99, "f1": 0}}
    assert exact_ratio(state(), state(), baseline) == (False, "")


@pytest.mark.parametrize("commit", ["1" * 40, "1e" + "1" * 38, ""])
@pytest.mark.parametrize("value", ["0.90", '{"on": "a\\n  b"}', "#1: \u00e9 \u2028", "", "010"])
def test_a_baseline_reads_back_as_it_was_recorded(commit, value):
    finding = {
        "type": "t",
        "kind": "k",
        "item": value,
        "value": value,
        "games": [GAME],
        "without_recipe": 2,
    }
    baseline = accepted(state()) | {"commit": commit, "findings": [finding]}
    for earlier in (b"", b"a\r\n"):
        data = file.encode(baseline, earlier)
        assert file.parse(data) == baseline
        assert (b"\r\n" in data) == bool(earlier)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("findings: []", "findings: 5"),
        ("findings: []", "findings: [{type: x}]"),
        ("a" * 40, "--all"),
        ("dev", "devel"),
    ],
)
def test_a_baseline_that_was_edited_out_of_shape_is_a_clear_error(old, new):
    with pytest.raises(EvalError) as raised:
        file.parse(file.encode(accepted(state())).replace(old.encode(), new.encode()))
    assert {problem.code for problem in raised.value.problems} == {"bad-baseline"}
