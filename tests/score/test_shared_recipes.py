"""Recipes that were shared from the app, which are scored apart too."""

import pytest
from made_up import inputs, recipe, suggestion

from frameport_eval.core.inputs.recipe import parse_recipe
from frameport_eval.score.evaluation import score_games
from frameport_eval.score.report import evaluate
from frameport_eval.score.screen import shared_rows


@pytest.mark.parametrize(
    ("verified", "issue"),
    [
        ("{date: '2026-10-01', issue: 313}", "313"),
        ("{issue: '#12'}", "#12"),
        ("{issue: null}", ""),
        ("{issue: []}", ""),
        ("{date: '2026-10-01'}", ""),
        ("", ""),
    ],
)
def test_a_recipe_keeps_the_text_of_its_issue(verified, issue):
    file = parse_recipe(f"package: a.b\ntitle: A\nverified: {verified}\n".encode())
    assert file["recipe"]["issue"] == issue


def evaluated(issue):
    """The rules suggest frame.a for two games. Only the first one's recipe lists it, and only that has the issue."""
    recipes = [
        recipe("a.echo", frame=["frame.a"]) | {"issue": issue},
        recipe("a.own", frame=["frame.b"]),
    ]
    given = inputs(recipes, {one["package"]: suggestion("frame.a") for one in recipes})
    return evaluate("all", score_games(given), {})


def test_the_scores_are_given_with_and_without_them_and_the_headline_stays():
    report, summary = evaluated("313")
    assert shared_rows(summary) == [
        ["All, with shared recipes", "2", "1", "50.0%", "1", "50.0%"],
        ["All, without shared recipes", "1", "0", "0.0%", "0", "0.0%"],
        ["Shared recipes alone", "1", "1", "100.0%", "1", "100.0%"],
    ]
    assert [game["shared"] for game in report["games"]] == [True, False]
    unshared_report, unshared_summary = evaluated("")
    assert shared_rows(unshared_summary) == []
    assert all(
        report[key] == unshared_report[key] for key in ("headline", "headline_dated", "by_engine")
    )
