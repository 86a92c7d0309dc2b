"""After random edits, `diff` reports what calling the engine directly shows."""

import json
import os
import random
import sys

import pytest
from helpers import ENGINE, MERGE, SETTINGS_RULES, UNITY_RULES, call, git, recipe

TEXT_INPUT = '    id = "frame.unity_text_input"\n'
ASK_DIRECTLY = """
import json, pathlib, sys, yaml
sys.path.insert(0, "src")
from frameport.core.library import analysis_from_dict, recipe_to_dict
from frameport.game_update import configuration
from frameport.recommend import engine
files = pathlib.Path("catalog/games").iterdir()
recipes = [yaml.load(file.read_bytes(), yaml.CSafeLoader) for file in files]
sketches = {}
for one in recipes:
    sketches[one["package"]] = {key: one[key] for key in ("package", "engine", "xr") if key in one}
rows = {package: row["analysis"] for package, row in json.load(open("analyses.json")).items()}
found = {}
for package, facts in (sketches | rows).items():
    try:
        made = engine.suggest(analysis := analysis_from_dict(facts))
        flags = {flag: getattr(made, flag) for flag in ("use_alt", "as_is", "overport", "status")}
        parts = made.patches | {f"alt:{patch}": {} for patch in made.alt_patches} | flags
        if not package.startswith("rift."):
            for name, value in configuration(recipe_to_dict(made))["settings"].items():
                parts[f"adapter.{name}"] = value
        found[package] = {"parts": parts, "warnings": engine.warnings(made, analysis)}
    except Exception:
        found[package] = None
print(json.dumps(found))
"""
CODE_EDITS = [
    (MERGE, '"adapter", "device"', '"device"'),
    (MERGE, " + entry.frame + ", " + "),
    (MERGE, "list(entry.alt_overport)", "[]"),
    (MERGE, "entry.foveation_radius", "1 / len(entry.frame)"),
    (MERGE, "    pc = ", "    assert a.engine != 'Other' or len(a.package) % 3\n    pc = "),
    (UNITY_RULES, ">= 4", ">= 2"),
    (UNITY_RULES, TEXT_INPUT, f'{TEXT_INPUT}    conflicts = ("adapter.haptic_fix",)\n'),
    (UNITY_RULES, 'requires = ("device.text_input_window",)', 'requires = ("frame.vrapi_bridge",)'),
    (SETTINGS_RULES, '{"value": 1}', '{"value": len(a.package) % 2}'),
    (ENGINE, "recipe.overport = [], False", "recipe.overport = [], True"),
]
DEFAULT_EDITS = [
    ('"scale": 1.0', '"scale": 0.9'),
    ('"refresh_rate": 72.0, ', ""),
    ('{"ref', '{"haptic_fix": 1, "ref'),
]
ANALYSIS_EDITS = [
    {"libs": []},
    {"unity_msaa_levels": 4},
    {"engine": "Unreal"},
    {"abis": ["armeabi-v7a"]},
    {"extra": {}},
]
UNANALYSED = ["org.example.crossword_volcano", "org.example.mirror_maze_janitor"]
RECIPE_EDITS = [
    {"frame": ["frame.unity_multipass", "frame.unity_no_msaa"]},
    {"frame_remove": ["frame.launcher"]},
    {"adapter": {"haptic_fix": 0}},
    {"status": "issues"},
    {"use_alt": True},
    {"lepton_env": {"A": "1"}},
    {"origin": "user"},
    {"notes": "Only prose."},
]


def ask_directly(project):
    env = {"FRAMEPORT_NO_CATALOG_UPDATE": "1"}
    return json.loads(call([sys.executable, "-Bc", ASK_DIRECTLY], project.root, env=env).stdout)


def edit_at_random(project, chance, packages):
    for file, old, new in chance.sample(CODE_EDITS, chance.randint(0, 2)):
        project.replace(file, old, new)
    if chance.random() < 0.5:
        project.replace(SETTINGS_RULES, *chance.choice(DEFAULT_EDITS))
    for package in (*chance.sample(packages, 5), chance.choice(UNANALYSED)):
        project.set_recipe(package, **chance.choice(RECIPE_EDITS))
    (project.root / recipe(chance.choice(packages))).unlink(missing_ok=True)
    renewed = {package: chance.choice(ANALYSIS_EDITS) for package in chance.sample(packages, 4)}

    def renew(rows):
        for package, facts in renewed.items():
            rows[package]["analysis"].update(facts)

    project.change_rows(renew)


def expected_changes(before, after):
    """The packages with each part that differs, with each new warning, and those that crash."""
    parts = set()
    warnings = set()
    crashes = set()
    for package, new in after.items():
        if new is None:
            crashes.add(package)
            continue
        old = before[package]
        for item in old["parts"] | new["parts"]:
            if old["parts"].get(item) != new["parts"].get(item):
                parts.add((package, item))
        warnings.update((package, text) for text in new["warnings"] if text not in old["warnings"])
    return parts, warnings, crashes


def reported_changes(diff):
    """The same, as `diff` reports them."""
    parts = set()
    for group in diff["players"]:
        # "unchanged" is about a remove list, and the installer is not asked directly.
        if group["change"] != "unchanged" and group["patch"] != "window":
            parts.update((package, group["patch"]) for package in group["packages"])
    warnings = set()
    crashes = set()
    for finding in diff["worse"]:
        if finding["kind"] == "warning":
            warnings.update((package, finding["item"]) for package in finding["packages"])
        elif finding["kind"] == "crash":
            crashes.update(finding["packages"])
    return parts, warnings, crashes


@pytest.mark.parametrize("seed", range(int(os.environ.get("FRAMEPORT_EVAL_SEEDS", 2))))
@pytest.mark.slow
def test_diff_reports_exactly_the_builds_that_differ(project, seed):
    chance = random.Random(seed)
    packages = sorted(json.loads(project.read("analyses.json")))
    before = ask_directly(project)
    assert len(before) == 43
    assert all(before.values())
    for _ in range(3):
        git(project.root, "reset", "-q", "--hard")
        git(project.root, "clean", "-qf")
        edit_at_random(project, chance, packages)
        expected = expected_changes(before, ask_directly(project))
        assert reported_changes(project.json("diff", "--split", "all")) == expected
