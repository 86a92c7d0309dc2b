"""`lint`, on recipes that we read well and FramePort does not."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from gating import error_of_command
from helpers import DEV, MERGE, SETTINGS_RULES, UNITY_RULES, Project, recipe, slow


class Fault(NamedTuple):
    line: str  # it follows the recipe's package and title
    code: str  # of the warning
    words: str  # that its cause and hint hold


QUEST_FAULTS = [
    Fault("status: works\t", "refused-recipe", "skips the whole recipe"),
    Fault("status: works\t# tested", "refused-recipe", "use spaces, not tabs"),
    Fault("notes: !important fix", "refused-recipe", "skips the whole recipe"),
    Fault(
        "verified: {retested: 2026-09-31}", "refused-recipe", "because of verified, FramePort skips"
    ),
    Fault("origin: user", "refused-recipe", "because of origin, FramePort skips"),
    Fault("shared_folder: Movies", "refused-recipe", "because of shared_folder, FramePort raises"),
    Fault("config_sync: {a.ini: w}", "refused-recipe", "because of config_sync, FramePort raises"),
    Fault(
        "foveation: 'off'\nfoveation_radius: 0.3",
        "refused-recipe",
        "because of foveation, FramePort raises when it installs the game",
    ),
    Fault(
        "frame: [frame.browser_handoff]",
        "unknown-patch",
        "unknown patch frame.browser_handoff; FramePort raises",
    ),
    Fault("notes: 1984", "bad-value", "takes it for text, so it can raise later"),
    Fault("adapter: {haptic_fix: banana}", "bad-value", "raises when it installs the game"),
    Fault("adapter: {haptic_fix: 0.5}", "bad-value", "which FramePort reads as 0"),
    Fault("adapter: {scale: 30}", "bad-value", "above the patch's own maximum"),
    Fault("adapter: {scale: 16:9}", "bad-value", "reads adapter.scale 16:9 as 969"),
    Fault("lepton_env: {A: on}", "bad-value", "reads lepton_env.A on as True"),
    Fault("lepton_env: {B: 010}", "bad-value", "010 as 8"),
    Fault("lepton_env: {C: 1.10}", "bad-value", "1.10 as 1.1"),
    Fault("lepton_env: {A: }", "bad-value", "reads the empty lepton_env.A as None"),
    Fault("config_sync: {a.ini: {w: on}}", "bad-value", "reads config_sync.a.ini.w on as True"),
    Fault(
        "foveation: banana",
        "bad-value",
        "has no mode banana; FramePort raises when it installs the game",
    ),
    Fault("device_files: {../a.cfg: x}", "bad-value", "refuses the name ../a.cfg"),
    Fault("config_sync: {/etc/a.ini: {k: v}}", "bad-value", "refuses the name /etc/a.ini"),
    Fault("device_files: {'C:\\a.cfg': x}", "bad-value", "refuses the name"),
    Fault("alt_overport: [pcvr.revive]", "wrong-platform", "has no effect on a Quest game"),
    Fault("pcvr: [pcvr.xr_timefix]", "wrong-platform", "ignores pcvr for a Quest game"),
    Fault("frame: [pcvr.xr_timefix]", "wrong-platform", "has no effect on a Quest game"),
    Fault("proton_env: {A: b}", "wrong-platform", "ignores proton_env for a Quest game"),
    Fault("frame: [frame.unity_multipass, frame.unity_no_msaa]", "conflict", "reports a conflict"),
    Fault("updated: '2062-10-01'", "future-date", "would take no update"),
]
PC_FAULTS = [
    Fault("proton_env: [A=1]", "refused-recipe", "because of proton_env, FramePort raises"),
    Fault("frame: [frame.unity_no_msaa]", "wrong-platform", "ignores frame for a PC VR game"),
    Fault("pcvr: [frame.unity_no_msaa]", "wrong-platform", "has no effect on a PC VR game"),
    Fault("lepton_env: {A: b}", "wrong-platform", "ignores lepton_env for a PC VR game"),
]
FAULTS = {f"org.made_up{number}": fault for number, fault in enumerate(QUEST_FAULTS)}
FAULTS |= {f"rift.made_up{number}": fault for number, fault in enumerate(PC_FAULTS)}
FINE_LINES = [
    "tested_version: 1.10",
    "updated: 2026-10-05",
    "lepton_env: {A: 1}",
    "adapter: {scale: 1}",
    "frame: []",
    "config_sync: {a.ini: {w: true, h: 2}}",
]
ODD_TITLES = {"1984": "can raise later", "No": "reads title No as False"}


def write_recipe(project, package, line):
    project.write(recipe(package), f"package: {package}\ntitle: T\n{line}\n")


def problems_of(project, code, level=None):
    """What `lint` reports, or only that of one level."""
    problems = json.loads(project.run("lint", "--format", "json", code=code).stdout)["problems"]
    return [problem for problem in problems if level in (None, problem["level"])]


def stem(problem):
    return Path(problem["file"]).name.removesuffix(".yaml")


@pytest.fixture(scope="module")
def faulty(template, tmp_path_factory):
    """The example with a recipe for each of the lines and titles above. None has an analysis."""
    project = Project(shutil.copytree(template, tmp_path_factory.mktemp("faulty") / "project"))
    for package, fault in FAULTS.items():
        write_recipe(project, package, fault.line)
    for number, line in enumerate(FINE_LINES):
        write_recipe(project, f"org.fine{number}", line)
    for title in ODD_TITLES:
        project.write(recipe(f"org.title{title}"), f"package: org.title{title}\ntitle: {title}\n")
    return project


@pytest.fixture(scope="module")
def warnings(faulty):
    """The warnings of one run of `lint`, by package."""
    by_package = {}
    for problem in problems_of(faulty, code=1, level="warning"):
        by_package.setdefault(stem(problem), []).append(problem)
    return by_package


@pytest.mark.parametrize("package", FAULTS)
def test_a_fault_gets_one_warning_on_its_line(warnings, package):
    [warning] = warnings[package]
    assert warning["code"] == FAULTS[package].code
    assert warning["line"] == 3
    assert FAULTS[package].words in f"{warning['cause']}: {warning['hint']}"
    assert "did you mean" not in warning["hint"]


@pytest.mark.parametrize("title", ODD_TITLES)
def test_a_title_that_is_no_text_to_yaml_gets_one_warning(warnings, title):
    [warning] = warnings[f"org.title{title}"]
    assert warning["line"] == 2
    assert ODD_TITLES[title] in warning["cause"]


def test_no_other_recipe_gets_a_warning(warnings):
    assert warnings.keys() - FAULTS.keys() == {f"org.title{title}" for title in ODD_TITLES}


@slow
def test_check_fails_on_every_one_of_those_warnings(faulty):
    result = faulty.json("check", "--against", "HEAD", code=1)
    assert result["lint_warnings"] == len(FAULTS) + len(ODD_TITLES)


def test_a_warning_is_printed_with_its_file_and_line(project):
    project.replace(recipe(DEV), "Quiet Orchard", "1984")
    warning, total = project.run("lint", code=1).stdout.splitlines()
    assert f"{DEV}.yaml:3: warning" in warning
    assert total == "0 errors and 1 warning in 41 recipes."


@slow
def test_a_setting_that_takes_text_is_read_as_text(project):
    setting = """
