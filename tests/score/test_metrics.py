"""The arithmetic of the scores, against independent oracles."""

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from frameport_eval.score.metrics import GameTally, compare, f1_interval, total, wilson

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
decisions = st.dictionaries(st.sampled_from("abcde"), st.sampled_from([1, 2]))
LABELS = ["a1", "a2", "b1", "b2", "c1", "c2", "d1", "d2", "e1", "e2"]


def as_matrix(games):
    """A row for each game's decisions, with a column for each name and value."""
    rows = []
    for game in games:
        rows.append([f"{name}{value}" for name, value in game.items()])
    return MultiLabelBinarizer(classes=LABELS).fit_transform(rows)


@seeded
@given(st.lists(st.tuples(decisions, decisions), min_size=1, max_size=8))
def test_micro_scores_agree_with_scikit_learn(games):
    wanted = as_matrix(want for want, _ in games)
    picked = as_matrix(got for _, got in games)
    precision, recall, f1, _ = precision_recall_fscore_support(
        wanted, picked, average="micro", zero_division=0
    )
    ours = total([compare(want, got) for want, got in games])
    assert ours["patches"]["precision"] == pytest.approx(precision)
    assert ours["patches"]["recall"] == pytest.approx(recall)
    assert ours["patches"]["f1"] == pytest.approx(f1)
    assert ours["exact"] == (wanted == picked).all(axis=1).sum()
    low, high = ours["f1_interval"]
    assert low - 1e-4 <= ours["patches"]["f1"] <= high + 1e-4


@seeded
@given(st.data())
def test_wilson_agrees_with_scipy(data):
    games = data.draw(st.integers(1, 300))
    exact = data.draw(st.integers(0, games))
    expected = binomtest(exact, games).proportion_ci(method="wilson")
    assert wilson(exact / games, games) == pytest.approx(tuple(expected))


def coverage(games, jaccard, correlation, trials=1500):
    """How often the interval holds the true F1.

    The made-up games are of uneven size, and one game's decisions go right or wrong together.
    """
    random = numpy.random.default_rng(7)
    shape = 1 / correlation - 1
    sizes = random.geometric(1 / 5, (trials, games))
    chances = random.beta(jaccard * shape, (1 - jaccard) * shape, (trials, games))
    rights = random.binomial(sizes, chances)
    truth = 2 * jaccard / (1 + jaccard)
    covered = 0
    for right, decided in zip(rights.tolist(), sizes.tolist(), strict=True):
        low, high = f1_interval(list(map(GameTally, right, decided)))
        if low <= truth <= high:
            covered += 1
    return covered / trials


@pytest.mark.parametrize("games", [5, 13, 50])
def test_the_f1_interval_covers_the_truth(games):
    found = []
    for jaccard in (0.3, 0.6, 0.9):
        for correlation in (0.02, 0.3, 0.6):
            found.append(coverage(games, jaccard, correlation))
    assert min(found) >= 0.92
    assert 0.94 <= numpy.mean(found) <= 0.985
