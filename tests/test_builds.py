"""What players get: edits that `diff` must report and `check` must fail, and honest ones that it must pass."""

import json
import random
import sys
from datetime import date

import pytest
from helpers import DEV, ENGINE, MERGE, SETTINGS_RULES, UNITY_RULES, call, git, recipe

PC_RULES, KILN = "src/frameport/patches/pcvr.py", "org.example.ember_climb"
RALLY, UNANALYSED = "org.example.tin_comet_rally", "org.example.crossword_volcano"
FOR_ALL = '"scale"\n\n    def detect(self, a):\n        return Suggestion("All.", {"value": 0.1})\n'
TEXT_INPUT = '    id = "frame.unity_text_input"\n'
RULES, UNDATED = "through the rules or the engine", "through a recipe edit with no new date"


def edit(file, old, new):
    return lambda project: project.replace(file, old, new)


def strict_on_unreal(project):
    project.replace(UNITY_RULES, TEXT_INPUT, f"{TEXT_INPUT}    strict = True\n")


def never_needed(project):
    project.set_recipe("rift.example_zeppelin_mechanic", pcvr=[])
    project.set_recipe(KILN, frame=["frame.vrapi_bridge", "frame.unity_text_input"])


# Each is an edit, what `check` says of it, and a game that it names.
HARMFUL = {
    "a typo in the merge": (
        edit(MERGE, "entry.use_alt", "entry.usealt"),
        "the engine raises for 37 games (AttributeError",
        RALLY,
    ),
    "no inheriting": (edit(MERGE, '"adapter", "device"', '"device"'), f"lose adapter.haptic_fix, {RULES}", RALLY),
    "entry.frame ignored": (edit(MERGE, " + entry.frame + ", " + "), f"lose frame.unity_no_msaa, {RULES}", RALLY),
    "a patch turns strict": (strict_on_unreal, f"1 game loses frame.unity_text_input, {RULES}", KILN),
    "a new requires": (
        edit(UNITY_RULES, '"frame.unity_no_msaa"\n', '"frame.unity_no_msaa"\n    requires = ("frame.unreal_audio",)\n'),
        f"gain frame.unreal_audio, {RULES}",
        RALLY,
    ),
    "a new conflict": (
        edit(UNITY_RULES, '"frame.unity_no_msaa"\n', '"frame.unity_no_msaa"\n    conflicts = ("frame.adapter",)\n'),
        'get the new warning "frame.unity_no_msaa conflicts with frame.adapter."',
        RALLY,
    ),
    "a value for all": (edit(SETTINGS_RULES, '"scale"\n', FOR_ALL), f"gain adapter.scale = 0.1, {RULES}", RALLY),
    "a PC VR pick": (
        edit(PC_RULES, 'a.xr == "OpenXR"', "False"),
        f"loses pcvr.xr_timefix, {RULES}",
        "rift.example_zeppelin_mechanic",
    ),
    "a fix deleted": (lambda p: p.set_recipe(RALLY, frame=[]), f"1 game loses frame.unity_no_msaa, {UNDATED}", RALLY),
    "as_is": (
        lambda p: p.set_recipe(RALLY, as_is=True),
        f"as_is changes from false to true for 1 game, {UNDATED}",
        RALLY,
    ),
    "use_alt": (
        lambda p: p.set_recipe(RALLY, use_alt=True),
        f"use_alt changes from false to true for 1 game, {UNDATED}",
        RALLY,
    ),
    "a file's content": (
        edit(recipe(KILN), "bloom = 0", "bloom = 1"),
        f"device.files changes in kiln.cfg for 1 game, {UNDATED}",
        KILN,
    ),
}


@pytest.mark.parametrize("case", HARMFUL)
def test_diff_and_both_checks_name_the_games_and_the_cause(project, case):
    change, said, game = HARMFUL[case]
    never_needed(project)
    project.commit()
    project.run("accept")
    change(project)
    everything = ("--split", "all", "--verbose")
    shown = project.run("diff", *everything)
    assert (
        "WORSE" in shown.text.partition("all: ")[0]
        and game in shown.text
        and (UNDATED not in said or "0 games fixed" in shown.text)
    )
    for reference in ([], ["--against", "HEAD"]):
        checked = project.run("check", *reference, *everything, code=1)
        [line] = (line for line in checked.text.split(" - ") if said in line)
        assert game in line and ("move updated or verified.date forward" in checked.text) == (UNDATED in said)
        assert project.json("check", *reference, "--split", "all", code=1)["worse"] == project.report("diff")["worse"]
    assert said in project.run("accept", *everything).text
    project.run("check", "--against", "HEAD", code=1)


HONEST = {
    "verified again": lambda p: p.set_recipe(RALLY, verified={"date": "2026-12-01"}),
    "a verified patch": lambda p: p.set_recipe(RALLY, frame=["frame.unity_no_msaa", "frame.vrapi_bridge"]),
    "a dated removal": lambda p: p.set_recipe(RALLY, frame=[], updated="2026-12-01"),
    "a first recipe": lambda p: p.set_recipe("org.example.lemon_orbit", status="works"),
    "a dated unsupported": lambda p: p.set_recipe(KILN, status="unsupported", updated="2026-12-01"),
    "an inherited pick listed": lambda p: p.set_recipe(RALLY, adapter={"refresh_rate": 90, "haptic_fix": 1}),
    "prose": lambda p: p.set_recipe(RALLY, notes="Runs well."),
}


