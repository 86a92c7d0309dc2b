"""The arithmetic, against independent oracles, and the corners of the ground truth."""

import hashlib

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from frameport_eval.core.inputs.recipe import parse_recipe
from frameport_eval.core.settings.options import RUNTIME_ONLY
from frameport_eval.history import bisection
from frameport_eval.score.evaluation import Inputs, score_games
from frameport_eval.score.metrics import GameTally, compare, f1_interval, total, wilson
from frameport_eval.score.split import assign

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
decisions = st.dictionaries(st.sampled_from("abcde"), st.sampled_from([1, 2]))


@seeded
@given(st.lists(st.tuples(decisions, decisions), min_size=1, max_size=8))
def test_micro_scores_agree_with_scikit_learn(games):
    labels = MultiLabelBinarizer(classes=[f"{name}{value}" for name in "abcde" for value in (1, 2)])
    want, got = (
        labels.fit_transform([[f"{k}{v}" for k, v in game[side].items()] for game in games])
        for side in (0, 1)
    )
    expected = precision_recall_fscore_support(want, got, average="micro", zero_division=0)[:3]
    ours = total([compare(*game) for game in games])
    assert [ours["patches"][name] for name in ("precision", "recall", "f1")] == pytest.approx(
        expected
    )
    assert ours["exact"] == (want == got).all(axis=1).sum()
    assert ours["f1_interval"][0] - 1e-4 <= ours["patches"]["f1"] <= ours["f1_interval"][1] + 1e-4


@seeded
@given(st.integers(1, 300).flatmap(lambda games: st.tuples(st.integers(0, games), st.just(games))))
def test_wilson_agrees_with_scipy(case):
    exact, games = case
    assert wilson(exact / games, games) == pytest.approx(
        tuple(binomtest(exact, games).proportion_ci(method="wilson"))
    )


def coverage(games, jaccard, correlation, trials=1500):
    """Made-up games of uneven size, whose decisions go right or wrong together."""
    random = numpy.random.default_rng(7)
    shape = 1 / correlation - 1
    sizes = random.geometric(1 / 5, (trials, games))
    right = random.binomial(
        sizes, random.beta(jaccard * shape, (1 - jaccard) * shape, (trials, games))
    )
    ends = numpy.array(
        [
            f1_interval(list(map(GameTally, *trial)))
            for trial in zip(right.tolist(), sizes.tolist(), strict=True)
        ]
    )
    truth = 2 * jaccard / (1 + jaccard)
    return ((ends[:, 0] <= truth) & (truth <= ends[:, 1])).mean()


@pytest.mark.parametrize("games", [5, 13, 50])
def test_the_f1_interval_covers_the_truth(games):
    found = [
        coverage(games, jaccard, correlation)
        for jaccard in (0.3, 0.6, 0.9)
        for correlation in (0.02, 0.3, 0.6)
    ]
    assert min(found) >= 0.92 and 0.94 <= numpy.mean(found) <= 0.985


@seeded
@given(
    st.dictionaries(
        st.text(min_size=1, max_size=6),
        st.sampled_from(["Unity", "Unreal", "Other", "Kiln"]),
        max_size=30,
    )
)
def test_each_engine_group_holds_out_its_lowest_digests_in_any_order(engines):
    games = {package: {"engine": engine} for package, engine in engines.items()}
    splits = assign(games, games)
    assert list(splits.items()) == list(
        assign(dict(reversed(games.items())), games | {"unanalysed": {}}).items()
    )
    for group in ({"Unity"}, {"Unreal"}, {"Other", "Kiln"}):
        members = sorted(
            (p for p in engines if engines[p] in group),
            key=lambda p: hashlib.sha256(p.encode()).hexdigest(),
        )
        held = round(len(members) / 5)
        assert [splits[package] for package in members] == ["holdout"] * held + ["dev"] * (
            len(members) - held
        )


