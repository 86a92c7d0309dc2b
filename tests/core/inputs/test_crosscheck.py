"""Recipes and analyses, held against each other and against the engine."""

from pathlib import Path

import pytest
from helpers import DEV
from recipe_cases import CLEAN, Mistake, assert_reports, check, check_files, edited, scored

from frameport_eval.core.inputs import crosscheck
from frameport_eval.core.inputs.recipe import parse_recipe
from frameport_eval.score.metrics import summed

SNAPSHOT = Path("analyses.json")
TYPOS = {
    "frame.unity_multipas": Mistake(
        edited("unity_text_input", "unity_multipas"),
        "unknown-patch",
        5,
        "did you mean frame.unity_multipass?",
    ),
    "adapter.haptics_fix": Mistake(
        edited("haptic_fix", "haptics_fix"), "unknown-patch", 7, "did you mean haptic_fix?"
    ),
}


@pytest.mark.parametrize("typo", TYPOS)
def test_a_typo_gets_a_warning_and_never_helps_the_score(typo):
    mistake = TYPOS[typo]
    [problem] = check(mistake.content).problems
    assert_reports(problem, "warning", mistake)
    clean = scored(CLEAN)["score"]
    with_typo = scored(mistake.content)["score"]
    for scope in ("headline", "headline_dated"):
        assert typo in with_typo[scope]["missing"]
        assert summed([with_typo[scope]])["f1"] < summed([clean[scope]])["f1"]


def test_a_package_in_another_letter_case_than_its_analysis_is_not_its_recipe():
    checked = check_files({f"{DEV.upper()}.yaml": edited(DEV, DEV.upper())})
    [problem] = checked.problems
    assert (problem.level, problem.code, problem.line) == ("warning", "unlike-analysis", 1)
    assert problem.hint == f"write {DEV}"
    assert checked.recipe is None


def test_old_and_unlisted_analyses_get_a_note_each():
    games = {DEV: {"analysed_by": 1}, "a.b": {"analysed_by": 2}, "c.d": {"analysed_by": None}}
    files = {f"{DEV}.yaml": parse_recipe(CLEAN.encode())}
    old, unlisted = crosscheck.check_snapshot(SNAPSHOT, games, files, {"analysis_version": 2})
    assert (old.level, old.code) == ("note", "old-analyses")
    assert old.cause.startswith("1 analysis is older")
    assert (unlisted.level, unlisted.code) == ("note", "no-recipe")
    assert unlisted.cause.startswith("2 analyses have")


def test_analyses_and_recipes_of_different_games_leave_nothing_to_score():
    [problem] = crosscheck.check_overlap(SNAPSHOT, games={"a.b": {}}, recipes={"c.d": {}})
    assert (problem.level, problem.code) == ("error", "nothing-to-score")
