"""`check --push`, as the hook of real pushes to a bare repository."""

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
    install_hook,
    rescale,
    run_git,
)
from helpers import DEV, ENGINE, Project, git, recipe, slow, tree, wait_for

from frameport_eval.core.errors import EvalError
from frameport_eval.core.git.client import Git
from frameport_eval.core.settings.project import environments
from frameport_eval.gate.push import branches, updates
from frameport_eval.gate.push.remote import NO_COMMIT, Remote

HOOK = 'check --push "$@"'
NONE = NO_COMMIT


@pytest.fixture
def remote(project):
    """It has the example's main, and the project has the hook."""
    folder = add_remote(project, "main")
    install_hook(project, "pre-push", HOOK)
    return folder


def push(project, *arguments, code=0):
    return run_git(project.root, "push", "-q", *arguments, code=code)


def tip(folder, name="main"):
    return git(folder, "rev-parse", name)


def work_tree(project):
    return {
        name: file
        for name, file in tree(project.root).items()
        if not name.startswith((".git/", ".eval-results/"))
    }


def test_a_good_push_goes_out_past_drafts_in_two_lines_and_writes_nothing(project, remote):
    project.set_recipe(DEV, notes="Still plays.")
    good = commit(project)
    project.write(recipe("org.example.draft"), "package: [")
    project.write(".git/info/exclude", "*.ignored.yaml\n")
    project.write(recipe("org.example.ignored"), "package: [")
    delete(project)
    project.write(ENGINE, "half written(")
    before = work_tree(project)
    done = push(project)
    verdict, coverage = done.stdout.splitlines()
    assert verdict.startswith("Check passed for main. Against ") and coverage.startswith(
        "Covers 41 recipes"
    )
    assert done.stderr == ""
    assert tip(remote) == good
    assert work_tree(project) == before


def test_a_bad_commit_under_a_good_one_stays_at_home_until_it_has_the_printed_trailer(
    project, remote
):
    old = tip(remote)
    drop_haptic_fix(project)
    commit(project)
    project.set_recipe(DEV, notes="Still plays.")
    commit(project)
    for refspec, name in (("main", "main"), ("main:topic", "topic")):
        done = push(project, "origin", refspec, code=1)
        assert f"Check failed for {name}." in done.said and "lose adapter.haptic_fix" in done.said
        assert "Nothing was pushed. Commit a fix" in done.said
    assert git(remote, "for-each-ref", "--format=%(objectname)") == old

    [trailer] = [line for line in done.stdout.splitlines() if line.startswith("Eval-Allow")]
    assert trailer == "Eval-Allow: adapter.haptic_fix"
    git(project.root, "commit", "-q", "--amend", "-m", "Edit", "-m", trailer)
    assert "Allowed: 10 games lose adapter.haptic_fix" in push(project).stdout.splitlines()[1]
    assert tip(remote) == tip(project.root)


def test_the_first_push_to_an_empty_remote_then_tags_and_deletions(project):
    remote = add_remote(project)
    install_hook(project, "pre-push", HOOK)
    assert (
        "Check passed for main. There is no earlier commit" in push(project, "origin", "main").said
    )
    git(remote, "branch", "old")
    delete(project)
    git(project.root, "tag", "-am", "Bad", "bad", commit(project))
    assert "Check passed. No branch" in push(project, "origin", "bad", ":old").said
    assert git(remote, "for-each-ref", "--format=%(refname)").split() == [
        "refs/heads/main",
        "refs/tags/bad",
    ]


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
    assert "Check failed for bad." in said and "Check passed for good." in said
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
    assert "Check failed for main." in said and "1 recipe was deleted: org.example.new" in said
    assert "Check passed for topic." in said


def test_a_remote_tip_that_the_clone_lacks_asks_for_a_fetch(project, remote):
    theirs = git(remote, "commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}")
    git(remote, "update-ref", "refs/heads/main", theirs)
    commit(project)
    assert "git fetch to force the push" in push(project, "--force", code=1).said
    assert tip(remote) == theirs


