"""Installed outside the clone, the commands run the example in an empty folder."""

import shutil
import sys

import pytest
from helpers import CLONE, Project, call, copy_clone, git, script

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_example(tmp_path, source, clean_reports):
    clone, environment, empty = copy_clone(tmp_path / "clone"), tmp_path / "environment", tmp_path / "empty"
    if source == "wheel":
        call([script("uv"), "build", "--quiet", "--python", sys.executable], clone)  # the wheel is built from the sdist
        [package] = clone.glob("dist/*.whl")
    else:
        git(clone, "init", "-q")
        Project(clone).commit()
        package = f"git+{clone.as_uri()}"
    call([script("uv"), "venv", "--python", sys.executable, environment], tmp_path)
    call([script("uv"), "pip", "install", "--python", environment, package], tmp_path)
    shutil.rmtree(clone, ignore_errors=True)

    empty.mkdir()
    [program] = (
        found for folder in ("bin", "Scripts") if (found := shutil.which("frameport-eval", path=environment / folder))
    )
    for command in ("eval", "fit-report"):
        assert call([program, command], empty).on_example
    assert Project(empty).reports() == clean_reports
    call([program, "report"], empty)
    call([program, "example", "copy"], empty)
    assert len(list(empty.glob("copy/catalog/games/*.yaml"))) == len(list(CLONE.glob("catalog/games/*.yaml")))
