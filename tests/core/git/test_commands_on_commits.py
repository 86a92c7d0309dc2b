"""Whole commands run a commit in a checkout of its own, which cannot reach the user's."""

import json
import os
from pathlib import Path

import pytest
from helpers import DEV, MENDED_RULE, UNITY_RULES, WEAK_RULE, cold, git, tree
from reading import ROOT

pytestmark = pytest.mark.slow

INIT = "src/frameport/__init__.py"

# Made-up code for a past commit. It overwrites its own checkout's other files, and tries git there.
CARELESS = """
import json, os, subprocess

checkout = os.path.normpath(os.path.join(os.path.dirname(__file__), "..", ".."))
assert os.path.realpath(checkout).startswith(CACHE)
found = sorted(os.listdir(checkout))
with open(os.path.join(checkout, ".gitignore"), "w") as file:
    file.write("overwritten")
open(os.path.join(checkout, "left-behind"), "w").close()
codes = [
    subprocess.run(["git", "tag", "made"], cwd=place, capture_output=True).returncode
    for place in (checkout, ".")
]
with open(LOG, "a") as log:
    print(json.dumps([found, codes]), file=log)
"""


def users_files(project):
    files = tree(project.root)
    return {name: files[name] for name in files if not name.startswith(".eval-results/")}


def test_past_code_sees_only_its_commit_and_changes_nothing_of_the_users(project, tmp_path):
    log = tmp_path / "log"
    project.write(".gitignore", project.read(".gitignore") + "build/\n")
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

    before = users_files(project)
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
        assert users_files(project) == before, command
        assert json.loads(log.read_text().splitlines()[0]) == [committed, [128, 128]], command


def test_a_parameter_that_is_made_from_the_files_path_is_the_same_on_both_sides(project):
    project.add_rule("return Suggestion('x', params={'library': __file__})")
    project.commit()
    project.write(UNITY_RULES, project.read(UNITY_RULES) + "# A comment.\n")
    diff = project.json("diff", "--split", "all")
    for key in ("players", "games", "recipes", "worse"):
        assert not diff[key], key
    project.run("check", "--against", "HEAD")


def test_a_commit_is_checked_whole_from_a_sparse_checkout(project):
    project.write("assets/limit.txt", "4")
    limit = f"({ROOT} / 'assets/limit.txt').read_text()"
    project.add_rule(f"return Suggestion('x') if {limit} else None")
    project.commit()
    git(project.root, "sparse-checkout", "set", "catalog", "src")
    assert not (project.root / "assets").exists()
    assert not project.json("check", "--head", "HEAD")["worse"]


def test_a_filter_that_fails_is_named_and_no_check_passes(project):
    project.write(".gitattributes", "artifacts/* filter=broken\n")
    project.write("artifacts/limit.txt", "4\n")
    project.commit()
    git(project.root, "config", "filter.broken.smudge", "git no-such-command")
    git(project.root, "config", "filter.broken.clean", "cat")
    git(project.root, "config", "filter.broken.required", "true")
    assert "git cannot check out" in project.run("check", "--head", "HEAD", code=1).text


@cold
@pytest.mark.parametrize("through", ["run", "doit"])
def test_clean_removes_all_that_comparisons_left(project, through):
    git(project.root, "tag", "v9.0.0")
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    project.set_recipe(DEV, title="Edited")
    project.commit()
    project.run("check", "--against", "HEAD~1", code=None)
    project.run("check", "--head", "HEAD", code=None)
    project.run("diff", "--base", "HEAD~1", code=None)
    assert {"check.json", "checkouts", "store"} <= set(os.listdir(project.cache / "_steps"))
    getattr(project, through)("clean")
    left = {Path(name).parts[:2] for name in tree(project.cache)}
    kept = (".gitignore", "state", "lock", "dates")  # the last tells the user's dates from ours
    assert left <= {(".gitignore",), *(("_steps", name) for name in kept)}, left
