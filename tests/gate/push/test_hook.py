"""`check --push`. Most of these run it as the hook of real pushes to a bare repository."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from filelock import FileLock
from gating import (
    TYPING,
    add_remote,
    commit,
    delete,
    drop_haptic_fix,
    error_of,
    error_of_command,
    install_hook,
    rescale,
    run_git,
)
from helpers import DEV, ENGINE, Project, git, recipe, slow, tree, wait_for

from frameport_eval.core.settings.project import environments
from frameport_eval.gate.push.branches import Branch
from frameport_eval.gate.push.hook import branch_settings, first_settings

HOOK = 'check --push "$@"'
SETTINGS = "frameport-eval.toml"


@pytest.fixture
def remote(project):
    """It has the example's main, and the project has the hook."""
    folder = add_remote(project, "main")
    install_hook(project, "pre-push", HOOK)
    return folder


def push(project, *arguments, code=0):
    return run_git(project.root, "push", "-q", *arguments, code=code)


def tip(folder):
    return git(folder, "rev-parse", "main")


def work_tree(project):
    ignored = (".git/", ".eval-results/")
    return {name: file for name, file in tree(project.root).items() if not name.startswith(ignored)}


# With no need to judge a commit.


def settings_for(clone, pushed):
    branch = Branch("main", pushed, clone.live, replaces_tip=True)
    return branch_settings(first_settings({}, clone.root), branch)


def test_a_push_uses_its_commits_settings_whatever_is_on_disk(clone):
    clone.write(SETTINGS, "snapshot = 'committed.json'")
    pushed = commit(clone)
    clone.write(SETTINGS, "snapshot = [")
    assert settings_for(clone, pushed).snapshot == clone.root / "committed.json"


def test_a_commit_with_no_settings_gets_those_on_disk(clone):
    clone.write(SETTINGS, "snapshot = 'on-disk.json'\nrequire_trailer = true\n")
    assert settings_for(clone, clone.new).snapshot == clone.root / "on-disk.json"
    clone.write(SETTINGS, "snapshot = [")
    assert "not valid TOML" in error_of(settings_for, clone, clone.new).cause


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--head", "HEAD"], "--head cannot go with it"), (["a", "b", "c"], "unexpected argument c")],
)
def test_bad_uses_are_refused(clone, arguments, cause):
    error = error_of_command(clone, "check", "--push", *arguments)
    assert error["code"] == "usage"
    assert cause in error["cause"]


@pytest.mark.parametrize("has_own_commit", [False, True])
def test_a_push_that_is_behind_is_only_told_to_pull(clone, has_own_commit):
    """git gives the hook no line for such a push."""
    git(clone.root, "reset", "-q", "--hard", clone.old)
    if has_own_commit:
        commit(clone, "Mine")
    done = clone.run("check", "--push", code=2)
    assert done.stdout == ""
    [problem] = done.problems
    assert problem.endswith("run git pull --rebase")


# Real pushes.


def test_a_good_push_goes_out_past_drafts_in_two_lines_and_writes_nothing(project, remote):
    project.set_recipe(DEV, notes="Still plays.")
    good = commit(project)
    project.write(recipe("org.example.draft"), "package: [")
    project.write(".git/info/exclude", "*.ignored.yaml\n")
    project.write(recipe("org.example.ignored"), "package: [")
    delete(project)
    project.write(ENGINE, "half written(")
    project.write(SETTINGS, "snapshot = [")
    before = work_tree(project)
    done = push(project)
    verdict, coverage = done.stdout.splitlines()
    assert verdict.startswith("Check passed for main. Against ")
    assert coverage.startswith("Covers 41 recipes: 39 on an analysis")
    assert done.stderr == ""
    assert tip(remote) == good
    assert work_tree(project) == before


