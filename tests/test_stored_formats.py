"""Files as earlier releases wrote them keep opening whole. `formats/` has a folder for each."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import DEV

FIRST = Path(__file__).with_name("formats") / "fa99412"


@pytest.fixture
def project(project):
    shutil.copytree(FIRST, project.root, dirs_exist_ok=True)
    return project


def test_settings_snapshot_and_dates_open_whole(project):
    assert not project.run("eval").problems
    report = project.report()
    assert [game["package"] for game in report["games"]] == sorted(json.loads((FIRST / "analyses.json").read_bytes()))
    assert project.game(DEV)["analysis_version"] == 2
    then, now = (json.loads((folder / "patch-intro-dates.json").read_bytes()) for folder in (FIRST, project.root))
    assert then.items() <= now.items()


def test_a_version_1_baseline_passes_unchanged_code_and_fails_a_loss(project):
    assert "Check passed" in project.run("check").stdout
    project.replace("src/frameport/patches/settings.py", "libOVRPlugin.so", "nothing")
    assert "adapter.haptic_fix" in project.run("check", code=1).stdout


def test_a_version_2_baseline_opens_whole(project):
    shutil.copytree(FIRST.with_name("baseline-2"), project.root, dirs_exist_ok=True)
    assert "is left as it is" in project.run("accept").text
    project.set_recipe("org.example.glacier_karaoke", frame=[])
    assert "through a recipe edit with no new date" in project.run("check", code=1).text
