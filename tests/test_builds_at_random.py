"""After random edits, `diff` reports what calling the engine directly shows."""

import json
import random
import sys

import pytest
from helpers import ENGINE, MERGE, SETTINGS_RULES, UNITY_RULES, call, git, recipe

TEXT_INPUT = '    id = "frame.unity_text_input"\n'
ASK_DIRECTLY = """
import json, sys
sys.path.insert(0, "src")
from frameport.core.library import analysis_from_dict
from frameport.recommend import engine
found = {}
for package, row in json.load(open("analyses.json")).items():
    try:
        made = engine.suggest(analysis := analysis_from_dict(row["analysis"]))
        flags = {flag: getattr(made, flag) for flag in ("use_alt", "as_is", "overport", "status")}
        parts = made.patches | {f"alt:{patch}": {} for patch in made.alt_patches} | flags
        found[package] = [parts, engine.warnings(made, analysis)]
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


@pytest.mark.parametrize("seed", range(4))
def test_diff_reports_exactly_the_builds_that_differ(project, seed):
    chance, packages = random.Random(seed), sorted(json.loads(project.read("analyses.json")))
    before = json.loads(call([sys.executable, "-Bc", ASK_DIRECTLY], project.root).stdout)
    for _ in range(3):
        git(project.root, "reset", "-q", "--hard"), git(project.root, "clean", "-qf")
        for file, old, new in chance.sample(CODE_EDITS, chance.randint(0, 2)):
            project.replace(file, old, new)
        for package in chance.sample(packages, 5):
            project.set_recipe(package, **chance.choice(RECIPE_EDITS))
        (project.root / recipe(chance.choice(packages))).unlink(missing_ok=True)
        after = json.loads(call([sys.executable, "-Bc", ASK_DIRECTLY], project.root).stdout)
        whole = {package: (before[package], after[package]) for package in packages if after[package]}
        differing = {
            (p, item)
            for p, ((old, _), (new, _)) in whole.items()
            for item in old | new
            if old.get(item) != new.get(item)
        }
        warned = {(p, text) for p, ((_, old), (_, new)) in whole.items() for text in new if text not in old}

        diff = project.json("diff", "--split", "all")
        assert {(package, row["patch"]) for row in diff["players"] for package in row["packages"]} == differing
        findings = [(one["kind"], package, one["item"]) for one in diff["worse"] for package in one["packages"]]
        assert {(package, text) for kind, package, text in findings if kind == "warning"} == warned
        assert {package for kind, package, _ in findings if kind == "crash"} == set(packages) - whole.keys()