@slow
def test_a_linked_worktree_uses_the_main_ones_environment_but_not_its_code(
    project, remote, tmp_path
):
    """git sets GIT_DIR for a linked worktree's hook, and the environment has the main worktree installed."""
    environment = project.root / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    (packages / "paths.pth").write_text(
        f"{sysconfig.get_path('purelib')}\n{project.root / 'src'}\n"
    )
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
    assert (
        git(linked.root, "status", "--porcelain")
        == git(project.root, "status", "--porcelain")
        == ""
    )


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
    pages = Project(tmp_path / "pages")
    git(
        project.root,
        "worktree",
        "add",
        "-qb",
        "pages",
        pages.root,
        git(project.root, "commit-tree", "-mSite", empty),
    )
    assert "Check passed. No branch" in push(pages, "origin", "pages").said
    assert "not a FramePort checkout" in push(pages, "origin", "main:topic", code=1).said


def test_the_hook_shows_only_the_notes_on_what_is_allowed(project, remote):
    project.write(
        "frameport-eval.toml", project.read("frameport-eval.toml") + f"allow = ['{DEV}']\n"
    )
    rescale(project)
    commit(project, "Edit", "Eval-Allow: adapter.scal")
    notes = [line for line in push(project, code=1).stderr.splitlines() if "note: " in line]
    assert len(notes) == 2
    for expected in (
        "adapter.scal, which is no patch and no game: did you mean adapter.scale?",
        f"allow names {DEV}, which excuses nothing here",
    ):
        assert any(expected in note for note in notes), expected


def test_json_says_whose_each_object_is_and_bad_uses_are_refused(project, remote):
    install_hook(project, "pre-push", f"{HOOK} --format json")
    commit(project)
    git(project.root, "switch", "-qc", "broken")
    project.write(recipe(DEV), "package: [")
    commit(project)
    printed = map(json.loads, push(project, "origin", "main", "broken", code=1).stdout.splitlines())
    assert {one["branch"]: one["exit_code"] for one in printed} == {"main": 0, "broken": 2}
    assert (
        "--head cannot go with it"
        in project.run("check", "--push", "--head", "HEAD", code=2).stderr
    )
    assert "unexpected argument c" in project.run("check", "--push", "no", "b", "c", code=2).stderr


def test_gits_lines():
    assert updates.parse("main@{1 day ago} a refs/heads/main b\r\n\n") == [
        ("a", "refs/heads/main", "b", False)
    ]
    with pytest.raises(EvalError, match="no line of git's pre-push hook"):
        updates.parse("main\n")


def test_what_each_branch_is_compared_with(project):
    remote = add_remote(project, "main:trunk")
    git(remote, "symbolic-ref", "HEAD", "refs/heads/trunk")
    old = tip(project.root)
    new = commit(project)

    def judged(ref, old_tip, name="origin"):
        update = updates.Update(new, ref, old_tip)
        pushed_to = Remote(Git(project.root), name, str(remote))
        return [one[:4] for one in branches.branches_to_judge(pushed_to, [update])]

    assert judged("refs/heads/topic", NONE) == [("topic", new, old, False)]  # the remote is asked
    assert judged("refs/heads/topic", NONE, name="../remote.git") == [("topic", new, old, False)]
    assert judged("refs/notes/commits", NONE) == []
    git(project.root, "remote", "set-head", "origin", "trunk")
    assert judged("refs/heads/trunk", old) == [("trunk", new, old, True)]
    assert judged("refs/heads/topic", old) == [("topic", new, old, False)]


def test_a_null_character_in_gits_lines_is_a_usage_error():
    with pytest.raises(EvalError, match="no line of git's pre-push hook"):
        updates.parse(f"refs/heads/main a\0b refs/heads/main {NONE}\n")


def test_the_hook_says_that_it_waits_for_another_run(project, remote, tmp_path):
    commit(project)
    with FileLock(project.cache / "_steps/lock"), open(tmp_path / "log", "wb") as log:
        pushing = subprocess.Popen(["git", "push", "-q"], cwd=project.root, stdout=log, stderr=log)
        wait_for(lambda: "waiting for another run" in (tmp_path / "log").read_text())
    assert pushing.wait(120) == 0


def test_a_branch_that_merges_or_rebases_on_main_is_not_blamed_for_it(project, remote):
    git(project.root, "switch", "-qc", "topic")
    commit(project, "Mine")
    push(project, "origin", "topic")
    git(project.root, "switch", "-q", "main")
    delete(project)
    commit(project)
    push(project, "--no-verify")
    git(project.root, "switch", "-q", "topic")
    git(project.root, "merge", "-q", "--no-edit", "main")
    assert "Check passed for topic." in push(project, "origin", "topic").said
    git(project.root, "reset", "-q", "--hard", "main")
    commit(project, "Mine, rebased")
    assert "Check passed for topic." in push(project, "--force", "origin", "topic").said


