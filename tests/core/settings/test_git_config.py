"""The snapshot that `init` records in git's config, when the clone is not as it was then."""

import json

import pytest
from helpers import git, slow

from frameport_eval.core.errors import Problem
from frameport_eval.core.resolution import resolve, with_git_config_hints

OTHER_OWNER = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}


@pytest.fixture
def clone(tmp_path):
    """An empty checkout, whose git config names a snapshot."""
    (tmp_path / "src" / "frameport").mkdir(parents=True)
    git(tmp_path, "init", "-q")
    git(tmp_path, "config", "frameport-eval.snapshot", tmp_path / "private.json")
    return tmp_path


@pytest.fixture
def recorded(project):
    """The example, whose only snapshot is named in git's config."""
    git(project.root, "config", "frameport-eval.snapshot", project.root / "analyses.json")
    project.write("frameport-eval.toml", "")
    return project


def hint_for_unreadable_snapshot(settings):
    problem = Problem("error", "cannot-read", "it is gone", "check it", str(settings.snapshot))
    [named] = with_git_config_hints([problem], settings)
    return named.hint


def error_of(project, *arguments, env=None):
    done = project.run(*arguments, "--format", "json", code=2, env=env)
    [error] = [one for one in json.loads(done.stdout)["problems"] if one["level"] == "error"]
    return error


def test_it_is_found_in_a_checkout_of_another_user(clone, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert resolve({}, clone).snapshot == clone / "private.json"


def test_if_it_cannot_be_read_the_hint_names_the_key(clone):
    assert "--unset frameport-eval.snapshot" in hint_for_unreadable_snapshot(resolve({}, clone))


def test_a_typed_snapshot_is_not_blamed_on_gits_config(clone):
    settings = resolve({"snapshot": "typo.json"}, clone)
    assert settings.snapshot == clone / "typo.json"
    assert hint_for_unreadable_snapshot(settings) == "check it"


@slow
def test_eval_uses_it_in_a_checkout_of_another_user(recorded):
    done = recorded.run("eval", "--format", "json", env=OTHER_OWNER)
    assert json.loads(done.stdout)["result"]["snapshot_packages"] == 41


@slow
@pytest.mark.parametrize("command", ["check", "check --against HEAD", "check --push", "init"])
def test_the_gate_names_safe_directory_there(recorded, command):
    assert "safe.directory" in error_of(recorded, *command.split(), env=OTHER_OWNER)["hint"]


@slow
def test_a_baselines_floors_alone_do_not_pass_there(recorded):
    recorded.run("accept")
    assert "safe.directory" in error_of(recorded, "check", env=OTHER_OWNER)["hint"]


@pytest.mark.parametrize("command", ["eval", pytest.param("check --head HEAD", marks=slow)])
def test_after_a_move_the_error_names_the_key(recorded, tmp_path, command):
    git(recorded.root, "config", "frameport-eval.snapshot", tmp_path / "old" / "analyses.json")
    assert "--unset frameport-eval.snapshot" in error_of(recorded, *command.split())["hint"]
