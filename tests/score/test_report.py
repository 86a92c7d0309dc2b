"""Adding scores up: shared recipes, the runtime scope, and what a platform alone gets right."""

import pytest
from made_up import GAME, REGISTRY, inputs, recipe, suggestion
from scoring import evaluated, games
from zips import refusal

from frameport_eval.score.model import ReportedGame
from frameport_eval.score.screen import shared_rows
from frameport_eval.score.tasks import check_runtime_only


def with_issue(issue):
    """The rules pick frame.a for two games. Only the recipe with the issue lists it."""
    echo = recipe("a.echo", frame=["frame.a"]) | {"issue": issue}
    own = recipe("a.own", frame=["frame.b"])
    return evaluated(games((echo, ["frame.a"]), (own, ["frame.a"])))


def test_the_scores_are_given_with_and_without_shared_recipes():
    report, summary = with_issue("313")
    assert shared_rows(summary) == [
        ["All, with shared recipes", "2", "1", "50.0%", "1", "50.0%"],
        ["All, without shared recipes", "1", "0", "0.0%", "0", "0.0%"],
        ["Shared recipes alone", "1", "1", "100.0%", "1", "100.0%"],
    ]
    assert [game["shared"] for game in report["games"]] == [True, False]


def test_being_shared_changes_no_headline():
    shared, _ = with_issue("313")
    unshared, summary = with_issue("")
    assert shared_rows(summary) == []
    for key in ("headline", "headline_dated", "by_engine"):
        assert shared[key] == unshared[key]


def test_the_runtime_list_says_what_is_scored_apart():
    wanting = recipe(adapter={"x": 1, "scale": 2}, foveation="fixed", use_alt=True)
    given = games((wanting, []))._replace(runtime_only=("adapter.x", "foveation"))
    report, _ = evaluated(given)
    assert report["runtime_only"] == ["adapter.x", "foveation"]
    assert report["runtime"]["per_patch"].keys() == {"adapter.x", "device.foveation"}
    assert report["headline"]["per_patch"].keys() == {"use_alt", "adapter.scale"}


def test_a_typo_in_the_runtime_list_is_an_error():
    problem = refusal(check_runtime_only, ["usealt"], REGISTRY)
    assert (problem.code, problem.hint) == ("bad-setting", "did you mean use_alt?")


def test_the_strict_f1_is_also_given_without_what_the_platform_alone_gets_right():
    flat = suggestion(defaults=["frame.core"], flat=True)
    recipes = [recipe("a.flat"), recipe(frame=["frame.a", "frame.b"])]
    report, _ = evaluated(inputs(recipes, {"a.flat": flat, GAME: suggestion("frame.a")}))
    assert report["headline"]["patches"]["f1"] == pytest.approx(4 / 5)
    assert report["platform"] == {"games": 1, "decisions": 1, "f1_without": pytest.approx(2 / 3)}


def test_a_reported_game_has_the_keys_of_its_type_and_no_others():
    report, _ = with_issue("313")
    assert report["games"][0].keys() == ReportedGame.__annotations__.keys()
