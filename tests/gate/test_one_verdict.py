"""One policy, however `check` is called: what it stops, what it lets pass, and what it advises."""

import json
import shlex

import pytest
from gating import (
    SCALED,
    TYPING,
    add_remote,
    as_github,
    commit,
    drop_haptic_fix,
    failing,
    install_hook,
    rescale,
    run_git,
)
from helpers import DEV, ENGINE, RALLY, SETTINGS_RULES, UNITY_RULES, Project, git, recipe

AGAINST = ("check", "--against", "HEAD")
PUBLIC = "docs/showcase/demo-analyses.json"
INSTALLER = "src/frameport/install/installer.py"
PROBE = "src/frameport/patches/frame/probe.py"


def test_a_plain_check_a_revision_the_hook_and_ci_give_the_same_findings(project):
    project.run("accept", "--baseline", "../baseline.yaml")
    add_remote(project, "main")
    start = git(project.root, "rev-parse", "HEAD")
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.2')
    project.replace(UNITY_RULES, ">= 4", ">= 8")
    project.set_recipe(TYPING, frame=[], updated="2026-12-01")
    project.set_recipe("org.example.crossword_volcano", frame_remove=["frame.launcher"])
    uncommitted = project.json("check", code=1)["worse"]
    assert {one["type"] for one in uncommitted} == {
        "build changed by code",
        "worse decision",
        "edit with no trailer",
    }

    tip = commit(project)
    for flags in ([], ["--baseline", "../baseline.yaml"], ["--against", start], ["--head", tip]):
        assert project.json("check", *flags, code=1)["worse"] == uncommitted
    event = as_github(
        project.root, "push", {"ref": "refs/heads/main", "before": start, "after": tip}
    )
    in_ci = project.run("check", "--ci", "--format", "json", code=1, env=event)
    install_hook(project, "pre-push", 'check --format json --push "$@"')
    in_hook = run_git(project.root, "push", "-q", code=1)
    for done in (in_ci, in_hook):
        assert json.loads(done.stdout)["result"]["worse"] == uncommitted


def test_a_plain_check_compares_with_what_a_push_would(project):
    head = git(project.root, "rev-parse", "HEAD")
    assert project.json("check")["against"]["commit"] == head
    pushed = commit(project, "Pushed")
    add_remote(project, "main")
    git(project.root, "switch", "-qc", "topic")
    commit(project, "Unpushed")
    assert project.json("check")["against"]["commit"] == pushed
    git(project.root, "switch", "-qC", "main", head)  # it is only behind, so it has nothing to push
    assert project.json("check")["against"]["commit"] == head


def test_a_catalog_outside_the_repository_is_compared_with_its_own_head(project, tmp_path):
    outside = Project(tmp_path / "outside")
    outside.root.mkdir()
    (project.root / "catalog").rename(outside.root / "catalog")
    commit(project)
    flags = ("--catalog", outside.root / "catalog")
    assert "git does not hold the catalog" in project.run("check", *flags, code=2).stderr
    git(outside.root, "init", "-q")
    commit(outside)
    project.run("check", *flags)
    rescale(outside)
    assert failing(project.json("check", *flags, code=1)) == {
        ("edit with no trailer", "adapter.scale")
    }
    commit(outside)
    project.run("check", *flags)


def test_the_public_analyses_are_the_default_and_nothing_is_written_beside_them(project):
    project.write(PUBLIC, project.read("analyses.json"))
    git(project.root, "rm", "-q", "analyses.json", "frameport-eval.toml")
    commit(project)
    assert "public analyses" in project.run("eval").stderr
    project.run("init")
    assert git(project.root, "status", "--porcelain") == ""
    assert [path.name for path in (project.root / PUBLIC).parent.iterdir()] == [
        "demo-analyses.json"
    ]
    drop_haptic_fix(project)
    commit(project)
    result = project.json("check", "--head", "HEAD", code=1)
    assert "public" in result["coverage"]["text"]
    git(project.root, "rm", "-q", PUBLIC)
    commit(project)
    assert failing(project.json("check", "--head", "HEAD", code=1)) == {
        ("analysis lost", "its analysis is gone")
    }


@pytest.mark.parametrize("new_line", [{"min_app": "0.4.0"}, {"frame": ["frame.stable_android_id"]}])
def test_a_fresh_install_loses_a_live_fix_when_it_can_no_longer_use_the_recipe(project, new_line):
    project.set_recipe(DEV, lepton_env={"FIX": "1"}, updated="2026-12-01")
    commit(project)
    project.set_recipe(DEV, **new_line)
    result = project.json(*AGAINST, code=1)
    assert failing(result) == {("release loses a fix", "device.lepton_env")}
    assert result["worse"][0]["fresh_install"]
    assert "after the next release" in result["undo"][0]