def test_a_fork_is_not_blamed_for_upstream_but_for_its_own_commits(project, remote):
    delete(project)
    git(project.root, "update-ref", "refs/remotes/upstream/main", commit(project))
    rescale(project)
    commit(project)
    for refspec in ("main", "main:topic"):
        said = push(project, "origin", refspec, code=1).said
        assert "adapter.scale changes" in said and TYPING not in said


def test_a_push_uses_its_commits_settings_and_those_on_disk_only_if_it_has_none(project, remote):
    commit(project)
    project.write("frameport-eval.toml", "snapshot = [")
    assert "39 on an analysis" in push(project).said
    git(project.root, "rm", "-qf", "frameport-eval.toml")
    rescale(project, updated="2026-12-01")
    commit(project)
    project.write("frameport-eval.toml", "snapshot = [")
    assert "not valid TOML" in push(project, code=1).said
    project.write("frameport-eval.toml", "snapshot = 'analyses.json'\nrequire_trailer = true\n")
    assert "adapter.scale changes" in push(project, code=1).said


def test_with_no_lines_head_is_judged_as_if_it_were_pushed(project, remote):
    install_hook(project, "pre-push", f"{HOOK} < /dev/null")  # as under lefthook
    assert (
        "was judged as if it were pushed to main" in push(project).said
    )  # git has nothing to push
    delete(project)
    commit(project)
    assert "its recipe is gone" in push(project, code=1).said
    git(project.root, "switch", "-qc", "topic")
    assert "as if it were pushed to main" in push(project, "origin", "topic", code=1).said


def as_a_manager(project, remote, ref, tip, given_as_old_tip, code):
    """With the variables that pre-commit and prek set."""
    values = {
        "LOCAL_BRANCH": ref,
        "REMOTE_BRANCH": ref,
        "REMOTE_NAME": "origin",
        "REMOTE_URL": str(remote),
    }
    values |= {"FROM_REF": given_as_old_tip, "TO_REF": tip}
    done = project.run(
        "check",
        "--push",
        code=code,
        env={f"PRE_COMMIT_{name}": one for name, one in values.items()},
    )
    return done.text + done.stderr


def test_a_hook_managers_old_tip_is_not_trusted(project, remote):
    fork = tip(project.root)
    project.set_recipe("org.example.new")
    commit(project)
    push(project, "--no-verify")
    git(project.root, "reset", "-q", "--hard", fork)
    mine = commit(project, "Another way")
    # prek gives the merge base, and pre-commit the parent where it has not fetched the old tip.
    assert "1 recipe was deleted" in as_a_manager(
        project, remote, "refs/heads/main", mine, fork, code=1
    )
    git(
        remote,
        "update-ref",
        "refs/heads/main",
        git(remote, "commit-tree", "-p", "main", "-mTheirs", "main^{tree}"),
    )
    assert "git fetch" in as_a_manager(project, remote, "refs/heads/main", mine, fork, code=2)


@pytest.mark.parametrize("checked_out", ["main", "other"])
def test_a_branch_that_a_hook_manager_hides_behind_a_tag_is_judged(project, remote, checked_out):
    old = tip(project.root)
    git(project.root, "branch", "other")
    tagged = commit(project)
    delete(project)
    commit(project)
    git(project.root, "switch", "-q", checked_out)
    assert "its recipe is gone" in as_a_manager(
        project, remote, "refs/tags/v9", tagged, old, code=1
    )


@pytest.mark.parametrize("has_own_commit", [False, True])
def test_a_push_that_is_behind_is_only_told_to_pull(project, remote, has_own_commit):
    project.set_recipe("org.example.new")
    commit(project)
    push(project, "--no-verify")
    git(project.root, "reset", "-q", "--hard", "HEAD^")
    if has_own_commit:
        commit(project, "Mine")
    done = push(project, code=1)
    assert done.stdout == ""
    assert done.problems[0].endswith("run git pull --rebase")


def test_a_release_tag_on_a_harmful_commit_stays_at_home(project, remote):
    drop_haptic_fix(project)
    git(project.root, "tag", "-am", "Release", "v9.0", commit(project))
    assert "Check failed for v9.0." in push(project, "origin", "v9.0", code=1).said
    assert git(remote, "tag") == ""