def score(text, got=(), defaults=(), dates=(), uncommitted=(), **facts):
    names = (
        "frame.a32_bridge",
        "frame.launcher",
        "frame.x",
        "frame.default",
        "adapter.y",
        "device.toggled",
        "patch_alt",
    )
    registry = {
        name: {
            "category": name.partition(".")[0] if "." in name else "overport",
            "default_on": name in ("frame.default", "frame.launcher"),
            "needs_vr": True,
            "works_on_a32": name == "frame.a32_bridge",
            "toggled": name == "device.toggled",
        }
        for name in names
    }
    entry = parse_recipe(f"package: p\ntitle: P\nverified: {{date: 2026-10-05}}\n{text}".encode())[
        "recipe"
    ]
    answer = {
        "got": {"patches": dict(got), "alt": [], "use_alt": False, "unsupported": False},
        "defaults": {name: {} for name in defaults},
        **dict.fromkeys(("only_32bit", "flat", "has_info_category"), False) | facts,
    }
    games = {"p": {"engine": "Unity", "converted": False, "analysis_version": None}}
    calendar = {"dates": dict(dates), "uncommitted": list(uncommitted)}
    [game] = score_games(
        Inputs(
            games,
            {"p": entry},
            {"registry": registry, "suggestions": {"p": answer}},
            calendar,
            RUNTIME_ONLY,
        )
    )
    return game["score"]


@pytest.mark.parametrize(
    ("day", "gap"),
    [("2026-10-04", False), ("2026-10-05", False), ("2026-10-06", True), (None, False)],
)
def test_only_a_later_day_is_newer(day, gap):
    dated = score("", {"frame.x": {}}, dates={"frame.x": day})["headline_dated"]
    assert (bool(dated["gap"]), dated["exact"]) == (gap, gap)


def test_an_uncommitted_patch_is_newer_than_any_entry():
    assert score("", {"frame.x": {}}, uncommitted=["frame.x"])["headline_dated"]["gap"] == {
        "frame.x": True
    }


def test_a_pick_is_inherited_only_if_the_entry_is_silent_and_it_is_not_toggled():
    picks = {"adapter.y": {"value": 1}, "device.toggled": {}}
    assert score("", picks)["headline_dated"]["gap"] == {"adapter.y": 1}
    dated = score("adapter: {y: 2}", picks)["headline_dated"]
    assert (dated["gap"], dated["missing"], dated["extra"]) == (
        {},
        {"adapter.y": 2},
        {"adapter.y": 1, "device.toggled": True},
    )


@pytest.mark.parametrize("facts", [{}, {"flat": True}, {"only_32bit": True}])
def test_an_unknown_id_is_a_miss_through_every_filter(facts):
    dated = score(
        "pcvr: [pcvr.typo]\nadapter: {typo: 1}", dates={"pcvr.typo": "2027-01-01"}, **facts
    )["headline_dated"]
    assert {"pcvr.typo", "adapter.typo"} <= dated["missing"].keys()


def test_a_32_bit_game_wants_the_bridge_unless_it_removes_it():
    text = "frame: [frame.x]\nalt_overport: [patch_alt]\n"
    assert score(text, only_32bit=True)["headline"]["missing"].keys() == {"frame.a32_bridge"}
    kept = score(text + "frame_remove: [frame.a32_bridge]", only_32bit=True)
    assert kept["headline"]["missing"].keys() == {"frame.x", "alt:patch_alt"}


@pytest.mark.parametrize("info", [True, False])
def test_a_flat_app_keeps_the_launcher_only_with_an_info_category(info):
    defaults = ("frame.default", "frame.launcher")
    missing = score(
        "", {name: {} for name in defaults}, defaults, flat=True, has_info_category=info
    )["headline"]["missing"]
    assert missing.keys() == {"remove:frame.default"} | (
        set() if info else {"remove:frame.launcher"}
    )


@pytest.mark.parametrize(
    ("commits", "points", "expected"),
    [(3, 20, [0, 1, 2]), (9, 3, [0, 4, 8]), (9, 2, [0, 8]), (9, 1, [8]), (9, 0, []), (0, 5, [])],
)
def test_a_history_is_sampled_evenly(commits, points, expected):
    assert bisection.sample(range(commits), points) == expected
