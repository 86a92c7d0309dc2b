"""A pass names what players lose, and a failure says first how to undo it."""

import shlex

import pytest
from gating import SCALED, commit, drop_haptic_fix, failing, rescale
from helpers import RALLY, UNITY_RULES, git

SETTINGS = "frameport-eval.toml"
AGAINST = ("check", "--against", "HEAD")
NO_RECIPE = "org.example.lemon_orbit"


def test_what_a_first_recipe_drops_is_named_in_a_pass(project):
    project.set_recipe(NO_RECIPE, status="works")
    project.set_recipe("org.example.new", frame_remove=["frame.launcher"])
    losses = {
        (one["type"], one["item"], *one["packages"]) for one in project.json(*AGAINST)["losses"]
    }
    assert ("first recipe", "frame.unity_text_input", NO_RECIPE) in losses
    assert "org.example.new" not in str(losses)  # it has only a sketch
    assert (
        f"loses frame.unity_text_input, through a first recipe: {NO_RECIPE}"
        in project.run(*AGAINST).text
    )


def test_a_gain_is_no_loss(project):
    project.set_recipe(RALLY, lepton_env={"A": "1"})
    assert "loss" not in project.run(*AGAINST).text


def test_the_retired_setting_opens_from_the_file_and_its_flag_is_gone(project):
    project.write(SETTINGS, project.read(SETTINGS) + "require_trailer = false\n")
    rescale(project, updated="2026-12-01")
    assert failing(project.json(*AGAINST, code=1)) == {("edit with no trailer", "adapter.scale")}
    project.run(*AGAINST, "--require-trailer", code=2)


@pytest.mark.parametrize(("status", "code"), [("works", 0), ("unknown", 0), ("unsupported", 1)])
def test_a_status_may_change_by_a_share_but_not_to_unsupported(project, status, code):
    project.set_recipe(SCALED, status="issues")
    commit(project)
    project.set_recipe(SCALED, status=status, verified={"date": "2026-11-20", "issue": 7})
    assert not project.json(*AGAINST, code=code)["losses"]


def test_a_share_that_drops_a_fix_is_told_first_what_to_restore(project):
    project.set_recipe(SCALED, adapter={}, verified={"date": "2026-11-20", "issue": 7})
    text = project.run(*AGAINST, code=1).text
    assert text.index("restore what it dropped: adapter.scale = 0.8") < text.index("Eval-")
    result = project.json(*AGAINST, code=1)
    assert (
        list(result).index("undo") < list(result).index("trailer")
        and result["undo"] == project.json("diff")["undo"]
    )
    git(project.root / "src", *shlex.split(result["undo"][0].partition(": git ")[2]))
    assert not git(project.root, "status", "--porcelain")


def test_a_rule_that_now_fires_for_no_game_is_named(project):
    project.replace(UNITY_RULES, 'if a.engine == "Unity":', "if False:")
    said = "The rule of frame.unity_text_input now fires for no game, so games with no recipe lose that fix."
    assert said in project.run("diff").text and said in project.run(*AGAINST, code=None).text


def test_a_revert_passes_if_the_builds_return_to_what_they_were(project):
    drop_haptic_fix(project)
    past_the_hook = commit(project)
    readme = commit(project, "Say more")
    git(project.root, "revert", "--no-edit", past_the_hook)
    result = project.json("check", "--head", "HEAD")
    assert result["worse"] and not failing(result)

    drop_haptic_fix(project)  # its builds are as before that commit too, but not by undoing it
    commit(project, "Revert", f"This reverts commit {readme}.")
    assert failing(project.json("check", "--head", "HEAD", code=1))


@pytest.mark.parametrize("committed", [True, False])
def test_a_revert_of_a_merge_is_compared_with_the_parent_that_it_keeps(project, committed):
    git(project.root, "branch", "topic")
    drop_haptic_fix(project)
    commit(project)
    git(project.root, "switch", "-q", "topic")
    project.set_recipe("org.example.new")
    commit(project)
    git(project.root, "switch", "-q", "main")
    git(project.root, "merge", "-q", "--no-edit", "topic")
    merge = git(project.root, "rev-parse", "HEAD")
    git(project.root, "revert", "-m2", "--no-edit" if committed else "--no-commit", "HEAD")
    assert project.json("check", "--against", merge)["worse"]
    (project.root / "catalog/games/org.example.new.yaml").unlink()  # the other parent brought this
    assert failing(project.json("check", "--against", merge, code=1)) == {("recipe deleted", "")}


def test_a_first_recipe_that_leaves_the_apk_as_it_is_is_named(project):
    project.set_recipe("org.example.lemon_orbit", status="works", as_is=True)
    losses = project.json("check", "--against", "HEAD")["losses"]
    assert ("first recipe", "as_is") in {(loss["type"], loss["item"]) for loss in losses}


def test_a_revision_that_only_reconfigures_is_no_cause_of_a_rebuild(project):
    for file, patch in (
        ("frame/unity.py", "frame.unity_text_input"),
        ("device.py", "device.text_input_window"),
    ):
        project.replace(
            f"src/frameport/patches/{file}", f'id = "{patch}"', f'id = "{patch}"\n    revision = 2'
        )
    causes = project.json("diff")["rebuild_causes"]
    assert [one["cause"] for one in causes] == ["frame.unity_text_input: revision 1 to 2"]
