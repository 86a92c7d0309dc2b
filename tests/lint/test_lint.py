"""Recipes that we read well and FramePort does not."""

import json
import os
import random
import re
import sys

import pytest
import yaml
from helpers import DEV, MERGE, SETTINGS_RULES, UNITY_RULES, call, recipe

from frameport_eval.core.inputs.catalog import case_clashes

PC = "rift.made_up"
# Lines for a recipe that starts with its package and title, and what is said of the first of them.
WARNED = {
    "status: works\t": "skips the whole recipe",
    "status: works\t# tested": "use spaces, not tabs",
    "notes: !important fix": "skips the whole recipe",
    "verified: {retested: 2026-09-31}": "because of verified, FramePort skips",
    "origin: user": "because of origin, FramePort skips",
    "shared_folder: Movies": "because of shared_folder, FramePort raises",
    "config_sync: {a.ini: w}": "because of config_sync, FramePort raises",
    "frame: [frame.browser_handoff]": "unknown patch frame.browser_handoff; FramePort raises",
    "notes: 1984": "takes it for text, so it can raise later",
    "adapter: {haptic_fix: banana}": "raises when it installs the game",
    "adapter: {haptic_fix: 0.5}": "which FramePort reads as 0",
    "adapter: {scale: 30}": "above the patch's own maximum",
    "adapter: {scale: 16:9}": "reads adapter.scale 16:9 as 969",
    "lepton_env: {A: on}": "reads lepton_env.A on as True",
    "lepton_env: {B: 010}": "010 as 8",
    "lepton_env: {C: 1.10}": "1.10 as 1.1",
    "lepton_env: {A: }": "reads the empty lepton_env.A as None",
    "config_sync: {a.ini: {w: on}}": "reads config_sync.a.ini.w on as True",
    "alt_overport: [pcvr.revive]": "has no effect on a Quest game",
    "pcvr: [pcvr.xr_timefix]": "ignores pcvr for a Quest game",
    "frame: [pcvr.xr_timefix]": "has no effect on a Quest game",
    "proton_env: {A: b}": "ignores proton_env for a Quest game",
    "foveation: banana": "has no mode banana; FramePort raises when it installs the game",
    "foveation: 'off'\nfoveation_radius: 0.3": "because of foveation, FramePort raises when it installs the game",
    "frame: [frame.unity_multipass, frame.unity_no_msaa]": "reports a conflict",
    "device_files: {../a.cfg: x}": "refuses the name ../a.cfg",
    "config_sync: {/etc/a.ini: {k: v}}": "refuses the name /etc/a.ini",
    "device_files: {'C:\\a.cfg': x}": "refuses the name",
    "updated: '2062-10-01'": "would take no update",
}
WARNED_ON_PC = {
    "proton_env: [A=1]": "because of proton_env, FramePort raises",
    "frame: [frame.unity_no_msaa]": "ignores frame for a PC VR game",
    "pcvr: [frame.unity_no_msaa]": "has no effect on a PC VR game",
    "lepton_env: {A: b}": "ignores lepton_env for a PC VR game",
}
FINE = (
    "tested_version: 1.10",
    "updated: 2026-10-05",
    "lepton_env: {A: 1}",
    "adapter: {scale: 1}",
    "frame: []",
    "config_sync: {a.ini: {w: true, h: 2}}",
)


def write_all(project, lines, prefix):
    for number, line in enumerate(lines):
        project.write(recipe(f"{prefix}{number}"), f"package: {prefix}{number}\ntitle: T\n{line}\n")


def by_file(problems):
    found = {}
    for problem in problems:
        found.setdefault(os.path.basename(problem["file"]).removesuffix(".yaml"), []).append(
            problem
        )
    return found


def test_each_fault_gets_one_warning_on_its_line_with_no_analysis(project):
    for lines, prefix in ((WARNED, "org.made_up"), (WARNED_ON_PC, PC), (FINE, "org.fine")):
        write_all(project, lines, prefix)
    problems = json.loads(project.run("lint", "--format", "json", code=1).stdout)["problems"]
    found = by_file(problem for problem in problems if problem["level"] == "warning")
    for table, prefix in ((WARNED, "org.made_up"), (WARNED_ON_PC, PC)):
        for number, (line, words) in enumerate(table.items()):
            [problem] = found.pop(f"{prefix}{number}", [{"cause": "", "hint": "", "line": 0}])
            assert words in f"{problem['cause']}: {problem['hint']}" and problem["line"] == 3, line
            assert "did you mean" not in problem["hint"]
    assert not found
    assert "lint has 33 warnings" in project.run("check", "--against", "HEAD", code=1).text


