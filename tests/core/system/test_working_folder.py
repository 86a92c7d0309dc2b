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
        ["eval-heuristics", "--snapshot", "a.json"],
        ["doit", "-f", CLONE / "dodo.py"],
    ],
    ids=lambda command: command[0],
)
def test_before_a_command(tmp_path, command):
    (folder := tmp_path / "gone").mkdir()
    words = ["sh", "-c", 'rmdir ../gone && exec "$@"', "sh", script(command[0]), *command[1:]]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (2, "", f"{LINE}\n")


def test_during_a_command(project):
    project.add_rule("return None")
    done = project.spy(
        "diff", after="suggest", then=f"import shutil; shutil.rmtree({str(project.root)!r})", code=2
    )
    assert done.problems == [LINE] and not done.stdout and not project.root.exists()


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
    assert log.read_text().endswith(f"{LINE}\n") and "Traceback" not in log.read_text()
    assert not project.root.exists()
