"""A commit as a side: what it sees of the work tree, and what stands in if it cannot run."""

import shutil

from gating import SCALED, commit, delete, drop_haptic_fix, failing, install_hook, rescale, run_git
from helpers import DEV, ENGINE, git, recipe, slow

from frameport_eval.core.system.files import remove_tree

RESCALED = {("edit with no trailer", "adapter.scale")}
SETTINGS = "frameport-eval.toml"


def test_a_commit_is_compared_with_its_parent_whatever_the_work_tree_holds(project):
    parent = git(project.root, "rev-parse", "HEAD")
    rescale(project)
    judged = commit(project)
    rescale(project, 0.8)
    delete(project)
    drop_haptic_fix(project)
    project.write(".git/info/exclude", "*.ignored.yaml\n")
    project.write(recipe("org.example.ignored"), "package: [")
    project.write(recipe("org.example.draft"), "package: [")
    project.write("src/frameport/patches/frame/draft.py", "half written(")
    project.write(SETTINGS, project.read(SETTINGS) + "allow = ['adapter.scale']\n")

    result = project.json("check", "--head", "HEAD", code=1)
    assert result["against"]["commit"] == parent
    assert failing(result) == RESCALED
    assert result["coverage"]["recipes"] == 41
    assert result["lint_warnings"] == 0
    diff = project.json("diff", "--head", "HEAD")
    assert diff["head"]["commit"] == judged
    assert not diff["head"]["dirty"]
    assert [edited["package"] for edited in diff["recipes"]] == [SCALED]
    assert failing(diff) == RESCALED


@slow
def test_hooks_during_a_merge_see_the_other_branchs_trailers(project):
    git(project.root, "branch", "topic")
    rescale(project, 1.0, updated="2026-11-10")
    commit(project, day="2026-11-10")
    git(project.root, "branch", "-f", "topic")
    rescale(project, 1.1)
    commit(project, "Edit", f"Eval-Allow: {SCALED}", day="2026-11-10")
    drop_haptic_fix(project)
    commit(project, "Edit", "Eval-Allow: adapter.haptic_fix")
    git(project.root, "switch", "-q", "topic")
    mine = commit(project)
    for hook in ("pre-commit", "pre-merge-commit"):
        install_hook(project, hook, "check --against HEAD")

    assert "Check passed" in run_git(project.root, "merge", "--no-edit", "main").said
    git(project.root, "reset", "-q", "--hard", mine)
    git(project.root, "merge", "-q", "--no-commit", "main")
    assert "Check passed" in run_git(project.root, "commit", "--no-edit").said
    delete(project)
    said = run_git(project.root, "commit", "-am", "Edit", code=1).said
    assert "A commit hook cannot see the message" in said


@slow
def test_the_fix_for_a_base_that_cannot_run_passes_and_a_bad_edit_beside_it_does_not(project):
    good = git(project.root, "rev-parse", "HEAD")
    whole = project.read(ENGINE)
    project.write(ENGINE, "half written(")
    broken = commit(project)
    project.write(ENGINE, whole)
    done = project.run("check", "--against", "HEAD")
    assert f"Check passed. Against {good[:8]}" in done.text
    assert "an ancestor was compared" in done.text
    assert f"{broken[:8]} cannot run" in done.stderr
    rescale(project)
    commit(project)
    assert failing(project.json("check", "--head", "HEAD", code=1)) == RESCALED


@slow
def test_only_twenty_ancestors_are_tried(project):
    good = git(project.root, "rev-parse", "HEAD")
    git(project.root, "mv", "src/frameport", "src/elsewhere")
    for _ in range(21):
        commit(project)
    git(project.root, "mv", "src/elsewhere", "src/frameport")
    assert project.json("check", "--against", "HEAD^")["against"]["commit"] == good
    assert "nor can the 20 before it" in project.run("check", "--against", "HEAD", code=2).stderr


@slow
def test_with_no_earlier_commit_only_the_checks_that_need_none_apply(project):
    remove_tree(project.root / ".git")
    git(project.root, "init", "-q")
    text = project.run("check", "--against", "HEAD").text
    assert "Check passed. There is no earlier commit" in text
    commit(project)
    assert project.json("check", "--head", "HEAD")["against"] is None
    assert "no earlier commit" in project.run("diff", "--head", "HEAD").text
    project.set_recipe(DEV, frame=["frame.unity_multipas"])
    commit(project)
    done = project.run("check", "--head", "HEAD", "--against", "0" * 40, code=1)
    assert "lint has 1 warning: see it above" in done.text
    assert "did you mean frame.unity_multipass?" in done.stderr


@slow
def test_a_commit_brings_its_own_allow_and_catalog(project):
    plain = project.read(SETTINGS)
    rescale(project)
    shutil.move(project.root / "catalog/games", project.root / "recipes")
    project.write(SETTINGS, plain + "catalog = 'recipes'\nallow = ['adapter.scale']\n")
    judged = commit(project)
    git(project.root, "reset", "-q", "--hard", "HEAD^")
    [finding] = project.json("check", "--head", judged)["worse"]
    assert finding["item"] == "adapter.scale"
    assert finding["allowed"]
    assert failing(project.json("check", "--head", judged, "--allow", DEV, code=1)) == RESCALED
