"""The problems that `lint` reports, from made-up trials and texts."""

import pytest
from made_up import GAME, REGISTRY

from frameport_eval.core.errors import Problem
from frameport_eval.core.inputs.catalog import case_clashes, file_problems
from frameport_eval.core.inputs.recipe import parse_recipe
from frameport_eval.lint.problems import general_problems, recipe_problems

PATH = f"games/{GAME}.yaml"
DECLARED = {
    "field_patches": {"shared_folder": "device.shared_folder"},
    "choices": {},
    "params": {},
    "sliders": {},
    "offered": {},
    "also_sound": {},
}


def parsed(line):
    """A recipe with this as its third line."""
    return parse_recipe(f"package: {GAME}\ntitle: T\n{line}\n".encode())


def trial(**fields):
    """A trial in which nothing is wrong but these fields."""
    return {
        "skipped": False,
        "crash": "",
        "in_install": False,
        "general": False,
        "only_on_sketch": False,
        "key": "",
        "why": "",
        "line": 0,
        "mistyped": {},
        "filled": [],
        "patches": {},
        "conflicts": [],
        "required_by": {},
        "downloadable": True,
        "lacks_alternate": False,
        "ruled_out": {},
    } | fields


def test_a_crash_is_put_on_the_line_of_the_key_at_fault():
    crashed = trial(crash="KeyError: 'device.shared_folder'", key="shared_folder")
    file = parsed("shared_folder: {path: Movies}")
    [problem] = recipe_problems(PATH, file, crashed, DECLARED, REGISTRY, known=[])
    assert problem.code == "refused-recipe"
    assert problem.line == 3
    assert crashed["crash"] in problem.cause


def test_a_known_warning_on_any_line_of_that_key_is_extended_and_not_repeated():
    known = Problem("warning", "unknown-patch", "unknown patch frame.z", "delete it", PATH, 4)
    crashed = trial(crash="KeyError", key="frame")
    file = parsed("frame:\n- frame.z")
    [problem] = recipe_problems(PATH, file, crashed, DECLARED, REGISTRY, [known])
    assert problem._replace(consequence="") == known
    assert "KeyError" in problem.consequence


def test_a_fault_of_the_merge_is_one_warning_for_all_recipes():
    trials = dict.fromkeys(["a.yaml", "b.yaml"], trial(crash="AttributeError", general=True))
    [problem] = general_problems("games", trials, others=[])
    assert problem.level == "warning"
    assert problem.code == "refused-recipe"
    assert problem.file == "games"
    assert "2 recipes" in problem.cause


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("notes: Level #3 crashes", [("note", "bad-value", 3)]),
        ("notes: 'Level #3 crashes'", []),
        ("notes: Fine  # as of May", []),
    ],
)
def test_text_that_a_comment_cuts_short_is_noted(line, expected):
    problems = file_problems(parsed(line), PATH)
    assert [(problem.level, problem.code, problem.line) for problem in problems] == expected


def test_two_names_that_differ_only_in_case_get_a_warning():
    [problem] = case_clashes(["games/org.a.Game.yaml", "games/org.a.game.yaml", "games/org.b.yaml"])
    assert problem.level == "warning"
    assert "differs from org.a.Game.yaml only in case" in problem.cause