@pytest.mark.parametrize(
    ("title", "words"), [("1984", "can raise later"), ("No", "reads title No as False")]
)
def test_a_title_that_is_no_text_to_yaml(project, title, words):
    project.replace(recipe(DEV), "Quiet Orchard", title)
    [line, _] = project.run("lint", code=1).stdout.splitlines()
    assert f"{DEV}.yaml:3: warning" in line and words in line


def test_a_setting_that_takes_text_is_read_as_text(project):
    added = (
        '\n\nclass Markers(Setting):\n    key = "markers"\n    params = (Param("value", "str"),)\n'
    )
    project.write(SETTINGS_RULES, project.read(SETTINGS_RULES) + added)
    for text in ("1,2", "1234", "6ab", "12e45678"):
        project.set_recipe(DEV, adapter={"markers": text})
        assert not project.doit("lint", "eval").problems and project.game(DEV)["want"][
            "adapter"
        ] == {"markers": text}
    project.write(recipe(DEV), f"package: {DEV}\ntitle: T\nadapter: {{markers: 0x1F}}\n")
    assert "reads adapter.markers 0x1F as 31" in project.run("lint", code=1).stdout


def test_a_conflict_through_requires_and_a_kind_unlike_the_analysis(project):
    project.replace(UNITY_RULES, '("device.text_input_window",)', '("frame.unity_no_msaa",)')
    project.set_recipe("org.example.new", frame=["frame.unity_text_input", "frame.unity_multipass"])
    project.set_recipe(DEV, kind="rift", pcvr=["pcvr.revive"])
    printed = project.run("lint", code=1).stdout
    assert (
        "frame.unity_no_msaa, which frame.unity_text_input requires, and frame.unity_multipass"
        in printed
    )
    assert "the analysis is of a Quest game" in printed


def test_these_are_only_noted(project):
    project.set_recipe(
        DEV, frame=["frame.adapter"], frame_remove=["frame.adapter"], engine="Unreal", xr="VrApi"
    )
    project.set_recipe("org.example.porch_cinema", shared_folder={"path": "Movies"})
    project.write("catalog/games/old/x.yaml", "")
    notes = project.run("lint").stderr
    for words in (
        "both added and removed",
        "engine is Unreal here",
        "xr is VrApi here",
        "in a subfolder",
        "is not scored",
    ):
        assert re.search(f": note: .*{words}", notes), words


def test_verbose_names_the_old_analyses(project):
    def renew_all_but_one(rows):
        for package in rows.keys() - {DEV}:
            rows[package]["analysis_version"] = 2

    project.change_rows(renew_all_but_one)
    assert project.json("lint")["old_analyses"] == [DEV]
    assert DEV not in project.run("lint").stdout
    assert re.findall(r"org\.example\.\w+", project.run("lint", "--verbose").stdout) == [DEV]


def test_a_patch_that_a_key_implies_must_exist(project):
    project.replace("src/frameport/patches/device.py", 'id = "device.shared_folder"', 'id = ""')
    project.set_recipe(DEV, shared_folder={"path": "Movies"})
    assert "KeyError: 'device.shared_folder'" in project.run("lint", code=1).stdout


def test_a_hidden_recipe_and_a_broken_merge_are_no_recipes_fault(project):
    project.write("catalog/games/.draft.yaml", "package: org.example.draft\ntitle: Draft\n")
    project.replace(MERGE, "entry.use_alt", "entry.usealt")
    hidden, broken = sorted(project.run("lint", code=1).stdout.splitlines()[:-1])
    assert (
        "org.example.draft from a hidden file" in hidden
        and "39 recipes, even with only a package" in broken
    )


@pytest.mark.skipif(os.name == "nt", reason="needs pipes and devices")
def test_endless_files_and_huge_values_are_refused(project):
    os.mkfifo(project.root / recipe("pipe"))
    (project.root / recipe("zero")).symlink_to("/dev/zero")
    os.mkfifo(project.root / recipe(".hidden"))
    digits = "1" * 20_000
    values = (
        f"adapter: {{scale: {digits}}}",
        f"adapter: {{scale: '{digits}x'}}",
        f"updated: '{digits}'",
    )
    write_all(
        project,
        (*values, f"lepton_env: {{A: {digits}}}", f"foveation_radius: {digits}.5"),
        "org.huge",
    )
    problems = json.loads(project.run("lint", "--format", "json", code=2).stdout)["problems"]
    assert by_file(p for p in problems if p["level"] != "note").keys() == {
        "pipe",
        ".hidden",
        "zero",
        *(f"org.huge{n}" for n in range(5)),
    }
    assert max(len(problem["cause"]) for problem in problems) < 300


