"""What players get: edits that `diff` must report and `check` must fail, and honest ones that it must pass."""

import pytest
from helpers import DEV, ENGINE, MERGE, RALLY, SETTINGS_RULES, UNITY_RULES, git, recipe

PC_RULES, KILN = "src/frameport/patches/pcvr.py", "org.example.ember_climb"
UNANALYSED = "org.example.crossword_volcano"
FOR_ALL = '"scale"\n\n    def detect(self, a):\n        return Suggestion("All.", {"value": 0.1})\n'
TEXT_INPUT = '    id = "frame.unity_text_input"\n'
RULES, BY_RECIPE = "through the rules or the engine", "through a recipe edit"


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
        edit(
            UNITY_RULES,
            '"frame.unity_no_msaa"\n',
            '"frame.unity_no_msaa"\n    requires = ("frame.unreal_audio",)\n',
        ),
        f"gain frame.unreal_audio, {RULES}",
        RALLY,
    ),
    "a new conflict": (
        edit(
            UNITY_RULES,
            '"frame.unity_no_msaa"\n',
            '"frame.unity_no_msaa"\n    conflicts = ("frame.adapter",)\n',
        ),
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
        lambda p: p.set_recipe(RALLY, frame=[]),
        f"1 game loses frame.unity_no_msaa, {BY_RECIPE}",
        RALLY,
    ),
    "as_is": (
        lambda p: p.set_recipe(RALLY, as_is=True),
        f"as_is changes from false to true for 1 game, {BY_RECIPE}",
        RALLY,
    ),
    "use_alt": (
        lambda p: p.set_recipe(RALLY, use_alt=True),
        f"use_alt changes from false to true for 1 game, {BY_RECIPE}",
        RALLY,
    ),
    "a file's content": (
        edit(recipe(KILN), "bloom = 0", "bloom = 1"),
        f"device.files changes in kiln.cfg for 1 game, {BY_RECIPE}",
        KILN,
    ),
}


@pytest.mark.parametrize("case", HARMFUL)
@pytest.mark.slow
def test_diff_and_both_checks_name_the_games_and_the_cause(project, case):
    change, said, game = HARMFUL[case]
    never_needed(project)
    project.commit()
    project.run("accept")
    change(project)
    everything = ("--split", "all", "--verbose")
    shown = project.run("diff", *everything)
    headline = shown.stdout[: shown.stdout.index("\nall: ")]
    assert "WORSE" in headline and game in shown.text
    assert BY_RECIPE not in said or "0 games fixed" in shown.text
    for reference in ([], ["--against", "HEAD"]):
        checked = project.run("check", *reference, *everything, code=1)
        [line] = (line for line in checked.text.split(" - ") if said in line)
        assert game in line
    worse = project.report("diff")["worse"]
    assert project.json("check", "--against", "HEAD", "--split", "all", code=1)["worse"] == worse
    assert project.json("check", "--split", "all", code=1)["worse"] == worse
    assert said in project.run("accept", *everything).text
    project.run("check", "--against", "HEAD", code=1)


HONEST = {
    "verified again": lambda p: p.set_recipe(RALLY, verified={"date": "2026-12-01"}),
    "a verified patch": lambda p: p.set_recipe(
        RALLY, frame=["frame.unity_no_msaa", "frame.vrapi_bridge"]
    ),
    "a first recipe": lambda p: p.set_recipe("org.example.lemon_orbit", status="works"),
    "an inherited pick listed": lambda p: p.set_recipe(
        RALLY, adapter={"refresh_rate": 90, "haptic_fix": 1}
    ),
    "prose": lambda p: p.set_recipe(RALLY, notes="Runs well."),
}


@pytest.mark.parametrize("case", HONEST)
@pytest.mark.slow
def test_an_honest_edit_passes(project, case):
    project.run("accept")
    HONEST[case](project)
    assert "WORSE" not in project.run("diff").text
    assert all(
        "Check passed" in project.run("check", *more).text for more in ([], ["--against", "HEAD"])
    )


def test_a_recipe_edit_does_not_hide_what_the_rules_did_to_the_same_game(project):
    project.replace(
        SETTINGS_RULES,
        '"libOVRPlugin.so" in a.libs',
        '"libOVRPlugin.so" in a.libs and "comet" not in a.package',
    )
    project.set_recipe(RALLY, lepton_env={"A": "1"})
    text = project.run("check", "--against", "HEAD", code=1).text
    assert f"loses adapter.haptic_fix, {RULES}: {RALLY}" in text and "lepton_env" not in text


