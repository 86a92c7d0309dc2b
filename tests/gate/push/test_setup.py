"""`init`, and the gate that it sets up in every worktree."""

import os
import shutil

import pytest
from gating import add_remote, commit, delete, drop_haptic_fix, drop_snapshot, rescale, run_git
from helpers import Project, git, script, tree

SETTINGS = "frameport-eval.toml"
PUBLIC = "docs/showcase/demo-analyses.json"
HOOK = ".git/hooks/pre-push"


@pytest.fixture
def fresh(project):
    """A checkout with no settings, no snapshot in git and no hook. Its private snapshot lies beside it."""
    shutil.copy(project.root / "analyses.json", project.root.with_name("private.json"))
    drop_snapshot(project)
    add_remote(project, "main")
    return project


def link(project, place):
    git(project.root, "worktree", "add", "-qb", "agent", place)
    return Project(project.root / place)


def push(project, code=0):
    """As a GUI client does, whose PATH has git and the shell's tools, but not ours."""
    path = os.pathsep.join([os.path.dirname(shutil.which("git")), os.defpath])
    return run_git(project.root, "push", "-q", "origin", "HEAD:main", code=code, env={"PATH": path}).said


def files(project):
    return {name: file for name, file in tree(project.root).items() if not name.startswith(".eval-results/")}


@pytest.mark.parametrize("place", ["", ".worktrees/agent", "../agent"])
def test_from_init_to_a_good_push_and_a_refused_one(fresh, place):
    said = fresh.run("init", "--snapshot", "../private.json").stdout
    assert said.splitlines()[-1].startswith("The gate covers 41 recipes: 39 on an analysis")
    assert "private" not in fresh.read(HOOK)
    worktree = link(fresh, place) if place else fresh
    worktree.set_recipe("org.example.new")
    commit(worktree)
    assert "Check passed for main" in (said := push(worktree)) and "39 on an analysis" in said
    drop_haptic_fix(worktree)
    rescale(worktree, updated="2026-12-01")
    commit(worktree)
    assert "Eval-Allow: adapter.haptic_fix, org.example.iron_meadow" in push(worktree, code=1)


def test_a_second_run_changes_nothing(fresh):
    fresh.run("init", "--snapshot", "../private.json")
    before = files(fresh)
    for flags in ([], ["--snapshot", "../private.json"]):
        assert fresh.json("init", *flags)["hook_installed"] and files(fresh) == before


def test_the_public_analyses_serve_unless_a_private_snapshot_is_recorded(fresh):
    fresh.write(PUBLIC, fresh.read("../private.json"))
    fresh.change_rows(lambda rows: [rows.popitem() for _ in range(20)], PUBLIC)
    commit(fresh)
    covered = fresh.json("init")["coverage"]
    assert covered["on_analysis"] + covered["without_recipe"] == 21
    assert not (fresh.root / SETTINGS).exists()
    fresh.run("init", "--snapshot", "../private.json")
    assert "39 on an analysis" in push(fresh)


def test_a_gate_with_no_analyses_says_so_and_a_bad_snapshot_sets_nothing_up(fresh):
    before = files(fresh)
    assert "cannot read the snapshot" in fresh.run("init", "--snapshot", "typo.json", code=2).stderr
    assert files(fresh) == before
    said = "rule edits are not checked: run frameport-eval init --snapshot FILE"
    assert said in fresh.run("init").text and said in push(fresh)


def test_a_hook_that_is_not_ours_is_left_alone_and_the_printed_line_works(fresh):
    fresh.write(HOOK, "#!/bin/sh\n# frameport-eval check --push, some day\n")
    (fresh.root / HOOK).chmod(0o755)
    before = fresh.read(HOOK)
    lines = fresh.run("init").stdout.splitlines()
    assert fresh.read(HOOK) == before and lines[-1].startswith("The gate will then cover")
    fresh.write(HOOK, f"{before}{lines[-2]}\nexit 0\n")
    assert "runs the gate already" in fresh.run("init").text
    delete(fresh)
    commit(fresh)
    path = os.pathsep.join([os.path.dirname(script("frameport-eval")), os.environ["PATH"]])
    assert "1 recipe was deleted" in run_git(fresh.root, "push", code=1, env={"PATH": path}).said


def test_a_shared_folder_of_hooks_is_not_written_and_a_relative_one_gets_a_warning(fresh, tmp_path):
    git(fresh.root, "config", "core.hooksPath", tmp_path / "shared")
    assert not fresh.json("init")["hook_installed"] and not (tmp_path / "shared").exists()
    git(fresh.root, "config", "core.hooksPath", ".githooks")
    assert "core.hooksPath is relative" in fresh.run("init").text and (fresh.root / ".githooks/pre-push").exists()


def test_outside_a_checkout_it_is_an_error(tmp_path):
    assert "not a FramePort checkout" in Project(tmp_path).run("init", code=2).stderr


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_linked_worktree_finds_the_main_ones_settings_and_snapshot(fresh, is_committed):
    fresh.write(SETTINGS, "snapshot = '../private.json'\n")
    if is_committed:
        commit(fresh)
    linked = link(fresh, ".worktrees/agent")
    drop_haptic_fix(linked)
    assert "lose adapter.haptic_fix" in linked.run("check", "--against", "HEAD", code=1).text
    assert (linked.root / ".eval-results").is_dir()


def test_dumps_are_refused_since_the_hook_would_not_have_them(fresh):
    assert "init cannot record dumps" in fresh.run("init", "--dumps", "dumps", code=2).stderr
