"""The checkout is asked for all that a game receives: its settings and its install step."""

from gating import SCALED, TYPING, commit, drop_snapshot, failing
from helpers import DEV, ENGINE, SETTINGS_RULES, git, slow

DEVICE = "src/frameport/patches/device.py"
UPDATE = "src/frameport/game_update.py"
INSTALLER = "src/frameport/install/installer.py"
# It has no analysis, and lists frame.unity_text_input, which requires the window.
SKETCHED = "org.example.crossword_volcano"
BY_CODE = "build changed by code"


def check(project, *arguments, code=0):
    return project.json("check", "--against", "HEAD", "--split", "all", *arguments, code=code)


def change_a_default(project):
    """Change the default of a setting that is none of the base settings."""
    project.replace(SETTINGS_RULES, '"equirect_emul"\n', '"equirect_emul"\n    default = 1\n')


def test_with_no_snapshot_sketches_show_a_default_a_default_patch_and_the_install_step(project):
    drop_snapshot(project)
    change_a_default(project)
    project.replace("src/frameport/patches/overport.py", "    default_on = True\n", "")
    project.replace(DEVICE, "context.flatscreen = True", "context.flat_screen = True")
    result = check(project, code=1)
    assert failing(result) == {
        (BY_CODE, "adapter.equirect_emul"),
        (BY_CODE, "patch_copy_libraries"),
        (BY_CODE, "window"),
    }
    [window] = [finding for finding in result["worse"] if finding["item"] == "window"]
    assert {TYPING, SKETCHED} <= set(window["packages"])
    assert result["trailer"] == (
        "Eval-Allow: adapter.equirect_emul, device.text_input_window, patch_copy_libraries"
    )


@slow
def test_what_the_installer_drops_in_its_last_call_is_lost(project):
    project.replace(INSTALLER, '"files": context.files', '"files": {}')
    project.replace(INSTALLER, '"env": context.env', '"env": {}')
    project.replace(INSTALLER, " or is_flat", "")  # it reads the analysis from the library
    lost = {item.partition(":")[0] for _, item in failing(check(project, code=1))}
    assert lost == {"file", "env", "window"}


@slow
def test_recipes_that_make_the_install_step_raise_fail_always(project):
    for package in (SCALED, SKETCHED):
        keys = {"foveation": "off", "foveation_radius": 0.3, "min_app": "9"}
        project.set_recipe(package, updated="2026-12-01", **keys)
    result = check(project, "--allow", SCALED, "--allow", SKETCHED, code=1)
    [finding] = result["worse"]
    assert (finding["type"], finding["detail"]) == ("crash", "in the install step")
    assert finding["packages"] == [SKETCHED, SCALED]
    assert result["lint_warnings"] == 2


@slow
def test_a_mode_that_only_todays_code_knows_fails_on_the_release(project):
    project.replace(DEVICE, '(("off", "Off"), ', '(("off", "Off"), ("wide", "Wide"), ')
    project.set_recipe(DEV, foveation="wide", updated="2026-12-01")
    [finding] = check(project, code=1)["worse"]
    assert finding["type"] == "release crash"
    assert finding["release"] == "v0.3.0"
    assert finding["detail"] == "in the install step"


@slow
def test_a_side_that_lacks_the_calls_is_compared_on_what_both_have(project):
    git(project.root, "rm", "-rq", UPDATE, "src/frameport/install")
    commit(project)
    git(project.root, "checkout", "HEAD~1", "--", "src")
    change_a_default(project)
    result = check(project)
    assert result["worse"] == []
    assert project.json("diff")["builds"]["rebuilds"] == 0
    assert [limit.partition(",")[0] for limit in result["coverage"]["limits"]] == [
        "most adapter defaults were not compared",
        "the install step was not compared",
    ]
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.8')
    assert failing(check(project, code=1)) == {(BY_CODE, "adapter.scale")}


@slow
def test_a_new_recipe_may_not_bring_a_warning_that_its_sketch_would_not_get(project):
    warnings = (
        '    if "patch_copy_libraries" not in recipe.patches:\n'
        '        found.append("Nothing is translated.")\n'
        '    found.append("Every sketch gets this.")\n'
    )
    project.replace(ENGINE, "    return found", f"{warnings}    return found")
    commit(project)
    project.set_recipe("org.example.new", overport_remove=["patch_copy_libraries"])
    assert failing(check(project, code=1)) == {("new warning", "Nothing is translated.")}


@slow
def test_the_stand_ins_defaults_and_install_step_are_asked(standin):
    edited = "com.resolutiongames.demeo"
    standin.set_recipe(edited, adapter={"focus_hold_ms": 5000}, updated="2026-12-01")
    worse = check(standin, "--allow", edited)["worse"]
    assert "doubt" not in [finding["type"] for finding in worse]

    standin.replace("src/frameport/patches/values.py", "'focus_hold', ", "")
    shared_folder = {"game": "com.example.songs", "folder": "A/b"}
    standin.set_recipe("com.example.new", shared_folder=shared_folder)
    found = failing(check(standin, "--allow", edited, code=1))
    assert {finding_type for finding_type, _ in found} == {"crash", "release crash", BY_CODE}
    assert (BY_CODE, "adapter.focus_hold") in found