@pytest.mark.parametrize("case", HONEST)
def test_an_honest_edit_passes(project, case):
    project.run("accept")
    HONEST[case](project)
    assert "WORSE" not in project.run("diff").text
    assert all("Check passed" in project.run("check", *more).text for more in ([], ["--against", "HEAD"]))


def test_a_second_edit_on_one_day_is_dated_too(project):
    project.set_recipe(RALLY, updated=date.today().isoformat())
    project.commit(date.today().isoformat())
    project.set_recipe(RALLY, frame=[])
    project.run("check", "--against", "HEAD")


def test_a_recipe_edit_does_not_hide_what_the_rules_did_to_the_same_game(project):
    project.replace(
        SETTINGS_RULES, '"libOVRPlugin.so" in a.libs', '"libOVRPlugin.so" in a.libs and "comet" not in a.package'
    )
    project.set_recipe(RALLY, adapter={}, updated="2026-12-01")
    text = project.run("check", "--against", "HEAD", code=1).text
    assert f"loses adapter.haptic_fix, {RULES}: {RALLY}" in text and "refresh_rate" not in text


def test_allow_excuses_a_patch_or_a_game_but_never_a_crash(project):
    project.replace(SETTINGS_RULES, "libOVRPlugin.so", "nothing")
    project.set_recipe(KILN, frame=[])
    against = ("check", "--against", "HEAD", "--allow", "adapter.haptic_fix")
    assert "allowed: 10 games lose adapter.haptic_fix" in project.run(*against, code=1).text
    project.run(*against, "--allow", KILN)
    assert "did you mean adapter.haptic_fix?" in project.run(*against, "--allow", "adapter.haptik_fix", code=1).stderr
    project.replace(MERGE, "    pc = ", f"    assert a.package != '{KILN}'\n    pc = ")
    assert (
        "the engine raises for 1 game"
        in project.doit("check", "against=HEAD", f"allow=adapter.haptic_fix,{KILN}", code=1).text
    )


def test_recipes_with_no_analysis_are_listed_and_checked_against_a_revision(project):
    project.set_recipe(UNANALYSED, frame=[])
    project.set_recipe("org.example.brand_new", status="works")
    (project.root / recipe("org.example.mirror_maze_janitor")).unlink()
    text = project.run("diff").text
    for row in (f"{UNANALYSED} changed, no analysis", "brand_new added, no analysis", "janitor deleted, no analysis"):
        assert row in text
    text = project.run("check", "--against", "HEAD", code=1).text
    assert f"loses frame.unity_text_input, {UNDATED}: {UNANALYSED}" in text and "brand_new" not in text
    assert "1 recipe was deleted: org.example.mirror_maze_janitor" in text


def test_a_patchs_new_revision_is_a_rebuild_and_no_harm(project):
    project.replace(UNITY_RULES, '"frame.unity_no_msaa"\n', '"frame.unity_no_msaa"\n    revision = 2\n')
    assert "the same builds for all 41 analysed games; 3 will be offered a rebuild." in project.run("diff").text
    project.run("check", "--against", "HEAD")


def test_what_is_not_measured_and_a_fix_by_name_are_said(project):
    assert "analyser" not in project.run("diff").text
    project.replace("src/frameport/analysis/detect.py", "libvideo.so", "libmovie.so")
    project.replace(UNITY_RULES, '        if a.engine == "Unity":', '        if a.label != "Quiet Orchard":')
    text = project.run("diff").text
    assert (
        "The analyser has changed" in text
        and "package name or label, which may help no other game: Quiet Orchard" in text
    )


def test_a_checkout_that_cannot_be_asked_has_unknown_builds(project):
    """The example of the first release had no loader."""
    project.write("src/frameport/recommend/catalog.py", "TOGGLED_DEVICE = ('device.text_input_window',)\n")
    project.write(MERGE, "merge = None\n")
    project.replace(ENGINE, "use_catalog and (entry := catalog.lookup(a.package))", "entry := None")
    project.commit()
    for command in (["accept"], ["diff"], ["check"], ["check", "--against", "HEAD"], ["explain", DEV]):
        assert "unknown, since" in (text := project.run(*command).text) and "the same builds" not in text
    assert "builds are unknown" in project.run("lint").stderr
    project.replace(UNITY_RULES, ">= 4", ">= 8")
    assert "lost the right decision frame.unity_no_msaa" in project.run("check", code=1).text


def test_eval_pays_for_no_build(standin):
    standin.run("eval")
    assert not {"merge", "load", "lookup"} & set(standin.calls())
    assert "the same builds for all 70 analysed games" in standin.run("diff").text and "merge" in standin.calls()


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
