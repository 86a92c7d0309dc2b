"""What `diff` says of the scores."""

import json
import sys

import pytest
from made_up import GAME, TODAY
from two_sides import (
    OTHER,
    THIRD,
    change,
    compare,
    diff_lines,
    diffed,
    game,
    holdout_of,
    no_recipe,
    side,
)

from frameport_eval.core.output import markdown
from frameport_eval.gate.diff import scores_screen, screen

LISTS_A = {"frame": ["frame.a"]}
THREE = (GAME, OTHER, THIRD)  # of which one is in the holdout


def right(package=GAME):
    return game(package=package, recipe=LISTS_A, picks=["frame.a"])


def missed(package=GAME):
    return game(package=package, recipe=LISTS_A)


def f1_before_and_after(effect):
    return [effect["before"]["strict_f1"], effect["after"]["strict_f1"]]


def fixed_and_broken(effect):
    return effect["fixed"], effect["broken"]


def test_a_recipe_edit_only_moves_the_target():
    diff = diffed(change(missed(), game(recipe={"updated": TODAY})))
    assert fixed_and_broken(diff["overall"]) == (0, 0)
    assert diff["overall"]["changed"] == 1
    assert [one["effect"] for one in diff["games"][0]["changes"]] == ["neutral"]


def test_a_rule_that_follows_a_recipe_edit_fixes_the_game():
    diff = diffed(change(game(), right()))
    assert diff["overall"]["fixed"] == 1
    assert diff["catalog"]["broken"] == 0
    assert diff["worse"] == []


def test_the_rules_effect_is_told_from_the_catalogs():
    earlier = side(right(), game(package=OTHER), missed(THIRD))
    later = side(right(), game(package=OTHER, recipe={"frame": ["frame.b"]}), right(THIRD))
    diff = diffed(compare(earlier, later))
    # One right and one missed decision, then two missed ones, and then two right and one missed.
    assert f1_before_and_after(diff["catalog"]) == pytest.approx([2 / 3, 2 / 4])
    assert f1_before_and_after(diff["rules"]) == pytest.approx([2 / 4, 4 / 5])
    assert fixed_and_broken(diff["catalog"]) == (0, 0)
    assert fixed_and_broken(diff["rules"]) == (1, 0)
    assert fixed_and_broken(diff["overall"]) == (1, 0)
    causes = [(one["package"], one["cause"]) for one in diff["games"]]
    assert causes == [(THIRD, "rules"), (OTHER, "catalog")]


def test_added_and_removed_games_are_listed_apart_and_are_no_improvement():
    added = "org.made.added"
    earlier = side(right(), missed(OTHER), missed(THIRD), no_recipe(package=added))
    given_up = game(package=OTHER, recipe={"status": "unsupported"})
    later = side(right(), given_up, no_recipe(package=THIRD), game(package=added))
    diff = diffed(compare(earlier, later))
    assert diff["added"] == {"games": 1, "packages": [added]}
    assert diff["removed"] == {"games": 2, "packages": [OTHER, THIRD]}
    assert f1_before_and_after(diff["own_games"]) == [2 / 4, 1]
    assert scores_screen.headline(diff).text == (
        "all: 0 games fixed, 0 broken; strict F1 no change, dated F1 no change; 1 added, 2 removed"
    )
    assert f"Added (1): {added}." in diff_lines(diff)


def test_the_holdouts_scores_appear_only_as_totals():
    later = side(*map(missed, THREE))
    compared = compare(side(*map(right, THREE)), later)
    [held] = holdout_of(later)

    diff = diffed(compared, split="dev")
    lines = diff_lines(diff, limit=sys.maxsize)
    assert "The change touched the holdout." in lines
    assert held not in " ".join(lines)
    assert held not in json.dumps(diff)
    assert held not in markdown.render(screen.document(diff, sys.maxsize))
    assert [one["package"] for one in diffed(compared, split="holdout")["games"]] == [held]


def test_a_break_in_the_holdout_alone_is_in_the_headline():
    earlier = side(*map(right, THREE))
    [held] = holdout_of(earlier)
    others = [right(package) for package in THREE if package != held]
    diff = diffed(compare(earlier, side(missed(held), *others)), split="dev")
    assert scores_screen.headline(diff).text == (
        "dev: 0 games fixed, 0 broken; strict F1 no change, dated F1 no change; "
        "holdout: 0 fixed, 1 broken"
    )


def test_one_line_says_whether_a_rule_change_helped_and_each_change_has_one_row():
    compared = compare(side(missed(), missed(OTHER)), side(right(), right(OTHER)))
    diff = diffed(compared, split="dev")
    headline = "dev: 2 games fixed, 0 broken; strict F1 +100.0, dated F1 +100.0"
    lines = diff_lines(diff)
    assert lines[0].startswith("Players: ")
    assert lines[1] == headline
    assert f"**{headline}**" in markdown.render(screen.document(diff, 20))
    start = lines.index("How the rules score")
    assert lines[start + 1 : start + 6] == [
        "Patch Fixed Broken Changed, no better or worse",
        "frame.a 2 - -",
        "Decision Change Caused by Games",
        f"frame.a fixed: the rules now suggest it rules 2: {OTHER}, {GAME}",
        "Effect on Games Fixed Broken Strict F1 Dated F1",
    ]


def test_a_recipe_edit_gets_no_tables_of_scores():
    assert "How the rules score" not in diff_lines(diffed(change(game(), missed())))


def test_a_fix_that_reads_the_games_name_gets_a_warning():
    diff = diffed(change(missed(), right()), by_name={GAME: ["frame.a"]})
    assert (
        "Fixed by a rule that reads the game's package name or label, "
        f"which may help no other game: {GAME} (frame.a)."
    ) in diff_lines(diff)
