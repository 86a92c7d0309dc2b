"""Files as earlier releases wrote them keep opening whole. `formats/` has a folder for each."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from gating import add_remote, commit, drop_haptic_fix, failing, run_git
from helpers import DEV

from frameport_eval.gate.baseline.file import parse

FIRST = Path(__file__).with_name("formats") / "fa99412"


@pytest.fixture
def project(project):
    shutil.copytree(FIRST, project.root, dirs_exist_ok=True)
    return project


def test_settings_snapshot_and_dates_open_whole(project):
    assert not project.run("eval").problems
    report = project.report()
    assert [game["package"] for game in report["games"]] == sorted(
        json.loads((FIRST / "analyses.json").read_bytes())
    )
    assert project.game(DEV)["analysis_version"] == 2
    then, now = (
        json.loads((folder / "patch-intro-dates.json").read_bytes())
        for folder in (FIRST, project.root)
    )
    assert then.items() <= now.items()


@pytest.mark.parametrize(("folder", "version"), [("fa99412", 1), ("baseline-2", 2)])
def test_an_older_baseline_gives_its_floors_and_splits_and_its_commit_the_rest(
    project, folder, version
):
    shutil.copytree(FIRST.with_name(folder), project.root, dirs_exist_ok=True)
    holding = commit(project)
    written = project.read("eval-baseline.yaml")
    drop_haptic_fix(project)
    commit(project)
    result = project.json("check", code=1)
    assert result["baseline_version"] == version
    assert result["against"]["commit"] == holding
    assert [floor["floor"] for floor in result["floors"]] == [0, 0.46]
    assert ("build changed by code", "adapter.haptic_fix") in failing(result)
    assert parse(written.encode())["splits"][DEV] == "dev"
    assert project.read("eval-baseline.yaml") == written


def test_what_init_wrote_still_gates_a_push(project):
    written = FIRST.with_name("00ccb6b")
    project.write("docs/showcase/demo-analyses.json", project.read("analyses.json"))
    shutil.copy(written / "frameport-eval.toml", project.root)
    commit(project)
    add_remote(project, "main")
    config = (written / "config").read_text().replace("PYTHON", Path(sys.executable).as_posix())
    project.write(
        ".git/config",
        project.read(".git/config") + config.replace("CHECKOUT", project.root.as_posix()),
    )
    project.write(".git/hooks/pre-push", (written / "pre-push").read_bytes())
    (project.root / ".git/hooks/pre-push").chmod(0o755)
    drop_haptic_fix(project)
    commit(project)
    assert "adapter.haptic_fix" in run_git(project.root, "push", "-q", code=1).said
