"""Finding the commits at which a result changed."""

import pytest
from made_up_results import past_of, runner_of

from frameport_eval.core.records import Skip
from frameport_eval.history.bisection import Bisection, sample


def sampled(results):
    """A line of commits with these results, three of which have been run."""
    commits = past_of(len(results)).commits
    bisection = Bisection(commits, runner_of(results))
    bisection.run(sample(commits, 3))
    return bisection


def fall(before, after):
    return before - after


def rise(before, after):
    return after - before


@pytest.mark.parametrize("position", range(1, 40, 3))
def test_a_step_is_found_wherever_it_is(position):
    results = [5] * position + [3] * (40 - position)
    assert sampled(results).changes() == [(position - 1, position)]
    assert sampled(results).narrow_largest(fall) == (position - 1, position)
    assert sampled(results).narrow_largest(rise) is None


def test_several_small_steps_are_not_taken_for_the_largest():
    results = [9, 8, 8, 7, 7, 6, 6, 5, 5, 5, 5, 5, 2, 2, 2, 2, 2]
    assert sampled(results).narrow_largest(fall) == (11, 12)


def test_a_long_broken_stretch_is_not_run_whole():
    bisection = sampled([1, *[Skip("broken")] * 50, 0])
    assert bisection.changes() == [(0, 51)]
    assert len(bisection.skipped) < 10
