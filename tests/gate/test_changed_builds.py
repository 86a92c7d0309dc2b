"""Edits of the example, built by its real engine: those that `check` must fail, and must pass."""

import pytest
from gating import failing
from helpers import DEV, ENGINE, MERGE, RALLY, SETTINGS_RULES, UNITY_RULES, recipe, slow

AGAINST = ("check", "--against", "HEAD")
PC_RULES = "src/frameport/patches/pcvr.py"
CATALOG = "src/frameport/recommend/catalog.py"
KILN = "org.example.ember_climb"
FOR_ALL = '"scale"\n\n    def detect(self, a):\n        return Suggestion("All.", {"value": 0.1})\n'
TEXT_INPUT = '    id = "frame.unity_text_input"\n'
RULES = "through the rules or the engine"
BY_RECIPE = "through a recipe edit"


def edit(file, old, new):
    return lambda project: project.replace(file, old, new)


def edit_recipe(package=RALLY, **keys):
    return lambda project: project.set_recipe(package, **keys)


def declare_for_no_msaa(line):
    return edit(UNITY_RULES, '"frame.unity_no_msaa"\n', f'"frame.unity_no_msaa"\n    {line}\n')


def strict_on_unreal(project):
    project.replace(UNITY_RULES, TEXT_INPUT, f"{TEXT_INPUT}    strict = True\n")


def prepare(project):
    """Give one game only what the rules pick, and another a patch that does not apply to it."""
    project.set_recipe("rift.example_zeppelin_mechanic", pcvr=[])
    project.set_recipe(KILN, frame=["frame.vrapi_bridge", "frame.unity_text_input"])


# Each is an edit, what `check` says of it, and a game that it names.
HARMFUL = {
    "a typo in the merge": (
        edit(MERGE, "entry.use_alt", "entry.usealt"),
        "games (AttributeError",
        RALLY,
    ),
    "no inheriting": (
        edit(MERGE, '"adapter", "device"', '"device"'),
        f"lose adapter.haptic_fix, {RULES}",
        RALLY,
    ),
    "entry.frame ignored": (
        edit(MERGE, " + entry.frame + ", " + "),
        f"lose frame.unity_no_msaa, {RULES}",
        RALLY,
    ),
    "a patch turns strict": (
        strict_on_unreal,
        f"1 game loses frame.unity_text_input, {RULES}",
        KILN,
    ),
    "a new requires": (
        declare_for_no_msaa('requires = ("frame.unreal_audio",)'),
        f"gain frame.unreal_audio, {RULES}",
        RALLY,
    ),
    "a new conflict": (
        declare_for_no_msaa('conflicts = ("frame.adapter",)'),
        'get the new warning "frame.unity_no_msaa conflicts with frame.adapter."',
        RALLY,
    ),
    "a value for all": (
        edit(SETTINGS_RULES, '"scale"\n', FOR_ALL),
        f"gain adapter.scale = 0.1, {RULES}",
        RALLY,
    ),
    "a PC VR pick": (
        edit(PC_RULES, 'a.xr == "OpenXR"', "False"),
        f"loses pcvr.xr_timefix, {RULES}",
        "rift.example_zeppelin_mechanic",
    ),
    "a fix deleted": (
        edit_recipe(frame=[]),
        f"1 game loses frame.unity_no_msaa, {BY_RECIPE}",
        RALLY,
    ),
    "as_is": (
        edit_recipe(as_is=True),
        f"as_is changes from false to true for 1 game, {BY_RECIPE}",
        RALLY,
    ),
    "use_alt": (
        edit_recipe(use_alt=True),
        f"use_alt changes from false to true for 1 game, {BY_RECIPE}",
        RALLY,
    ),
    "a file's content": (
        edit(recipe(KILN), "bloom = 0", "bloom = 1"),
        f"device.files changes in kiln.cfg for 1 game, {BY_RECIPE}",
        KILN,
    ),
}


@slow
@pytest.mark.parametrize("case", HARMFUL)
def test_diff_and_both_checks_name_the_games_and_the_cause(project, case):
    change, said, game = HARMFUL[case]
    prepare(project)
    project.commit()
    project.run("accept")
    change(project)
    everything = ("--split", "all", "--verbose")
    assert game in project.run("diff", *everything).text
    diff = project.report("diff")
    assert diff["worse_games"]
    if BY_RECIPE in said:
        assert diff["overall"]["fixed"] == 0
    for command in (["check"], AGAINST):
        checked = project.run(*command, *everything, code=1)
        [line] = [line for line in checked.text.split(" - ") if said in line]
        assert game in line
        assert project.json(*command, "--split", "all", code=1)["worse"] == diff["worse"]
    assert said in project.run("accept", *everything).text
    project.run(*AGAINST, code=1)


