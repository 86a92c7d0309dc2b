"""A build is all that a game receives: every adapter setting, and what the install step gives."""

import pytest
from gating import SCALED, TYPING, commit, drop_snapshot, failing
from helpers import DEV, RALLY, SETTINGS_RULES, UNITY_RULES, git

DEVICE = "src/frameport/patches/device.py"
UPDATE = "src/frameport/game_update.py"
SKETCHED = (
    "org.example.crossword_volcano"  # lists frame.unity_text_input, which requires the window
)
BY_CODE = "build changed by code"


def check(project, *arguments, code=0):
    return project.json("check", "--against", "HEAD", "--split", "all", *arguments, code=code)


def change_a_default(project):
    project.replace(SETTINGS_RULES, '"equirect_emul"\n', '"equirect_emul"\n    default = 1\n')


@pytest.mark.parametrize("has_snapshot", [True, False])
def test_a_default_that_no_base_setting_has_is_one_finding(project, has_snapshot):
    if not has_snapshot:
        drop_snapshot(project)
    change_a_default(project)
    result = check(project, code=1)
    [finding] = result["worse"]
    assert (finding["item"], finding["detail"]) == ("adapter.equirect_emul", "from 0 to 1")
    assert {DEV, SKETCHED} <= set(finding["packages"]) and result[
        "trailer"
    ] == "Eval-Allow: adapter.equirect_emul"


def test_a_setting_that_is_added_at_its_default_is_no_change(project):
    project.write(
        SETTINGS_RULES, project.read(SETTINGS_RULES) + '\n\nclass New(Setting):\n    key = "new"\n'
    )
    assert "the same builds for all 41 analysed games and 2 sketches" in project.run("diff").text


@pytest.mark.parametrize("has_snapshot", [True, False])
def test_a_slip_in_a_patchs_install_is_blamed_on_that_patch(project, has_snapshot):
    if not has_snapshot:
        drop_snapshot(project)
    project.replace(DEVICE, "context.flatscreen = True", "context.flat_screen = True")
    result = check(project, code=1)
    [finding] = result["worse"]
    assert (finding["kind"], finding["item"]) == ("lost", "window") and {TYPING, SKETCHED} <= set(
        finding["packages"]
    )
    assert result["trailer"] == "Eval-Allow: device.text_input_window"
    check(project, "--allow", "device.text_input_window")


def test_a_lost_patch_is_not_listed_again_as_what_it_brought(project):
    project.set_recipe(SCALED, foveation="", foveation_radius=0, adapter={})
    assert failing(check(project, code=1)) == {
        ("edit with no trailer", "device.foveation"),
        ("edit with no trailer", "adapter.scale"),
    }
    assert sorted(row["patch"] for row in project.json("diff")["players"]) == [
        "adapter.scale",
        "device.foveation",
    ]


@pytest.mark.parametrize("package", [SCALED, SKETCHED])
def test_a_recipe_that_makes_the_install_step_raise_fails_always(project, package):
    project.set_recipe(
        package, foveation="off", foveation_radius=0.3, updated="2026-12-01", min_app="9"
    )
    result = check(project, "--allow", package, code=1)
    [finding] = result["worse"]
    assert (finding["type"], finding["detail"], result["lint_warnings"]) == (
        "crash",
        "in the install step",
        1,
    )


def test_a_mode_that_only_todays_code_knows_fails_on_the_release(project):
    project.replace(DEVICE, '(("off", "Off"), ', '(("off", "Off"), ("wide", "Wide"), ')
    project.set_recipe(DEV, foveation="wide", updated="2026-12-01")
    [finding] = check(project, code=1)["worse"]
    assert (finding["type"], finding["release"], finding["detail"]) == (
        "release crash",
        "v0.3.0",
        "in the install step",
    )


def test_a_side_that_lacks_the_calls_is_compared_on_what_both_have(project):
    git(project.root, "rm", "-rq", UPDATE, "src/frameport/install")
    commit(project)
    git(project.root, "checkout", "HEAD~1", "--", "src")
    change_a_default(project)
    result = check(project)
    assert not result["worse"] and project.json("diff")["builds"]["rebuilds"] == 0
    assert [limit.partition(",")[0] for limit in result["coverage"]["limits"]] == [
        "most adapter defaults were not compared",
        "the install step was not compared",
    ]
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.8')
    assert failing(check(project, code=1)) == {(BY_CODE, "adapter.scale")}


def test_a_default_patch_that_sketches_lose_fails_with_no_snapshot(project):
    drop_snapshot(project)
    project.replace("src/frameport/patches/overport.py", "    default_on = True\n", "")
    assert failing(check(project, code=1)) == {(BY_CODE, "patch_copy_libraries")}


def test_a_new_recipe_may_not_bring_a_warning_that_its_sketch_would_not_get(project):
    warning = '    if "patch_copy_libraries" not in recipe.patches:\n        found.append("Nothing is translated.")\n'
    always = '    found.append("Every sketch gets this.")\n'
    project.replace(
        "src/frameport/recommend/engine.py",
        "    return found",
        f"{warning}{always}    return found",
    )
    commit(project)
    project.set_recipe("org.example.new", overport_remove=["patch_copy_libraries"])
    assert failing(check(project, code=1)) == {("new warning", "Nothing is translated.")}


def test_rebuilds_count_sketches_apart_and_no_change_that_only_reconfigures(project):
    project.set_recipe(RALLY, adapter={"refresh_rate": 120}, lepton_env={"A": "1"})
    assert "; 0 will be offered a rebuild" in project.run("diff").text
    project.replace(
        UNITY_RULES, '"frame.unity_text_input"\n', '"frame.unity_text_input"\n    revision = 2\n'
    )
    diff = project.json("diff", "--split", "all")
    [cause] = diff["rebuild_causes"]
    assert cause["sketches"] == [SKETCHED] and diff["builds"]["sketch_rebuilds"] == 1
    assert cause["games"] == diff["builds"]["rebuilds"] > 1


def test_the_stand_ins_defaults_and_install_step_are_asked(standin):
    standin.set_recipe(
        "com.resolutiongames.demeo", adapter={"focus_hold_ms": 5000}, updated="2026-12-01"
    )
    assert not [
        one
        for one in check(standin, "--allow", "com.resolutiongames.demeo")["worse"]
        if one["type"] == "doubt"
    ]
    standin.replace("src/frameport/patches/values.py", "'focus_hold', ", "")
    standin.set_recipe(
        "com.example.new", shared_folder={"game": "com.example.songs", "folder": "A/b"}
    )
    found = failing(check(standin, "--allow", "com.resolutiongames.demeo", code=1))
    assert {kind for kind, _ in found} == {"crash", "release crash", BY_CODE}
    assert (BY_CODE, "adapter.focus_hold") in found
