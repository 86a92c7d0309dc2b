"""The command `check`: one policy, however it is called."""

import json
import shlex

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
from helpers import (
    DEV,
    HELD,
    MERGE,
    RALLY,
    SETTINGS_RULES,
    UNITY_RULES,
    WEAK_RULE,
    Project,
    git,
    slow,
)

AGAINST = ("check", "--against", "HEAD")
PUBLIC = "docs/showcase/demo-analyses.json"
SETTINGS = "frameport-eval.toml"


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
    push = {"ref": "refs/heads/main", "before": start, "after": tip}
    event = as_github(project.root, "push", push)
    in_ci = project.run("check", "--ci", "--format", "json", code=1, env=event)
    install_hook(project, "pre-push", 'check --format json --push "$@"')
    in_hook = run_git(project.root, "push", "-q", code=1)
    for done in (in_ci, in_hook):
        assert json.loads(done.stdout)["result"]["worse"] == uncommitted


def test_allow_excuses_a_patch_or_a_game_but_never_a_crash(project):
    drop_haptic_fix(project)
    rescale(project)
    done = project.run(*AGAINST, "--allow", "adapter.haptik_fix", code=1)
    assert "did you mean adapter.haptic_fix?" in done.stderr
    one_allowed = (*AGAINST, "--allow", "adapter.haptic_fix")
    assert project.json(*one_allowed, code=1)["trailer"] == f"Eval-Allow: {SCALED}"
    project.run(*one_allowed, "--allow", SCALED)

    project.replace(MERGE, "    pc = ", f"    assert a.package != '{SCALED}'\n    pc = ")
    done = project.doit("check", "against=HEAD", f"allow=adapter.haptic_fix,{SCALED}", code=1)
    assert "the engine raises for 1 game" in done.text


def test_the_json_offers_no_trailer_beside_a_warning_of_lint(project):
    rescale(project)
    project.set_recipe(DEV, frames=[])
    result = project.json(*AGAINST, code=1)
    assert failing(result) == {("edit with no trailer", "adapter.scale")}
    assert result["lint_warnings"] == 1
    assert result["trailer"] == ""


def test_undo_names_the_commits_and_every_recipe_and_its_commands_work(project):
    def run_command_in(advice):
        return git(project.root / "src", *shlex.split(advice.partition(": git ")[2]))

    drop_haptic_fix(project)
    guilty = commit(project, "Drop the fix")
    innocent = commit(project, "Say more")
    edited = [DEV, SCALED, TYPING, RALLY, "org.example.ember_climb", "org.example.gravel_opera"]
    for package in edited:
        project.set_recipe(package, as_is=True)
    for_code, *for_recipes = project.json("check", "--against", "HEAD~2", code=1)["undo"]
    assert SETTINGS_RULES in for_code
    assert guilty[:8] in for_code
    assert innocent[:8] not in for_code
    assert "False" in run_command_in(for_code)
    assert len(for_recipes) == len(edited)
    for advice in for_recipes:
        run_command_in(advice)
    assert git(project.root, "status", "--porcelain") == ""


def test_split_all_names_a_holdout_game_whose_score_is_at_issue(project):
    project.replace(UNITY_RULES, WEAK_RULE, WEAK_RULE.replace(":", f" and a.package != {HELD!r}:"))
    assert HELD not in project.run(*AGAINST, code=1).text
    assert HELD in project.run(*AGAINST, "--split", "all", code=1).text


@slow
def test_the_retired_setting_opens_from_the_file_and_its_flag_is_gone(project):
    project.write(SETTINGS, project.read(SETTINGS) + "require_trailer = false\n")
    rescale(project, updated="2026-12-01")
    assert failing(project.json(*AGAINST, code=1)) == {("edit with no trailer", "adapter.scale")}
    project.run(*AGAINST, "--require-trailer", code=2)


@slow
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


@slow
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
    result = project.json("check", *flags, code=1)
    assert failing(result) == {("edit with no trailer", "adapter.scale")}
    commit(outside)
    project.run("check", *flags)


@slow
def test_the_public_analyses_are_the_default_and_nothing_is_written_beside_them(project):
    project.write(PUBLIC, project.read("analyses.json"))
    git(project.root, "rm", "-q", "analyses.json", SETTINGS)
    commit(project)
    assert "public analyses" in project.run("eval").stderr
    project.run("init")
    assert git(project.root, "status", "--porcelain") == ""
    public = project.root / PUBLIC
    assert list(public.parent.iterdir()) == [public]
    drop_haptic_fix(project)
    commit(project)
    result = project.json("check", "--head", "HEAD", code=1)
    assert "public" in result["coverage"]["text"]
    git(project.root, "rm", "-q", PUBLIC)
    commit(project)
    result = project.json("check", "--head", "HEAD", code=1)
    assert failing(result) == {("analysis lost", "its analysis is gone")}
    [advice] = result["undo"]
    assert "git restore --source=" in advice


@slow
def test_a_later_release_does_not_change_the_verdict_on_an_earlier_push(project):
    project.set_recipe(DEV, lepton_env={"A": "1"}, updated="2026-12-01")
    pushed = commit(project)
    project.set_recipe(DEV, lepton_env={"A": "1", "B": "2"}, updated="2026-12-02")
    commit(project)
    git(project.root, "tag", "v0.4.0")
    assert project.json("check", "--head", pushed)["coverage"]["release"] == "v0.3.0"


@slow
def test_the_hook_does_not_name_no_verify_when_the_commits_own_rule_raises(project):
    add_remote(project, "main")
    install_hook(project, "pre-push", 'check --push "$@"')
    project.add_rule("raise ValueError('mine')")
    commit(project)
    said = run_git(project.root, "push", "-q", code=1).said
    assert "ValueError: mine" in said
    assert "--no-verify" not in said