HONEST = {
    "verified again": edit_recipe(verified={"date": "2026-12-01"}),
    "a verified patch": edit_recipe(frame=["frame.unity_no_msaa", "frame.vrapi_bridge"]),
    "a first recipe": edit_recipe("org.example.lemon_orbit", status="works"),
    "an inherited pick listed": edit_recipe(adapter={"refresh_rate": 90, "haptic_fix": 1}),
    "prose": edit_recipe(notes="Runs well."),
}


@slow
@pytest.mark.parametrize("case", HONEST)
def test_an_honest_edit_passes(project, case):
    project.run("accept")
    HONEST[case](project)
    assert project.json("diff")["worse_games"] == 0
    assert project.json("check")["passed"]
    assert project.json(*AGAINST)["passed"]


def test_an_edit_cannot_switch_the_gate_off(project):
    project.run("accept")
    project.replace(CATALOG, "def lookup", "def find")
    for command in (["check"], AGAINST):
        [finding] = project.json(*command, code=1)["worse"]
        assert (finding["type"], finding["games"]) == ("not comparable", 43)


@slow
def test_a_checkout_that_cannot_be_asked_has_unknown_builds(project):
    """The example of the first release had no loader."""
    project.write(CATALOG, "TOGGLED_DEVICE = ('device.text_input_window',)\n")
    project.write(MERGE, "merge = None\n")
    project.replace(ENGINE, "use_catalog and (entry := catalog.lookup(a.package))", "entry := None")
    project.commit()
    for command in (["accept"], ["diff"], ["check"], AGAINST, ["explain", DEV]):
        text = project.run(*command).text
        assert "unknown, since" in text
        assert "the same builds" not in text
    assert "builds are unknown" in project.run("lint").stderr
    project.replace(UNITY_RULES, ">= 4", ">= 8")
    assert ("worse decision", "frame.unity_no_msaa") in failing(project.json("check", code=1))


@slow
def test_a_deleted_patch_is_asked_of_the_release_and_hides_none_of_a_recipes_edits(project):
    project.replace(UNITY_RULES, 'id = "frame.unity_no_msaa"', 'id = ""')
    project.set_recipe(RALLY, frame=["frame.vrapi_bridge"])
    diff = project.json("diff", "--split", "all")
    groups = [group for group in diff["players"] if RALLY in group["packages"]]
    assert {(group["patch"], group["change"], group["cause"]) for group in groups} == {
        ("frame.unity_no_msaa", "lost", "recipe"),
        ("frame.vrapi_bridge", "gained", "recipe"),
    }
    [deleted] = [finding for finding in diff["worse"] if finding["type"] == "patch deleted"]
    assert deleted["detail"] == "v0.3.0 has it"


@slow
def test_a_renamed_recipe_is_compared_with_the_deleted_one_of_its_title(project):
    moved = "org.example.moved"
    project.write(recipe(moved), project.read(recipe(RALLY)).replace(RALLY, moved))
    (project.root / recipe(RALLY)).unlink()
    project.run(*AGAINST, "--allow", RALLY)
    project.set_recipe(moved, frame=[])
    result = project.json(*AGAINST, "--allow", RALLY, code=1)
    assert ("edit with no trailer", "frame.unity_no_msaa") in failing(result)


@slow
def test_a_fresh_install_of_the_release_loses_the_live_fixes_of_a_recipe_it_cannot_use(project):
    new = "org.example.new"
    project.set_recipe(new, status="works", frame=["frame.vrapi_bridge"])
    for package in (DEV, KILN):
        project.set_recipe(package, lepton_env={"FIX": "1"}, updated="2026-12-01")
    project.commit()
    project.set_recipe(new, min_app="0.4.0")
    project.set_recipe(KILN, min_app="0.4.0")
    project.set_recipe(DEV, frame=["frame.stable_android_id"])  # which the release lacks

    lost = {}
    for finding in project.json(*AGAINST, code=1)["worse"]:
        assert finding["type"] == "release loses a fix"
        assert finding["fresh_install"]
        for package in finding["packages"]:
            lost.setdefault(package, []).append(finding["item"])
    assert lost[DEV] == ["device.lepton_env"]
    assert lost[KILN] == ["device.lepton_env"]
    assert "frame.vrapi_bridge" in lost[new]
    # Had the fixes never gone live, the recipes could wait.
    assert new in project.json("check", "--against", "HEAD^")["coverage"]["waiting"]


@slow
def test_eval_pays_for_no_build(standin):
    standin.run("eval")
    assert not {"merge", "load", "lookup"} & set(standin.calls())
    standin.run("lint", code=None)
    assert "merge" in standin.calls()
    diff = standin.json("diff")
    assert diff["builds"]["games"] == 70
    assert diff["players"] == []
