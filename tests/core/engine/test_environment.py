"""The variables that a worker gets."""

import pytest

from frameport_eval.core.engine.environment import declared_variables, worker_environment


@pytest.mark.parametrize(
    ("name", "is_declared", "is_passed"),
    [
        ("FRAMEPORT_SWITCH", True, True),
        ("PYTHONOPTIMIZE", True, True),
        ("TMPDIR", False, True),
        ("MY_SWITCH", False, False),
    ],
)
def test_a_variable_of_the_users(tmp_path, monkeypatch, name, is_declared, is_passed):
    monkeypatch.setenv(name, "1")
    assert (name in declared_variables()) == is_declared
    assert (name in worker_environment(tmp_path, tmp_path, whole=False)) == is_passed
    assert worker_environment(tmp_path, tmp_path, whole=True)[name] == "1"


@pytest.mark.parametrize("whole", [False, True])
def test_the_users_shell_cannot_change_a_fixed_variable(tmp_path, monkeypatch, whole):
    names = {"FRAMEPORT_HOME", "FRAMEPORT_CATALOG_URL", "PYTHONHASHSEED"}
    for name in names:
        monkeypatch.setenv(name, "7")
    variables = worker_environment(tmp_path / "home", tmp_path, whole)
    assert variables["FRAMEPORT_HOME"] == str(tmp_path / "home")
    assert variables["PYTHONHASHSEED"] == "0"
    assert "FRAMEPORT_CATALOG_URL" not in variables
    assert names.isdisjoint(declared_variables())