JUDGE = """
import json, sys
sys.path.insert(0, "src")
from frameport.core.library import analysis_from_dict, recipe_to_dict
from frameport.install.installer import install_context
from frameport.patches import base
from frameport.recommend import catalog, engine
rows, failed = json.load(open("../data/analyses.json")), []
for package, like in json.load(open("likes.json")).items():
    try:
        assert catalog.lookup(package)
        build = engine.suggest(analysis := analysis_from_dict(rows[like]["analysis"] | {"package": package}))
        engine.warnings(build, analysis), base.recipe_fingerprint(recipe_to_dict(build), package)
        package.startswith("rift.") or install_context(build)
    except Exception:
        failed.append(package)
print(json.dumps(failed))
"""
KEYS = """title status kind origin engine xr notes updated verified as_is use_alt frame frame_remove device pcvr
    pcvr_remove overport_extra overport_remove alt_overport adapter device_files lepton_env config_sync
    shared_folder proton_env proton_tool foveation foveation_radius foveation_test min_app headset"""
VALUES = """|[]|{}|''|x|5|0|1.5|on|off|null|[x]|[5]|[[]]|[frame.unity_text_input]|[pcvr.revive]
|[frame.adapter, null]|fixed|{a: b}|{a: 5}|{a: [1]}|{a: {b: c}}|{a: null}|{1: 2, b: c}
|{on: x, date: 2026-10-01}|{scale: 0.5}|{haptic_fix: [1]}|2026-10-01
|2026-02-30|!x y|!!set {a}|!!binary eA==|*none|=|<<|x\t|[a=1]|{a: {1: x, b: y}}|{a: 2026-10-01}"""


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_lint_passes_no_recipe_that_frameport_skips_or_raises_on(standin, seed):
    chance, likes = random.Random(seed), {}
    analysed = json.loads(standin.read("../data/analyses.json"))
    originals = [
        path for path in sorted(standin.root.glob("catalog/games/*.yaml")) if path.stem in analysed
    ]
    for number in range(500):
        original = chance.choice(
            originals if number % 4 else [p for p in originals if p.stem.startswith("rift.")]
        )
        likes[package := f"{original.stem}.v{number}"] = original.stem
        changes = {
            key: chance.choice(VALUES.replace("\n", "").split("|"))
            for key in chance.sample(KEYS.split(), 1 + number % 2)
        }
        kept = {
            key: held
            for key, held in yaml.safe_load(original.read_bytes()).items()
            if key not in changes
        }
        lines = "".join(f"{key}: {value}\n" for key, value in changes.items())
        standin.write(recipe(package), yaml.safe_dump(kept | {"package": package}) + lines)
    standin.write("likes.json", json.dumps(likes))
    failed = set(json.loads(call([sys.executable, "-Bc", JUDGE], standin.root).stdout))
    problems = json.loads(standin.run("lint", "--format", "json", code=2).stdout)["problems"]
    flagged = by_file(problem for problem in problems if problem["level"] != "note").keys()
    assert [standin.read(recipe(package)) for package in failed - flagged] == []
    assert len(failed) > 50 and len(likes.keys() - flagged) > 20


def test_a_recipe_edit_still_costs_eval_no_engine(standin):
    standin.run("lint"), standin.run("eval"), standin.calls()
    standin.set_recipe(
        "com.CyanWorlds.Myst", origin="user", frame=["frame.vrapi_bridge", "frame.vrapi_stub"]
    )
    standin.run("eval")
    assert not standin.calls()


@pytest.mark.parametrize(
    ("line", "noted"),
    [
        ("notes: Level #3 crashes", True),
        ("notes: 'Level #3 crashes'", False),
        ("notes: Fine  # as of May", False),
    ],
)
def test_text_that_a_comment_cuts_short_is_noted(project, line, noted):
    write_all(project, [line], "org.cut")
    assert (
        "org.cut0.yaml:3: note: notes is cut short at #3" in project.run("lint").stderr
    ) == noted


def test_two_names_that_differ_only_in_case_get_a_warning():
    [problem] = case_clashes(["games/org.a.Game.yaml", "games/org.a.game.yaml", "games/org.b.yaml"])
    assert (
        problem.level == "warning" and "differs from org.a.Game.yaml only in case" in problem.cause
    )


def test_a_missing_dependency_suggests_uv_sync(project):
    project.write("src/frameport/install/installer.py", "import made_up_ssh\n")
    for command in (["lint"], ["check", "--against", "HEAD"]):
        assert (
            "(ModuleNotFoundError: No module named 'made_up_ssh'): run uv sync"
            in project.run(*command, code=2).stderr
        )
