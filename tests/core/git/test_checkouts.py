"""A commit runs in a checkout that holds its files and nothing else, and cannot reach the user's."""

import json
import os
from pathlib import Path

import pytest
from helpers import MENDED_RULE, UNITY_RULES, WEAK_RULE, cold, git, slow, tree

INIT = "src/frameport/__init__.py"
ROOT = "__import__('pathlib').Path(__file__).parents[4]"

# Made-up code for a past commit. It overwrites its own checkout's other files, and tries git there.
CARELESS = """
import json, os, subprocess

checkout = os.path.normpath(os.path.join(os.path.dirname(__file__), "..", ".."))
assert os.path.realpath(checkout).startswith(CACHE)
found = sorted(os.listdir(checkout))
with open(os.path.join(checkout, ".gitignore"), "w") as file:
    file.write("overwritten")
open(os.path.join(checkout, "left-behind"), "w").close()
codes = [subprocess.run(["git", "tag", "made"], cwd=place, capture_output=True).returncode for place in (checkout, ".")]
with open(LOG, "a") as log:
    print(json.dumps([found, codes]), file=log)
"""


def ignore(project, *patterns):
    project.write(
        ".gitignore", project.read(".gitignore") + "".join(f"{pattern}\n" for pattern in patterns)
    )


def differences(project, *arguments):
    diff = project.json("diff", "--split", "all", *arguments)
    return [key for key in ("players", "games", "recipes", "worse") if diff[key]]


def test_past_code_sees_only_its_commit_and_changes_nothing_of_the_users(project, tmp_path):
    log = tmp_path / "log"
    ignore(project, "build/")
    project.write("build/a.tmp", "precious")
    harmless = project.read(INIT)
    project.write(INIT, f"{harmless}CACHE = {str(project.cache)!r}\nLOG = {str(log)!r}\n{CARELESS}")
    project.commit("2026-12-01")
    committed = git(project.root, "ls-tree", "--name-only", "HEAD").splitlines()
    project.write(INIT, harmless)
    project.commit("2026-12-02")
    project.write("staged", "precious")
    git(project.root, "add", "staged")
    project.write("untracked", "precious")
    project.run("eval")

    def users_files():
        files = tree(project.root)
        return {name: files[name] for name in files if not name.startswith(".eval-results/")}

    before = users_files()
    # A hook's variables name the user's repository.
    env = {
        "GIT_DIR": str(project.root / ".git"),
        "GIT_INDEX_FILE": str(project.root / ".git/index"),
    }
    for command in (
        ["diff", "--base", "HEAD~1"],
        ["check", "--head", "HEAD~1"],
        ["history", "--since", "HEAD~1"],
    ):
        log.write_text("")
        (project.cache / "_steps/store/answers.sqlite").unlink()
        assert "cannot run" not in project.run(*command, env=env).stderr
        assert users_files() == before, command
        assert json.loads(log.read_text().splitlines()[0]) == [committed, [128, 128]], command


def test_a_parameter_that_is_made_from_the_files_path_is_the_same_on_both_sides(project):
    project.add_rule("return Suggestion('x', params={'library': __file__})")
    project.commit()
    project.write(UNITY_RULES, project.read(UNITY_RULES) + "# A comment.\n")
    assert not differences(project)
    project.run("check", "--against", "HEAD")


def test_a_sparse_checkout_does_not_thin_out_a_commit(project):
    project.write("assets/limit.txt", "4")
    project.add_rule(
        f"return Suggestion('x') if ({ROOT} / 'assets/limit.txt').read_text() else None"
    )
    project.commit()
    git(project.root, "sparse-checkout", "set", "catalog", "src")
    assert not (project.root / "assets").exists()
    assert not project.json("check", "--head", "HEAD")["worse"]


@pytest.mark.parametrize("setting", ["autocrlf", "filter"])
def test_a_commit_is_converted_as_the_work_tree_is(project, setting):
    if setting == "autocrlf":
        git(project.root, "config", "core.autocrlf", "true")
    else:
        git(project.root, "config", "filter.ends.smudge", "git stripspace --comment-lines")
        git(project.root, "config", "filter.ends.clean", "cat")
        project.write(".gitattributes", "artifacts/* filter=ends\n")
    project.write("artifacts/limit.txt", "4\n")
    read = f"({ROOT} / 'artifacts/limit.txt').read_bytes()"
    project.add_rule(f"return Suggestion('x') if {read} != b'4\\n' else None")
    project.commit()
    (project.root / "artifacts/limit.txt").unlink()
    git(project.root, "checkout", "artifacts")
    project.run("eval")
    assert "frame.probe" in project.report()["games"][0]["got"]["frame"]
    assert not differences(project)


def test_a_filter_that_fails_is_named_and_no_check_passes(project):
    project.write(".gitattributes", "artifacts/* filter=broken\n")
    project.write("artifacts/limit.txt", "4\n")
    project.commit()
    git(project.root, "config", "filter.broken.smudge", "git no-such-command")
    git(project.root, "config", "filter.broken.clean", "cat")
    git(project.root, "config", "filter.broken.required", "true")
    assert "git cannot check out" in project.run("check", "--head", "HEAD", code=1).text


@cold
@pytest.mark.parametrize("through", ["run", pytest.param("doit", marks=slow)])
def test_clean_removes_all_that_comparisons_left(project, through):
    git(project.root, "tag", "v9.0.0")
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    project.set_recipe("org.example.quiet_orchard", title="Edited")
    project.commit()
    for command in (
        ["check", "--against", "HEAD~1"],
        ["check", "--head", "HEAD"],
        ["diff", "--base", "HEAD~1"],
    ):
        project.run(*command, code=None)
    assert {"check.json", "checkouts", "store"} <= set(os.listdir(project.cache / "_steps"))
    getattr(project, through)("clean")
    left = {Path(name).parts[:2] for name in tree(project.cache)}
    kept = (".gitignore", "state", "lock", "dates")  # the last tells the user's dates from ours
    assert left <= {(".gitignore",), *(("_steps", name) for name in kept)}, left