@slow
def test_a_bad_commit_under_a_good_one_is_refused_until_it_has_the_printed_trailer(project, remote):
    old = tip(remote)
    drop_haptic_fix(project)
    commit(project)
    project.set_recipe(DEV, notes="Still plays.")
    commit(project)
    for name in ("main", "topic"):
        done = push(project, "origin", f"main:{name}", code=1)
        assert f"Check failed for {name}." in done.said
        assert "lose adapter.haptic_fix" in done.said
        assert "Nothing was pushed. Commit a fix" in done.said
    assert git(remote, "for-each-ref", "--format=%(objectname)") == old

    [trailer] = [line for line in done.stdout.splitlines() if line.startswith("Eval-Allow")]
    assert trailer == "Eval-Allow: adapter.haptic_fix"
    git(project.root, "commit", "-q", "--amend", "-m", "Edit", "-m", trailer)
    assert "Allowed: 10 games lose adapter.haptic_fix" in push(project).stdout.splitlines()[1]
    assert tip(remote) == tip(project.root)


@slow
def test_the_first_push_to_an_empty_remote_then_tags_and_deletions(project):
    remote = add_remote(project)
    install_hook(project, "pre-push", HOOK)
    said = push(project, "origin", "main").said
    assert "Check passed for main. There is no earlier commit" in said
    git(remote, "branch", "old")
    delete(project)
    git(project.root, "tag", "-am", "Bad", "bad", commit(project))
    assert "Check passed. No branch" in push(project, "origin", "bad", ":old").said
    refs = git(remote, "for-each-ref", "--format=%(refname)").split()
    assert refs == ["refs/heads/main", "refs/tags/bad"]


@slow
def test_each_branch_is_judged_and_one_failure_stops_all(project, remote):
    git(project.root, "switch", "-qc", "broken")
    project.write(recipe(DEV), "package: [")
    broken = commit(project)
    git(project.root, "switch", "-qc", "bad", "main")
    delete(project)
    commit(project)
    git(project.root, "switch", "-qc", "good", "main")
    commit(project)
    said = push(project, "origin", "bad", "broken", "good", code=1).said
    assert "Check failed for bad." in said
    assert "Check passed for good." in said
    assert f"Check failed for broken: its commit {broken[:8]} could not be judged." in said
    assert f"{DEV}.yaml:" in said
    assert git(remote, "for-each-ref", "--format=%(refname)") == "refs/heads/main"


@slow
def test_a_forced_push_takes_from_players_only_on_the_default_branch(project, remote):
    project.set_recipe("org.example.new")
    commit(project)
    git(project.root, "push", "-q", "--no-verify", "origin", "main", "main:topic")
    git(project.root, "reset", "-q", "--hard", "HEAD^")
    commit(project, "Another way")
    said = push(project, "--force", "origin", "main", "main:topic", code=1).said
    assert "Check failed for main." in said
    assert "1 recipe was deleted: org.example.new" in said
    assert "Check passed for topic." in said


@slow
def test_a_linked_worktree_uses_the_main_ones_environment_but_not_its_code(
    project, remote, tmp_path
):
    """git sets GIT_DIR for such a hook, and the environment has the main worktree installed."""
    environment = project.root / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    paths = f"{sysconfig.get_path('purelib')}\n{project.root / 'src'}\n"
    (packages / "paths.pth").write_text(paths)
    (packages / "only_here.py").touch()
    project.write(".git/info/exclude", ".venv\n")
    linked = Project(tmp_path / "linked")
    git(project.root, "worktree", "add", "-qb", "agent", linked.root)
    assert environments(linked.root) == [linked.root / ".venv", environment]

    linked.write(ENGINE, linked.read(ENGINE) + "import only_here\n")
    good = commit(linked)
    assert "Check passed for main." in push(linked, "origin", "HEAD:main").said
    drop_haptic_fix(linked)
    commit(linked)
    assert "lose adapter.haptic_fix" in push(linked, "origin", "HEAD:main", code=1).said
    assert tip(remote) == good
    assert git(linked.root, "status", "--porcelain") == ""
    assert git(project.root, "status", "--porcelain") == ""


