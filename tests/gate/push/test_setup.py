"""`init`, and the gate that it sets up in every worktree."""

import os
import shutil

import pytest
from gating import (
    add_remote,
    commit,
    delete,
    drop_haptic_fix,
    drop_snapshot,
    error_of_command,
    failing,
    rescale,
    run_git,
)
from helpers import Project, git, script, slow, tree

from frameport_eval.core.resolution import resolve
from frameport_eval.core.system.files import remove_tree
from frameport_eval.gate.push import scripts
from frameport_eval.gate.push.setup import temporary_install_warnings

SETTINGS = "frameport-eval.toml"
PUBLIC = "docs/showcase/demo-analyses.json"
HOOK = ".git/hooks/pre-push"


@pytest.fixture
def fresh(project):
    """A checkout with no settings, no snapshot in git and no hook. A snapshot lies beside it."""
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
    done = run_git(project.root, "push", "-q", "origin", "HEAD:main", code=code, env={"PATH": path})
    return done.said


def files(project):
    everything = tree(project.root)
    return {
        name: file for name, file in everything.items() if not name.startswith(".eval-results/")
    }


def test_after_init_a_real_push_is_refused(fresh):
    said = fresh.run("init", "--snapshot", "../private.json").stdout
    assert said.splitlines()[-1].startswith("The gate covers 41 recipes: 39 on an analysis")
    assert "private" not in fresh.read(HOOK)
    live = git(fresh.root, "rev-parse", "HEAD")
    drop_haptic_fix(fresh)
    rescale(fresh, updated="2026-12-01")
    commit(fresh)
    assert "Eval-Allow: adapter.haptic_fix, org.example.iron_meadow" in push(fresh, code=1)
    assert git(fresh.root.with_name("remote.git"), "rev-parse", "main") == live


@slow
@pytest.mark.parametrize("place", ["", ".worktrees/agent", "../agent"])
def test_after_init_any_worktree_can_push_a_good_commit_and_no_bad_one(fresh, place):
    fresh.run("init", "--snapshot", "../private.json")
    worktree = link(fresh, place) if place else fresh
    worktree.set_recipe("org.example.new")
    commit(worktree)
    said = push(worktree)
    assert "Check passed for main" in said
    assert "39 on an analysis" in said
    drop_haptic_fix(worktree)
    rescale(worktree, updated="2026-12-01")
    commit(worktree)
    assert "Eval-Allow: adapter.haptic_fix, org.example.iron_meadow" in push(worktree, code=1)


@slow
def test_a_second_run_changes_nothing(fresh):
    fresh.run("init", "--snapshot", "../private.json")
    before = files(fresh)
    for flags in ([], ["--snapshot", "../private.json"]):
        assert fresh.json("init", *flags)["hook_installed"]
        assert files(fresh) == before


@slow
def test_the_public_analyses_serve_unless_a_private_snapshot_is_recorded(fresh):
    def drop_twenty(rows):
        for _ in range(20):
            rows.popitem()

    fresh.write(PUBLIC, fresh.read("../private.json"))
    fresh.change_rows(drop_twenty, PUBLIC)
    commit(fresh)
    covered = fresh.json("init")["coverage"]
    assert covered["on_analysis"] + covered["without_recipe"] == 21
    assert not (fresh.root / SETTINGS).exists()
    fresh.run("init", "--snapshot", "../private.json")
    assert "39 on an analysis" in push(fresh)


def test_a_bad_snapshot_sets_nothing_up(clone):
    before = files(clone)
    assert error_of_command(clone, "init", "--snapshot", "typo.json")["code"] == "cannot-read"
    assert files(clone) == before


@slow
def test_a_gate_with_no_analyses_says_so(fresh):
    limit = "rule edits are not checked: run frameport-eval init --snapshot FILE"
    assert limit in fresh.run("init").text
    assert limit in push(fresh)


