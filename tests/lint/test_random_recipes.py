"""`lint` against the reference's own loader, on recipes with random faults."""

import json
import random
import sys
from pathlib import Path

import pytest
import yaml
from helpers import call, recipe, slow

# Prints the packages that FramePort skips or raises on.
JUDGE = """
import json, sys
sys.path.insert(0, "src")
from frameport.core.library import analysis_from_dict, recipe_to_dict
from frameport.install.installer import install_context
from frameport.patches import base
from frameport.recommend import catalog, engine
rows = json.load(open("../data/analyses.json"))
failed = []
for package, original in json.load(open("originals.json")).items():
    try:
        assert catalog.lookup(package)
        analysis = analysis_from_dict(rows[original]["analysis"] | {"package": package})
        build = engine.suggest(analysis)
        engine.warnings(build, analysis)
        base.recipe_fingerprint(recipe_to_dict(build), package)
        if not package.startswith("rift."):
            install_context(build)
    except Exception:
        failed.append(package)
print(json.dumps(failed))
"""
KEYS = """
    title status kind origin engine xr notes updated verified as_is use_alt frame frame_remove
    device pcvr pcvr_remove overport_extra overport_remove alt_overport adapter device_files
    lepton_env config_sync shared_folder proton_env proton_tool foveation foveation_radius
    foveation_test min_app headset
"""
VALUES = """|[]|{}|''|x|5|0|1.5|on|off|null|[x]|[5]|[[]]|[frame.unity_text_input]|[pcvr.revive]
|[frame.adapter, null]|fixed|{a: b}|{a: 5}|{a: [1]}|{a: {b: c}}|{a: null}|{1: 2, b: c}
|{on: x, date: 2026-10-01}|{scale: 0.5}|{haptic_fix: [1]}|2026-10-01
|2026-02-30|!x y|!!set {a}|!!binary eA==|*none|=|<<|x\t|[a=1]|{a: {1: x, b: y}}|{a: 2026-10-01}"""


def with_random_values(chance, file, package, number_of_keys):
    """A recipe's text under another package, with random values for some keys."""
    values = VALUES.replace("\n", "").split("|")
    content = yaml.safe_load(file.read_bytes()) | {"package": package}
    lines = ""
    for key in chance.sample(KEYS.split(), number_of_keys):
        content.pop(key, None)
        lines += f"{key}: {chance.choice(values)}\n"
    return yaml.safe_dump(content) + lines


@slow
@pytest.mark.parametrize("seed", range(2))
def test_lint_passes_no_recipe_that_frameport_skips_or_raises_on(standin, seed):
    chance = random.Random(seed)
    analysed = json.loads(standin.read("../data/analyses.json"))
    files = sorted(standin.root.glob("catalog/games/*.yaml"))
    files = [file for file in files if file.stem in analysed]
    pc_files = [file for file in files if file.stem.startswith("rift.")]
    originals = {}
    for number in range(500):
        file = chance.choice(files if number % 4 else pc_files)
        package = f"{file.stem}.v{number}"
        originals[package] = file.stem
        standin.write(recipe(package), with_random_values(chance, file, package, 1 + number % 2))
    standin.write("originals.json", json.dumps(originals))

    failed = set(json.loads(call([sys.executable, "-Bc", JUDGE], standin.root).stdout))
    problems = json.loads(standin.run("lint", "--format", "json", code=2).stdout)["problems"]
    flagged = {Path(problem["file"]).stem for problem in problems if problem["level"] != "note"}
    assert [standin.read(recipe(package)) for package in failed - flagged] == []
    assert len(failed) > 50
    assert len(originals.keys() - flagged) > 20
