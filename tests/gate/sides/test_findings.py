"""What `check` finds in two made-up sides: for analysed games, sketches and the rest."""

import pytest
from made_up import GAME, build, case, checked, comparison, failing, inputs, recipe, suggestion

from frameport_eval.gate.sides.analyses import analysis_changes
from frameport_eval.gate.verdict.case import check
from frameport_eval.reach.model import AnalyserCode, CheckoutCode
from frameport_eval.score.split import assign

DEFAULT = {"frame.core": {}}
OPT_IN = {"frame.a": {}}
SETTING = {"adapter.x": {"value": 1}}
THREE_GAMES = ["org.a", "org.b", "org.c"]  # the fewest that have a holdout


def analysed(packages, **keys):
    recipes = [recipe(package, **keys) for package in packages]
    return inputs(recipes, {package: suggestion() for package in packages})


def sketched(**keys):
    return inputs([recipe(**keys)], {})


def without_recipe():
    return inputs([], {GAME: suggestion()})


def described(findings):
    return [(one["kind"], one["item"], one["cause"], one["packages"]) for one in findings]


def held_out():
    games = analysed(THREE_GAMES)
    splits = assign(games.games, games.recipes)
    [package] = [package for package in splits if splits[package] == "holdout"]
    return package


# The analyses.


def test_how_analyses_differ():
    usual = {"libs": ["a"], "extra": {"size": float("nan")}}
    old = {"same": usual, "renewed": usual, "deleted": usual}
    new = {
        "same": {"libs": ["a"], "extra": {"size": float("nan")}},
        "renewed": {"libs": [], "extra": {"size": float("nan"), "x": 1}},
        "added": usual,
    }
    assert analysis_changes(old, new) == {
        "added": {"change": "new", "facts": []},
        "deleted": {"change": "gone", "facts": []},
        "renewed": {"change": "different", "facts": ["extra.x", "libs"]},
    }


def test_a_game_with_no_recipe_may_lose_its_analysis():
    assert failing(comparison(without_recipe(), inputs([], {}), {GAME: build()})) == []


def test_a_game_with_a_recipe_may_not_lose_its_analysis_and_is_named_in_the_holdout_too():
    held = held_out()
    old = analysed(THREE_GAMES)
    others = {package: suggestion() for package in THREE_GAMES if package != held}
    new = inputs(old.recipes.values(), others)
    result = check(case(comparison(old, new)), "dev")
    assert described(result["worse"]) == [("unscored", "its analysis is gone", "analyses", [held])]
    assert result["trailer"] == f"Eval-Allow: {held}"


@pytest.mark.parametrize(("reach", "state"), [("old", "same"), ("new", "not measured")])
def test_only_an_edit_that_the_analyser_reaches_is_called_unmeasured(reach, state):
    compared = comparison(analysed([GAME]), analysed([GAME]), analyser_edited=True)
    compared.earlier.code = CheckoutCode(AnalyserCode({"unity.py": "old"}, "old", ""))
    compared.later.code = CheckoutCode(AnalyserCode({"unity.py": "new"}, reach, ""))
    coverage = checked(compared)["coverage"]
    assert coverage["analyser"] == state
    assert ("not measured" in coverage["text"]) == (state == "not measured")


def test_a_new_fact_that_no_rule_reads_passes_and_counts_as_measured():
    builds = {GAME: build(SETTING)}
    compared = comparison(
        analysed([GAME]),
        analysed([GAME]),
        builds,
        builds,
        middle=builds,
        on_old_recipe=builds,
        analyses={GAME: {"change": "different", "facts": ["extra.fresh"]}},
        suggestions={GAME: suggestion()},
        analyser_edited=True,
        reanalysed_by_new_code=True,
    )
    for side in (compared.earlier, compared.later):
        side.builds.delivery.update(
            settings_call="configuration", install_call="configuration_args", install_parts=["env"]
        )
    result = checked(compared)
    assert result["worse"] == []
    assert result["coverage"]["analyser"] == "measured"
    assert result["coverage"]["limits"] == []


# The code.


def test_the_code_may_not_ignore_a_key_that_only_a_sketched_recipe_uses():
    before = {GAME: build({"device.shared_folder": {"path": "Saves"}})}
    compared = comparison(sketched(), sketched(), before, {GAME: build()})
    assert failing(compared) == []
    compared.later.catalog.keys[GAME]["shared_folder"] = 4
    compared.later.builds.field_patches = {"shared_folder": "device.shared_folder"}
    assert described(failing(compared)) == [("lost", "device.shared_folder", "rules", [GAME])]


def by_code_without_recipe(**changed):
    before = build(DEFAULT | OPT_IN, status="unknown", has_recipe=False)
    after = before | changed
    return comparison(without_recipe(), without_recipe(), {GAME: before}, {GAME: after})


@pytest.mark.parametrize(
    ("changed", "kind", "item", "detail"),
    [
        ({"as_is": True}, "changed", "as_is", "from false to true"),
        ({"overport": False}, "changed", "overport", "from true to false"),
        ({"status": "issues"}, "changed", "status", "from unknown to issues"),
        ({"patches": OPT_IN}, "lost", "frame.core", ""),
    ],
)
def test_what_a_game_with_no_recipe_must_keep(changed, kind, item, detail):
    [finding] = failing(by_code_without_recipe(**changed))
    assert described([finding]) == [(kind, item, "rules", [GAME])]
    assert finding["detail"] == detail


def test_a_game_with_no_recipe_may_lose_a_patch_that_is_no_default():
    result = checked(by_code_without_recipe(patches=DEFAULT))
    assert result["worse"] == []
    assert described(result["losses"]) == [("lost", "frame.a", "rules", [GAME])]


# The recipes.


def test_a_removal_that_is_dropped_from_a_sketched_recipe_is_a_finding():
    old = sketched(frame_remove=["frame.core", "frame.a"])
    before = {GAME: build()}
    after = {GAME: build(DEFAULT)}  # a sketch's build shows only the default patch
    assert described(failing(comparison(old, sketched(), before, after, middle=before))) == [
        ("unremoved", "frame.a", "recipe", [GAME]),
        ("unremoved", "frame.core", "recipe", [GAME]),
    ]


def test_no_date_excuses_a_new_removal_in_a_sketched_recipe():
    new = sketched(frame_remove=["frame.core"], updated="2026-12-01")
    before = {GAME: build(DEFAULT)}
    [finding] = failing(comparison(sketched(), new, before, {GAME: build()}, middle=before))
    assert described([finding]) == [("lost", "frame.core", "recipe", [GAME])]
    assert finding["certain"]


def test_an_edited_recipe_of_the_holdout_is_named():
    held = held_out()
    new = analysed(THREE_GAMES)
    old = new._replace(recipes=new.recipes | {held: recipe(held, frame=["frame.a"])})
    before = {held: build(OPT_IN)}
    compared = comparison(old, new, before, {held: build()}, middle=before)
    result = check(case(compared), "dev")
    assert described(result["worse"]) == [("lost", "frame.a", "recipe", [held])]