@slow
def test_gits_variables_do_not_mislead_it(project, remote):
    delete(project)
    commit(project)
    variables = {
        "GIT_DIR": ".git",
        "GIT_WORK_TREE": ".",
        "GIT_INDEX_FILE": "none",
        "GIT_LITERAL_PATHSPECS": "1",
    }
    said = run_git(project.root, "push", "-q", code=1, env=variables).said
    assert f"no longer scored, as its recipe is gone: {TYPING}" in said


@slow
def test_a_worktree_of_a_branch_without_the_source_can_push_only_that(project, remote, tmp_path):
    empty = git(project.root, "hash-object", "-wt", "tree", os.devnull)
    site = git(project.root, "commit-tree", "-mSite", empty)
    pages = Project(tmp_path / "pages")
    git(project.root, "worktree", "add", "-qb", "pages", pages.root, site)
    assert "Check passed. No branch" in push(pages, "origin", "pages").said
    assert "not a FramePort checkout" in push(pages, "origin", "main:topic", code=1).said


@slow
def test_the_hook_shows_only_the_notes_on_what_is_allowed(project, remote):
    project.write(SETTINGS, project.read(SETTINGS) + f"allow = ['{DEV}']\n")
    rescale(project)
    commit(project, "Edit", "Eval-Allow: adapter.scal")
    lines = push(project, code=1).stderr.splitlines()
    unknown, unused = [line for line in lines if "note: " in line]
    assert "adapter.scal, which is no patch and no game: did you mean adapter.scale?" in unknown
    assert f"{SETTINGS}: note: allow names {DEV}, which excuses nothing here: take it" in unused


@slow
def test_json_says_which_branch_each_object_is_for(project, remote):
    install_hook(project, "pre-push", f"{HOOK} --format json")
    commit(project)
    git(project.root, "switch", "-qc", "broken")
    project.write(recipe(DEV), "package: [")
    commit(project)
    lines = push(project, "origin", "main", "broken", code=1).stdout.splitlines()
    codes = {printed["branch"]: printed["exit_code"] for printed in map(json.loads, lines)}
    assert codes == {"main": 0, "broken": 2}


@slow
def test_the_hook_says_that_it_waits_for_another_run(project, remote, tmp_path):
    commit(project)
    with FileLock(project.cache / "_steps/lock"), open(tmp_path / "log", "wb") as log:
        pushing = subprocess.Popen(["git", "push", "-q"], cwd=project.root, stdout=log, stderr=log)
        wait_for(lambda: "waiting for another run" in (tmp_path / "log").read_text())
    assert pushing.wait(120) == 0


@slow
def test_a_commit_with_no_settings_is_judged_with_the_snapshot_that_is_set_on_disk(project, remote):
    git(project.root, "rm", "-q", SETTINGS)
    rescale(project, updated="2026-12-01")
    commit(project)
    project.write(SETTINGS, "snapshot = 'analyses.json'\n")
    said = push(project, code=1).said
    assert "adapter.scale changes" in said
    assert "39 on an analysis" in said


@slow
def test_with_no_lines_head_is_judged_as_if_it_were_pushed(project, remote):
    install_hook(project, "pre-push", f"{HOOK} < /dev/null")  # as under lefthook
    with_nothing_to_push = push(project).said
    assert "was judged as if it were pushed to main" in with_nothing_to_push
    delete(project)
    commit(project)
    assert "its recipe is gone" in push(project, code=1).said


@slow
def test_a_release_tag_on_a_bad_commit_is_refused(project, remote):
    drop_haptic_fix(project)
    git(project.root, "tag", "-am", "Release", "v9.0", commit(project))
    assert "Check failed for v9.0." in push(project, "origin", "v9.0", code=1).said
    assert git(remote, "tag") == ""
