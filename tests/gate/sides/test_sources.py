"""The work tree and commits make their sides in one way, and share all that they agree on."""

import random

import pytest
from gating import EDITS, SCALED, TYPING, commit, delete, error_of_command, failing
from helpers import DEV, UNITY_RULES, git, recipe, slow

from frameport_eval.core.system.files import remove_tree

DRAFT = "src/frameport/patches/frame/draft.py"


@slow
@pytest.mark.parametrize("seed", range(6))
def test_a_clean_work_tree_and_its_commit_get_the_same_findings(project, seed):
    start = git(project.root, "rev-parse", "HEAD")
    for edit in random.Random(seed).sample(EDITS, 4):
        edit(project)
    commit(project)
    for command, code in ((["check", "--against", start], None), (["diff", "--base", start], 0)):
        of_work_tree = project.json(*command, code=code)
        of_commit = project.json(*command, "--head", "HEAD", "--cache", "../other", code=code)
        assert of_work_tree == of_commit
        assert of_work_tree["worse"]


@pytest.mark.parametrize("side", [["--against", "HEAD"], ["--head", "HEAD"]])
def test_a_bad_setting_is_refused_for_either_side(project, side):
    error = error_of_command(project, "check", *side, "--runtime-only", "bogus")
    assert "runtime_only cannot hold bogus" in error["cause"]


@slow
def test_a_commit_with_the_files_of_a_side_that_was_made_starts_no_worker(project):
    project.log_calls()
    project.write("src/frameport/sources/more.py", "# Nothing imports this.")
    commit(project)
    project.set_recipe(SCALED, lepton_env={"A": "1"})
    project.run("check", "--against", "HEAD")
    assert project.calls()
    commit(project)
    project.run("check", "--head", "HEAD")  # the work tree's side serves its commit
    project.write("README.md", "No source.")
    project.write("src/frameport/sources/more.py", "# Nor this.")
    commit(project)
    for command in (
        ["check", "--head", "HEAD"],
        ["check", "--against", "HEAD"],
        ["diff", "--base", "HEAD~2"],
    ):
        project.run(*command)
    assert not project.calls()


def test_no_commit_is_checked_out_once_its_side_is_known(project):
    checkouts = project.cache / "_steps/checkouts"
    project.set_recipe(SCALED, lepton_env={"A": "1"})
    commit(project)
    project.run("check", "--head", "HEAD")
    remove_tree(checkouts)
    project.write("README.md", "No source.")
    commit(project)
    project.run("check", "--head", "HEAD")
    assert not checkouts.exists()


@slow
def test_a_release_with_the_work_trees_code_shares_its_builds(project):
    project.log_calls()
    commit(project)
    git(project.root, "tag", "v9.0.0")
    project.write("src/frameport/__pycache__/__init__.cpython-311.pyc", "litter")
    project.run("check", "--against", "HEAD")
    project.calls()
    project.set_recipe(SCALED, lepton_env={"A": "1"})
    project.run("check", "--against", "HEAD")
    calls = project.calls()
    assert calls.count("import") == 1
    assert calls.count("suggest") < 10


@slow
def test_an_ignored_module_is_no_patch_of_a_commit(project):
    project.write(".git/info/exclude", "draft.py\n")
    project.add_rule("return None", "draft")
    project.set_recipe(DEV, frame=["frame.draft"], min_app="9", updated="2026-12-01")
    project.run("check", "--against", "HEAD")
    commit(project)
    [(finding_type, crash)] = failing(project.json("check", "--head", "HEAD", code=1))
    assert finding_type == "crash"
    assert crash.startswith("KeyError: 'frame.draft'")
    git(project.root, "add", "--force", DRAFT)
    git(project.root, "commit", "-q", "--amend", "--no-edit")
    project.run("check", "--head", "HEAD")


@slow
def test_a_commit_that_imports_an_ignored_module_fails_as_a_fresh_clone_would(project):
    project.write(".git/info/exclude", "generated.py\n")
    project.write("src/frameport/patches/frame/generated.py", "LEVELS = 4\n")
    project.replace(
        UNITY_RULES,
        ">= 4",
        ">= __import__('frameport.patches.frame.generated', fromlist='_').LEVELS",
    )
    commit(project)
    error = error_of_command(project, "check", "--head", "HEAD")
    assert "No module named 'frameport.patches.frame.generated'" in error["cause"]


@slow
def test_an_ignored_recipe_is_the_work_trees_alone(project):
    project.write(".git/info/exclude", "*.draft.yaml\n")
    project.set_recipe("org.example.draft", frame=["frame.unity_no_msaa"])
    assert [edited["change"] for edited in project.json("diff")["recipes"]] == ["added"]
    project.write(recipe("org.example.draft"), "package: [")
    delete(project, TYPING)
    commit(project)
    result = project.json("check", "--head", "HEAD", code=1)
    assert result["coverage"]["recipes"] == 40
    assert failing(result) == {("recipe deleted", "its recipe is gone")}


@pytest.mark.parametrize(
    "command", [["check", "--against", "HEAD"], ["check", "--head", "HEAD"], ["diff"]]
)
@slow
def test_a_repository_that_has_lost_its_source_is_never_taken_for_the_example(project, command):
    git(project.root, "mv", "src/frameport", "src/renamed")
    (project.root / "frameport-eval.toml").unlink()
    project.set_recipe(SCALED, adapter={})
    done = project.run(*command, code=2)
    assert "this repository has no src/frameport" in done.stderr
    assert done.stdout == ""