def test_allow_excuses_a_patch_or_a_game_but_never_a_crash(project):
    project.replace(SETTINGS_RULES, "libOVRPlugin.so", "nothing")
    project.set_recipe(KILN, frame=[])
    against = ("check", "--against", "HEAD", "--allow", "adapter.haptic_fix")
    assert "allowed: 10 games lose adapter.haptic_fix" in project.run(*against, code=1).text
    project.run(*against, "--allow", KILN)
    assert (
        "did you mean adapter.haptic_fix?"
        in project.run(*against, "--allow", "adapter.haptik_fix", code=1).stderr
    )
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
    for row in (
        f"{UNANALYSED} changed, no analysis",
        "brand_new added, no analysis",
        "janitor deleted, no analysis",
    ):
        assert row in text
    text = project.run("check", "--against", "HEAD", code=1).text
    assert (
        f"loses frame.unity_text_input, {BY_RECIPE}: {UNANALYSED}" in text
        and "brand_new" not in text
    )
    assert "1 recipe was deleted: org.example.mirror_maze_janitor" in text


def test_a_patchs_new_revision_is_a_rebuild_and_no_harm(project):
    project.replace(
        UNITY_RULES, '"frame.unity_no_msaa"\n', '"frame.unity_no_msaa"\n    revision = 2\n'
    )
    assert (
        "the same builds for all 41 analysed games and 2 sketches, but 1 patch is updated; 3 will be offered a rebuild."
        in project.run("diff").text
    )
    project.run("check", "--against", "HEAD")


def test_what_is_not_measured_and_a_fix_by_name_are_said(project):
    assert "analyser" not in project.run("diff").text
    project.replace("src/frameport/analysis/detect.py", "libvideo.so", "libmovie.so")
    project.replace(
        UNITY_RULES, '        if a.engine == "Unity":', '        if a.label != "Quiet Orchard":'
    )
    text = project.run("diff").text
    assert (
        "the analyser's change was not measured" in text
        and "package name or label, which may help no other game: Quiet Orchard" in text
    )


def test_a_checkout_that_cannot_be_asked_has_unknown_builds(project):
    """The example of the first release had no loader."""
    project.write(
        "src/frameport/recommend/catalog.py", "TOGGLED_DEVICE = ('device.text_input_window',)\n"
    )
    project.write(MERGE, "merge = None\n")
    project.replace(ENGINE, "use_catalog and (entry := catalog.lookup(a.package))", "entry := None")
    project.commit()
    for command in (
        ["accept"],
        ["diff"],
        ["check"],
        ["check", "--against", "HEAD"],
        ["explain", DEV],
    ):
        assert (
            "unknown, since" in (text := project.run(*command).text)
            and "the same builds" not in text
        )
    assert "builds are unknown" in project.run("lint").stderr
    project.replace(UNITY_RULES, ">= 4", ">= 8")
    text = project.run("check", code=1).text
    assert "lost the right decision frame.unity_no_msaa" in text


def test_an_edit_cannot_switch_the_gate_off(project):
    project.run("accept")
    project.replace("src/frameport/recommend/catalog.py", "def lookup", "def find")
    for reference, games in (([], 43), (["--against", "HEAD"], 43)):
        assert (
            f"the builds of {games} games can no longer be checked"
            in project.run("check", *reference, code=1).text
        )


@pytest.mark.parametrize("culprit", ["engine", "recipe"])
def test_the_end_of_a_crash_hides_no_loss(project, culprit):
    if culprit == "engine":
        project.replace(MERGE, "entry.use_alt", "entry.usealt")
    else:
        project.set_recipe(RALLY, frame=["frame.unity_no_msaa", "frame.typo"])
    project.commit()
    git(project.root, "checkout", "HEAD~1", "--", ".")
    project.run("check", "--against", "HEAD")
    project.set_recipe(RALLY, frame=[], adapter={"refresh_rate": 72})
    text = project.run("check", "--against", "HEAD", code=1).text
    assert (
        f"loses frame.unity_no_msaa, {BY_RECIPE}" in text and "adapter.refresh_rate changes" in text
    )


def test_retiring_a_patch_hides_none_of_a_recipes_edits(project):
    project.replace(UNITY_RULES, 'id = "frame.unity_no_msaa"', 'id = ""')
    project.set_recipe(RALLY, frame=["frame.vrapi_bridge"])
    rows = project.json("diff", "--split", "all")["players"]
    changes = {
        (row["patch"], row["change"], row["cause"]) for row in rows if RALLY in row["packages"]
    }
    assert changes == {
        ("frame.unity_no_msaa", "lost", "recipe"),
        ("frame.vrapi_bridge", "gained", "recipe"),
    }


def test_eval_pays_for_no_build(standin):
    standin.run("eval")
    assert not {"merge", "load", "lookup"} & set(standin.calls())
    standin.run("lint", code=None)
    assert "merge" in standin.calls()
    assert "the same builds for all 70 analysed games" in standin.run("diff").text
