"""An installed copy runs the example in an empty folder, and doit reads its own clone."""

import os
import shutil
import sys

import pytest
from helpers import CLONE, SETTINGS_RULES, Project, call, copy_clone, git, script

pytestmark = pytest.mark.slow

SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def _assert_a_variable_is_an_input(program, project):
    """The checkout runs with the tool's own interpreter, among whose libraries the tool is."""
    project.replace(
        SETTINGS_RULES,
        '"libOVRPlugin.so" in a.libs',
        "__import__('os').getenv('FRAMEPORT_OFF') is None",
    )
    project.commit()
    project.replace(SETTINGS_RULES, "FRAMEPORT_OFF", "FRAMEPORT_GONE")
    for variables, code in (({}, 0), ({"FRAMEPORT_GONE": "1"}, 1), ({}, 0)):
        call([program, "check", "--against", "HEAD"], project.root, code, variables)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_example(tmp_path, source, clean_reports):
    clone = copy_clone(tmp_path / "clone")
    environment = tmp_path / "environment"
    empty = tmp_path / "empty"
    if source == "wheel":
        # The wheel is built from the sdist.
        call([script("uv"), "build", "--quiet", "--python", sys.executable], clone)
        [package] = clone.glob("dist/*.whl")
    else:
        git(clone, "init", "-q")
        Project(clone).commit()
        package = f"git+{clone.as_uri()}"
    call([script("uv"), "venv", "--python", sys.executable, environment], tmp_path)
    call([script("uv"), "pip", "install", "--python", environment, package], tmp_path)
    shutil.rmtree(clone, ignore_errors=True)

    empty.mkdir()
    program = shutil.which("frameport-eval", path=environment / SCRIPTS)
    for command in ("eval", "fit-report"):
        assert call([program, command], empty).on_example
    assert Project(empty).reports() == clean_reports
    call([program, "report"], empty)
    call([program, "example", "copy"], empty)
    _assert_a_variable_is_an_input(program, Project(empty / "copy"))
    recipes = list(CLONE.glob("catalog/games/*.yaml"))
    assert len(list(empty.glob("copy/catalog/games/*.yaml"))) == len(recipes)


def test_doit_reads_its_own_clones_catalog_under_an_installed_copy(tmp_path):
    clone = copy_clone(tmp_path / "clone")
    environment = tmp_path / "environment"
    call([script("uv"), "venv", "--python", sys.executable, environment], tmp_path)
    call([script("uv"), "pip", "install", "--python", environment, clone], tmp_path)
    doit = shutil.which("doit", path=environment / SCRIPTS)
    project = Project(clone)
    project.cache = clone / "cache"

    assert "installed copy" not in call([doit, "eval"], clone).stderr
    recipes = project.report()["catalog_packages"]
    for file in sorted(clone.glob("catalog/games/*.yaml"))[:9]:
        file.unlink()
    call([doit, "eval"], clone)
    assert project.report()["catalog_packages"] == recipes - 9
    call([doit, "example", "dir=../copy"], clone)
    assert len(list(tmp_path.glob("copy/catalog/games/*.yaml"))) == recipes - 9

    name = "frameport_eval/__init__.py"
    project.write(name, project.read(name) + "# edited\n")
    said = call([doit, "eval"], clone).stderr
    assert "this installed copy of frameport-eval runs, and its code differs" in said