class Markers(Setting):
    key = "markers"
    params = (Param("value", "str"),)
"""
    project.write(SETTINGS_RULES, project.read(SETTINGS_RULES) + setting)
    for text in ("1,2", "1234", "6ab", "12e45678"):
        project.set_recipe(DEV, adapter={"markers": text})
        assert project.doit("lint", "eval").problems == []
        assert project.game(DEV)["want"]["adapter"] == {"markers": text}
    write_recipe(project, DEV, "adapter: {markers: 0x1F}")
    assert "reads adapter.markers 0x1F as 31" in project.run("lint", code=1).stdout


def test_a_conflict_through_requires_and_a_kind_unlike_the_analysis(project):
    project.replace(UNITY_RULES, '("device.text_input_window",)', '("frame.unity_no_msaa",)')
    project.set_recipe("org.example.new", frame=["frame.unity_text_input", "frame.unity_multipass"])
    project.set_recipe(DEV, kind="rift", pcvr=["pcvr.revive"])
    causes = {one["code"]: one["cause"] for one in problems_of(project, code=1, level="warning")}
    pair = "frame.unity_no_msaa, which frame.unity_text_input requires, and frame.unity_multipass"
    assert pair in causes["conflict"]
    assert "the analysis is of a Quest game" in causes["unlike-analysis"]


def test_these_are_only_noted(project):
    project.set_recipe(
        DEV, frame=["frame.adapter"], frame_remove=["frame.adapter"], engine="Unreal", xr="VrApi"
    )
    project.set_recipe("org.example.porch_cinema", shared_folder={"path": "Movies"})
    project.write("catalog/games/old/x.yaml", "")
    write_recipe(project, "org.cut", "notes: Level #3 crashes")
    notes = project.run("lint").stderr
    for words in (
        "both added and removed",
        "engine is Unreal here",
        "xr is VrApi here",
        "in a subfolder",
        "is not scored",
    ):
        assert re.search(f": note: .*{words}", notes), words
    assert "org.cut.yaml:3: note: notes is cut short at #3" in notes


def test_verbose_names_the_old_analyses(project):
    def renew_all_but_one(rows):
        for package in rows.keys() - {DEV}:
            rows[package]["analysis_version"] = 2

    project.change_rows(renew_all_but_one)
    assert project.json("lint")["old_analyses"] == [DEV]
    assert DEV not in project.run("lint").stdout
    assert re.findall(r"org\.example\.\w+", project.run("lint", "--verbose").stdout) == [DEV]


@slow
def test_a_patch_that_a_key_implies_must_exist(project):
    project.replace("src/frameport/patches/device.py", 'id = "device.shared_folder"', 'id = ""')
    project.set_recipe(DEV, shared_folder={"path": "Movies"})
    assert "KeyError: 'device.shared_folder'" in project.run("lint", code=1).stdout


@slow
def test_a_hidden_recipe_and_a_broken_merge_are_no_recipes_fault(project):
    project.write("catalog/games/.draft.yaml", "package: org.example.draft\ntitle: Draft\n")
    project.replace(MERGE, "entry.use_alt", "entry.usealt")
    hidden, broken = problems_of(project, code=1, level="warning")
    assert hidden["code"] == "file-name"
    assert "org.example.draft" in hidden["cause"]
    assert broken["code"] == "refused-recipe"
    assert "39 recipes, even with only a package" in broken["cause"]


@pytest.mark.skipif(os.name == "nt", reason="needs pipes and devices")
def test_endless_files_and_huge_values_are_refused(project):
    os.mkfifo(project.root / recipe("pipe"))
    (project.root / recipe("zero")).symlink_to("/dev/zero")
    os.mkfifo(project.root / recipe(".hidden"))
    digits = "1" * 20_000
    huge = {
        "org.number": f"adapter: {{scale: {digits}}}",
        "org.text": f"adapter: {{scale: '{digits}x'}}",
        "org.date": f"updated: '{digits}'",
        "org.variable": f"lepton_env: {{A: {digits}}}",
        "org.radius": f"foveation_radius: {digits}.5",
    }
    for package, line in huge.items():
        write_recipe(project, package, line)
    problems = problems_of(project, code=2)
    refused = {stem(problem) for problem in problems if problem["level"] != "note"}
    assert refused == {"pipe", ".hidden", "zero", *huge}
    assert max(len(problem["cause"]) for problem in problems) < 300


@slow
def test_a_recipe_edit_still_costs_eval_no_engine(standin):
    standin.run("lint")
    standin.run("eval")
    standin.calls()
    standin.set_recipe(
        "com.CyanWorlds.Myst", origin="user", frame=["frame.vrapi_bridge", "frame.vrapi_stub"]
    )
    standin.run("eval")
    assert standin.calls() == []


@slow
@pytest.mark.parametrize("command", [["lint"], ["check", "--against", "HEAD"]])
def test_a_missing_dependency_suggests_uv_sync(project, command):
    project.write("src/frameport/install/installer.py", "import made_up_ssh\n")
    error = error_of_command(project, *command)
    assert error["cause"].endswith("(ModuleNotFoundError: No module named 'made_up_ssh')")
    assert error["hint"].startswith("run uv sync")