def test_a_recipe_that_is_newer_than_the_release_may_not_vanish_but_a_new_one_may_wait(project):
    project.set_recipe("org.example.new", status="works", frame=["frame.vrapi_bridge"])
    commit(project)
    project.set_recipe("org.example.new", min_app="0.4.0")
    assert ("release loses a fix", "frame.vrapi_bridge") in failing(project.json(*AGAINST, code=1))
    assert (
        "waits for the next release (org.example.new)"
        in project.run("check", "--against", "HEAD^").text
    )


def test_a_patch_that_is_deleted_with_its_lines_is_the_recipes_loss(project):
    packages = [f"org.example.unanalysed{number}" for number in range(7)]
    project.add_rule("return None")
    for package in (*packages, DEV):
        project.set_recipe(package, frame=["frame.probe"])
    commit(project)
    git(project.root, "tag", "v0.4.0")
    (project.root / PROBE).unlink()
    for package in (*packages, DEV):
        project.set_recipe(package, frame=[])
    worse = project.json(*AGAINST, code=1)["worse"]
    assert [(one["type"], one["cause"], one["games"]) for one in worse] == [
        ("patch deleted", "rules", 0),
        ("edit with no trailer", "recipe", 8),
    ]


def test_a_renamed_recipe_is_compared_with_the_deleted_one_of_its_title(project):
    moved = "org.example.moved"
    project.write(recipe(moved), project.read(recipe(RALLY)).replace(RALLY, moved))
    (project.root / recipe(RALLY)).unlink()
    project.run(*AGAINST, "--allow", RALLY)
    project.set_recipe(moved, frame=[])
    result = project.json(*AGAINST, "--allow", RALLY, code=1)
    assert ("edit with no trailer", "frame.unity_no_msaa") in failing(result)
    assert result["trailer"] == f"Eval-Allow: {moved}"


def test_what_the_installer_drops_in_its_last_call_is_lost(project):
    project.replace(INSTALLER, '"files": context.files', '"files": {}')
    project.replace(INSTALLER, '"env": context.env', '"env": {}')
    project.replace(INSTALLER, " or is_flat", "")  # it reads the analysis from the library
    lost = {item.partition(":")[0] for _, item in failing(project.json(*AGAINST, code=1))}
    assert lost == {"file", "env", "window"}


def test_a_pass_names_what_the_code_sets_for_games_with_no_recipe(project):
    rule = "    if use_catalog and not catalog.lookup(a.package):\n"
    rule += "        recipe.patches['adapter.scale'] = {'value': 0.1}\n"
    project.replace(
        ENGINE, "    if BRIDGE in recipe.patches:", f"{rule}    if BRIDGE in recipe.patches:"
    )
    assert "adapter.scale changes from 1 to 0.1 for 2 games" in project.run(*AGAINST).text


def test_a_later_release_does_not_change_the_verdict_on_an_earlier_push(project):
    project.set_recipe(DEV, lepton_env={"A": "1"}, updated="2026-12-01")
    pushed = commit(project)
    project.set_recipe(DEV, lepton_env={"A": "1", "B": "2"}, updated="2026-12-02")
    commit(project)
    git(project.root, "tag", "v0.4.0")
    assert project.json("check", "--head", pushed)["coverage"]["release"] == "v0.3.0"


def test_undo_names_the_commits_and_files_and_every_recipe(project):
    drop_haptic_fix(project)
    harmful = commit(project, "Drop the fix")
    innocent = commit(project, "Say more")
    edited = [DEV, SCALED, TYPING, RALLY, "org.example.ember_climb", "org.example.gravel_opera"]
    for package in edited:
        project.set_recipe(package, as_is=True)
    code, *recipes = project.json("check", "--against", "HEAD~2", code=1)["undo"]
    assert SETTINGS_RULES in code
    assert harmful[:8] in code
    assert innocent[:8] not in code
    assert "False" in git(project.root / "src", *shlex.split(code.partition(": git ")[2]))
    assert len(recipes) == len(edited)


def test_no_trailer_is_offered_beside_something_that_none_excuses(project):
    rescale(project)
    assert project.json(*AGAINST, code=1)["trailer"] == f"Eval-Allow: {SCALED}"
    project.set_recipe(DEV, frames=[])
    assert project.json(*AGAINST, code=1)["trailer"] == ""
    assert "Eval-Allow" not in project.run(*AGAINST, code=1).text


def test_the_hook_does_not_name_no_verify_when_the_commits_own_rule_raises(project):
    add_remote(project, "main")
    install_hook(project, "pre-push", 'check --push "$@"')
    project.add_rule("raise ValueError('mine')")
    commit(project)
    said = run_git(project.root, "push", "-q", code=1).said
    assert "ValueError: mine" in said
    assert "--no-verify" not in said
