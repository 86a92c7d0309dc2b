"""The snapshot that `init` records in git's config, when the clone is not as it was then."""

import json

import pytest
from helpers import git

OTHER_OWNER = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}


@pytest.fixture
def recorded(project):
    """The example, whose only snapshot is named in git's config."""
    git(project.root, "config", "frameport-eval.snapshot", project.root / "analyses.json")
    project.write("frameport-eval.toml", "")
    return project


def error_of(project, *arguments, env=None):
    done = project.run(*arguments, "--format", "json", code=2, env=env)
    [error] = (one for one in json.loads(done.stdout)["problems"] if one["level"] == "error")
    return error


def test_eval_uses_it_in_a_checkout_of_another_user(recorded):
    done = recorded.run("eval", "--format", "json", env=OTHER_OWNER)
    assert json.loads(done.stdout)["result"]["snapshot_packages"] == 41


@pytest.mark.parametrize("command", ["check", "check --against HEAD", "check --push", "init"])
def test_the_gate_names_safe_directory_there(recorded, command):
    assert "safe.directory" in error_of(recorded, *command.split(), env=OTHER_OWNER)["hint"]


def test_a_baselines_floors_alone_do_not_pass_there(recorded):
    recorded.run("accept")
    assert "safe.directory" in error_of(recorded, "check", env=OTHER_OWNER)["hint"]


@pytest.mark.parametrize("command", ["eval", "check --head HEAD"])
def test_after_a_move_the_error_names_the_key(recorded, tmp_path, command):
    git(recorded.root, "config", "frameport-eval.snapshot", tmp_path / "old" / "analyses.json")
    assert "--unset frameport-eval.snapshot" in error_of(recorded, *command.split())["hint"]


def test_a_typed_snapshot_is_not_blamed_on_gits_config(recorded):
    assert "git" not in error_of(recorded, "eval", "--snapshot", "typo.json")["hint"]
