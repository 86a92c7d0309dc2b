"""What a verdict covers, and what it does not."""

import pytest
from made_up import GAME, checked
from two_sides import OTHER, THIRD, compare, game, no_recipe, side, sketch

from frameport_eval.gate.releases.model import Download, Release
from frameport_eval.gate.sides.model import LastBuild
from frameport_eval.reach.model import AnalyserCode, CheckoutCode

UNBUILT = "1 game that the earlier side cannot build"


def test_the_line_counts_the_games_and_names_those_that_wait():
    games = side(game(), sketch(package=OTHER), no_recipe(package=THIRD))
    release = Release("v1", downloads={OTHER: Download("refused", "it is too new")})
    coverage = checked(compare(games, games), release=release)["coverage"]
    assert coverage["text"] == (
        "2 recipes: 1 on an analysis, 1 on a sketch; 1 game with no recipe; 1 edit tried on v1; "
        f"1 recipe waits for the next release ({OTHER})"
    )
    assert coverage["limits"] == []


@pytest.mark.parametrize(
    ("earlier", "limit"),
    [
        (
            {"code": CheckoutCode(AnalyserCode({}, "another reach", ""))},
            "the analyser's change was not measured",
        ),
        (
            {"delivery": {"settings_call": "adapter_settings"}},
            "most adapter defaults were not compared, as a side has no configuration()",
        ),
        (
            {"delivery": {"install_parts": []}},
            "the install step was not compared, as a side has no install_context()",
        ),
        (
            {"delivery": {"install_call": "install_context"}},
            "the install step was compared only in part, as a side has no configuration_args()",
        ),
        (
            {"last_builds": {GAME: LastBuild("a" * 40, other_recipe=False)}},
            f"{UNBUILT} compared with an ancestor's build",
        ),
        ({"last_builds": {GAME: None}}, f"no earlier build to compare for {UNBUILT}"),
        ({"passed_over": ["why"]}, "1 later commit cannot run, so an ancestor was compared"),
    ],
)
def test_what_was_not_compared_is_named(earlier, limit):
    compared = compare(side(game(), **earlier), side(game()))
    assert checked(compared)["coverage"]["limits"] == [limit]