@pytest.fixture
def with_lfs(fresh):
    """The checkout with git-lfs's hook, and an unpushed commit of a large file."""
    if not shutil.which("git-lfs"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs git-lfs on the PATH")
    git(fresh.root, "lfs", "install", "--local")
    git(fresh.root, "lfs", "track", "*.bin")
    git(fresh.root, "remote", "set-url", "origin", fresh.root.with_name("remote.git").as_uri())
    fresh.write("large.bin", "The large file.")
    commit(fresh)
    return fresh


def large_file_in_a_new_clone(project):
    clone = Project(project.root.with_name("clone"))
    git(clone.root.parent, "clone", "-q", clone.root.with_name("remote.git").as_uri(), clone.root)
    git(clone.root, "lfs", "install", "--local")
    git(clone.root, "lfs", "pull")
    return clone.read("large.bin")


def push_with_our_path(project, code=0):
    path = os.pathsep.join([os.path.dirname(script("frameport-eval")), os.environ["PATH"]])
    return run_git(project.root, "push", "-q", code=code, env={"PATH": path}).said


@slow
def test_git_lfs_still_uploads_after_init_and_the_gate_still_refuses(with_lfs):
    assert with_lfs.json("init")["hook_installed"]
    push_with_our_path(with_lfs)
    assert large_file_in_a_new_clone(with_lfs) == "The large file."
    delete(with_lfs)
    commit(with_lfs)
    assert "Check failed for main" in push_with_our_path(with_lfs, code=1)


@slow
def test_git_lfs_uploads_though_our_hook_was_there_before_its_own(with_lfs):
    (with_lfs.root / HOOK).unlink()
    with_lfs.run("init")
    push_with_our_path(with_lfs)
    assert large_file_in_a_new_clone(with_lfs) == "The large file."


@slow
def test_git_lfs_uploads_after_the_lines_that_init_asks_for(with_lfs):
    with_lfs.replace(HOOK, "\n", "\n".join(["", *scripts.lines_to_add(), ""]))
    assert "Check passed for main" in push_with_our_path(with_lfs)
    assert large_file_in_a_new_clone(with_lfs) == "The large file."


@slow
def test_init_mends_a_hook_in_which_the_gate_used_up_the_input(with_lfs):
    with_lfs.replace(HOOK, "\n", '\nframeport-eval check --push "$@" || exit $?\n')
    with_lfs.run("init")
    push_with_our_path(with_lfs)
    assert large_file_in_a_new_clone(with_lfs) == "The large file."


@slow
def test_a_checkout_in_a_subfolder_is_gated(project, tmp_path):
    remove_tree(project.root / ".git")
    top = Project(tmp_path / "top")
    top.root.mkdir()
    below = Project(project.root.rename(top.root / "the app"))
    git(top.root, "init", "-q", "-b", "main")
    commit(top)
    add_remote(top, "main")
    assert below.json("init")["hook_installed"]
    commit(top)
    assert "39 on an analysis" in push(top)
    delete(below)
    commit(top)
    assert "Check failed for main" in push(top, code=1)


def test_one_of_two_checkouts_in_subfolders_is_refused_as_the_hook_would_not_find_it(clone):
    below = Project(clone.root / "one")
    below.root.mkdir()
    git(clone.root, "mv", "src", "one")
    clone.write("other/src/frameport/__init__.py", "")
    commit(clone)
    error = error_of_command(below, "init")
    assert error["code"] == "no-checkout"
    assert "would not find this checkout" in error["cause"]


@slow
def test_init_for_another_folder_writes_nothing_here_and_uses_the_settings_there(project, tmp_path):
    here = Project(tmp_path / "here")
    here.root.mkdir()
    assert here.json("init", "--checkout", "../project")["coverage"]["on_analysis"] == 39
    assert list(here.root.iterdir()) == []


@slow
def test_a_snapshot_that_has_moved_does_not_keep_init_from_the_hook(fresh, tmp_path):
    git(fresh.root, "config", "frameport-eval.snapshot", tmp_path / "gone.json")
    assert "--unset frameport-eval.snapshot" in error_of_command(fresh, "init")["hint"]
    assert fresh.read(HOOK) == scripts.HOOK.decode()


@pytest.mark.parametrize(
    ("marked", "codes"),
    [("cache", ["temporary-install"]), ("cache/archive/environment", [])],
)
def test_only_an_environment_inside_a_cache_is_warned_of(tmp_path, marked, codes):
    """uv marks its cache, and each environment itself too."""
    Project(tmp_path).write(f"{marked}/CACHEDIR.TAG", "")
    warnings = temporary_install_warnings(tmp_path / "cache/archive/environment")
    assert [warning.code for warning in warnings] == codes


@slow
def test_a_hook_that_is_left_to_the_user_is_no_error(project, tmp_path):
    git(project.root, "config", "core.hooksPath", tmp_path / "shared")
    assert not project.json("init")["hook_installed"]


def test_outside_a_checkout_it_is_an_error(tmp_path):
    assert error_of_command(Project(tmp_path), "init")["code"] == "no-checkout"


def test_dumps_are_refused_since_the_hook_would_not_have_them(clone):
    error = error_of_command(clone, "init", "--dumps", "dumps")
    assert error["code"] == "usage"
    assert error["cause"] == "init cannot record dumps"


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_linked_worktree_finds_the_main_ones_snapshot_and_has_its_own_cache(clone, is_committed):
    clone.write("../private.json", "{}")
    clone.write(SETTINGS, "snapshot = '../private.json'\n")
    if is_committed:
        commit(clone)
    linked = link(clone, ".worktrees/agent")
    settings = resolve({}, linked.root)
    assert settings.snapshot == clone.root.with_name("private.json")
    assert settings.cache == linked.root / ".eval-results"


@slow
def test_the_main_worktrees_snapshot_serves_both_sides_in_a_linked_one(fresh):
    fresh.write(SETTINGS, "snapshot = '../private.json'\n")
    commit(fresh)
    linked = link(fresh, ".worktrees/agent")
    drop_haptic_fix(linked)
    result = linked.json("check", "--against", "HEAD", code=1)
    assert ("build changed by code", "adapter.haptic_fix") in failing(result)
