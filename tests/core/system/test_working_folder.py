"""A working folder that has been removed gives one line, and exit code 2."""

import os
import shutil
import subprocess

import pytest
from helpers import CLONE, script, slow, wait_for

pytestmark = pytest.mark.skipif(
    os.name == "nt", reason="a folder that is in use cannot be removed there"
)

LINE = "error: the working folder no longer exists: change to one that does, and run this again"


@pytest.mark.parametrize(
    "command",
    [
        ["frameport-eval", "eval"],
        pytest.param(["eval-heuristics", "--snapshot", "a.json"], marks=slow),
        pytest.param(["doit", "-f", CLONE / "dodo.py"], marks=slow),
    ],
    ids=lambda command: command[0],
)
def test_before_a_command(tmp_path, command):
    folder = tmp_path / "gone"
    folder.mkdir()
    words = ["sh", "-c", 'rmdir ../gone && exec "$@"', "sh", script(command[0]), *command[1:]]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stdout == ""
    assert done.stderr == f"{LINE}\n"


@slow
def test_during_a_command(project):
    project.add_rule("return None")
    remove = f"import shutil; shutil.rmtree({str(project.root)!r})"
    done = project.spy("diff", after="suggest", then=remove, code=2)
    assert done.problems == [LINE]
    assert not done.stdout
    assert not project.root.exists()


@slow
@pytest.mark.parametrize("case", ["removed", "moved", "only a subfolder"])
def test_under_watch(project, tmp_path, case):
    root = project.root
    if case == "only a subfolder":
        project.root = root / "empty"
        project.root.mkdir()
    log = tmp_path / "log"
    run = project.start("watch", "diff", "--cache", tmp_path / "cache", log=log)
    try:
        wait_for(lambda: "watching for changes" in log.read_text())
        if case == "moved":
            root.rename(tmp_path / "elsewhere")
        else:
            shutil.rmtree(project.root)
        assert run.wait(60) == 2
    finally:
        if run.is_running():
            run.kill()
    assert log.read_text().endswith(f"{LINE}\n")
    assert "Traceback" not in log.read_text()
    assert not project.root.exists()
