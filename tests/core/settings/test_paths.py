"""A folder is the same folder however its name is typed."""

import os
from pathlib import Path

import pytest
from gating import delete
from helpers import Project, git, slow

from frameport_eval.core.git import repository
from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings.paths import real_path


def ignores_case(folder):
    return folder.with_name(folder.name.upper()).exists()


@pytest.fixture
def any_case(tmp_path, monkeypatch):
    """Below `tmp_path`, a name in capitals opens the one in small letters, as it does on macOS."""
    lstat = os.lstat

    def lstat_in_any_case(path, **options):
        if Path(path).is_relative_to(tmp_path):
            path = tmp_path / str(Path(path).relative_to(tmp_path)).lower()
        return lstat(path, **options)

    monkeypatch.setattr(os, "lstat", lstat_in_any_case)


def test_a_path_gets_the_spelling_on_disk_as_far_as_it_exists(tmp_path, any_case):
    (tmp_path / "frameport" / "catalog").mkdir(parents=True)
    assert real_path(tmp_path / "FramePort/CATALOG/New") == tmp_path / "frameport/catalog/New"


def test_a_name_that_opens_nothing_is_not_taken_for_one_like_it(tmp_path):
    if ignores_case(tmp_path):
        pytest.skip("needs a file system that tells letter cases apart")
    (tmp_path / "frameport").mkdir()
    assert real_path(tmp_path / "FramePort").name == "FramePort"


def test_the_catalog_of_a_checkout_typed_in_another_case_is_in_git(tmp_path, any_case):
    checkout = tmp_path / "project"
    checkout.mkdir()
    git(checkout, "init", "-q")
    git(checkout, "commit", "-q", "--allow-empty", "-m", "Start")
    settings = resolve({"checkout": "PROJECT"}, tmp_path)
    assert settings.catalog == Path(repository.state(checkout).top, "catalog", "games")


@slow
def test_a_recipe_edit_is_compared_in_a_checkout_typed_in_another_case(project, tmp_path):
    if not ignores_case(tmp_path):
        pytest.skip("needs a file system that ignores letter case")
    delete(project)
    result = Project(tmp_path).json("check", "--checkout", "PROJECT", "--against", "HEAD", code=1)
    assert not result["passed"]
