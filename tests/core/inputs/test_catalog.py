"""The catalog folder: which files are recipes, and what they must be called."""

from pathlib import Path

import pytest
from helpers import DEV
from recipe_cases import CLEAN, check_files

from frameport_eval.core.inputs import catalog


def test_hidden_files_are_not_listed_but_misnamed_recipes_are(tmp_path):
    for name in ("._resource_fork.yaml", "a.yaml", "b.yml", "c.yaml.txt", "README.md"):
        (tmp_path / name).touch()
    listed = [Path(path).name for path in catalog.recipe_paths(tmp_path)]
    assert listed == ["a.yaml", "b.yml", "c.yaml.txt"]
    assert catalog.strays(tmp_path) == []


@pytest.mark.parametrize("name", [f"{DEV}.yml", f"{DEV}.yaml.txt"])
def test_a_file_with_another_ending_is_not_read(name):
    checked = check_files({name: CLEAN, "a.b.yaml": "package: a.b\ntitle: A\n"})
    [problem] = checked.problems
    assert (problem.level, problem.code, problem.line) == ("warning", "file-name", 1)
    assert Path(problem.file).name == name
    assert "not read" in problem.cause
    assert checked.recipe is None


def test_a_file_that_is_not_named_after_its_package_is_read_with_a_warning():
    checked = check_files({"orchard.yaml": CLEAN})
    [problem] = checked.problems
    assert (problem.level, problem.code, problem.line) == ("warning", "file-name", 1)
    assert problem.hint == f"name it {DEV}.yaml"
    assert checked.recipe["package"] == DEV


def test_two_files_for_one_package_are_refused():
    problems = check_files({f"{DEV}.yaml": CLEAN, "second.yaml": CLEAN}).problems
    [error] = [problem for problem in problems if problem.level == "error"]
    assert (error.code, Path(error.file).name, error.line) == ("repeated-package", "second.yaml", 1)
    assert f"{DEV}.yaml" in error.cause


def test_an_empty_catalog_has_nothing_to_score():
    [problem] = check_files({}).problems
    assert (problem.level, problem.code) == ("error", "nothing-to-score")
