"""`accept`, and a plain `check` in a project with a baseline."""

import os
import shutil

import pytest
import yaml
from gating import SCALED, add_remote, commit, drop_haptic_fix, failing, rescale
from helpers import (
    DEV,
    MENDED_RULE,
    SETTINGS_RULES,
    UNITY_RULES,
    WEAK_RULE,
    Project,
    git,
    recipe,
    slow,
    tree,
)

FILE = "eval-baseline.yaml"


@pytest.fixture
def project(project):
    project.run("accept")
    return project


def stored(project):
    return yaml.safe_load(project.read(FILE))


def test_accept_writes_a_commit_two_floors_and_the_splits(project):
    project.run("eval")
    baseline = stored(project)
    report = project.report()
    assert baseline["version"] == 3
    assert baseline["commit"] == git(project.root, "rev-parse", "HEAD")
    splits = {package: game["split"] for package, game in baseline["games"].items()}
    assert splits == report["split_assignments"]
    assert baseline["floors"] == {"exact_ratio": 0.43, "f1": 0.7}
    assert baseline["findings"] == []


def test_committing_the_file_is_no_reason_to_write_it_again(project):
    commit(project)
    before = tree(project.root)[FILE]
    assert project.json("check")["differs"] is False
    assert project.json("accept")["written"] is False
    assert tree(project.root)[FILE] == before


@slow
@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")
def test_rewriting_keeps_line_ends_and_mode_and_an_unchanged_baseline_is_left_alone(project):
    project.write(FILE, "\ufeff# Mine.\r\n" + project.read(FILE).replace("\n", "\r\n"))
    file = project.root / FILE
    file.chmod(0o640)
    before = file.read_bytes()
    project.write(recipe(DEV), project.read(recipe(DEV)) + "details: Prose.\n")
    assert not project.json("accept")["written"]
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    result = project.json("check")
    assert result["improved"] == 8
    assert result["differs"]
    assert "Run accept" in project.run("check").text
    assert file.read_bytes() == before
    assert project.json("accept")["written"]
    assert file.read_bytes().count(b"\r\n") == file.read_bytes().count(b"\n")
    assert file.stat().st_mode & 0o777 == 0o640
    assert "accept" not in project.run("check").text


@slow
def test_a_default_that_is_lowered_fails_though_it_is_committed(project):
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.2')
    commit(project)
    assert failing(project.json("check", code=1)) == {("build changed by code", "adapter.scale")}
    assert failing(project.json("accept")["check"]) == {("build changed by code", "adapter.scale")}
    assert project.json("check")["worse"] == []


def test_exactly_the_accepted_findings_are_excused_and_only_in_a_plain_check(project):
    rescale(project, 0.9)
    project.run("accept")
    commit(project)
    assert [one["allowed"] for one in project.json("check")["worse"]] == [True]
    project.run("check", "--head", "HEAD", code=1)
    rescale(project, 0.6)
    assert failing(project.json("check", code=1)) == {("edit with no trailer", "adapter.scale")}


@slow
def test_after_a_squash_the_commit_that_changed_the_file_stands_in(project):
    commit(project, "Accept")
    rescale(project)
    commit(project, "Rescale")
    project.run("accept")
    git(project.root, "reset", "-q", "--soft", "HEAD^")
    squashed = commit(project, "Rescale and accept")
    commit(project, "Later")
    assert project.json("check")["against"]["commit"] == squashed


@slow
def test_a_baseline_in_no_commit_gives_its_floors_and_a_push_gives_the_rest(project):
    add_remote(project, "main")
    pushed = git(project.root, "rev-parse", "HEAD")
    git(project.root, "commit", "-q", "--allow-empty", "-m", "Unpushed")
    project.replace(FILE, pushed, "f" * 40)
    assert "run accept" in project.run("check").stderr
    result = project.json("check")
    assert result["against"]["commit"] == pushed
    assert len(result["floors"]) == 2


@slow
def test_it_asks_the_release_that_a_push_would(project):
    project.set_recipe(DEV, notes="Released.")
    commit(project)
    git(project.root, "tag", "v0.4.0")
    add_remote(project, "main")
    project.set_recipe(SCALED, notes="Reworded.")
    assert project.json("check")["coverage"]["release"] == "v0.4.0"


@slow
def test_outside_git_only_the_floors_are_checked(project):
    shutil.move(project.root / ".git", project.root.with_name("elsewhere"))
    rescale(project)
    assert project.json("check")["against"] is None
    assert "only the baseline's floors were checked" in project.run("check").text
    project.replace(UNITY_RULES, ">= 4", ">= 8")
    assert not all(floor["passed"] for floor in project.json("check", code=1)["floors"])


@slow
def test_a_shallow_clone_that_hides_the_commit_is_an_error(project, tmp_path):
    commit(project)
    git(tmp_path, "clone", "-q", "--depth", "1", project.root.as_uri(), "shallow")
    shallow = Project(tmp_path / "shallow")
    assert "--unshallow" in shallow.run("check", code=2).stderr
    assert "Intro dates are missing" in shallow.run("check", "--against", "HEAD").stdout


def test_a_floor_that_only_gaps_break_fails_with_no_trailer(project):
    project.add_rule("return Suggestion('new') if a.engine == 'Unity' else None")
    result = project.json("check", code=1)
    assert {(floor["passed"], floor["only"]) for floor in result["floors"]} == {(False, "gaps")}
    assert result["worse"] == []
    assert "Not committed yet: frame.probe" in project.run("accept").stdout


@slow
def test_new_games_that_push_a_tuned_one_into_the_holdout_are_called_out(project):
    project.run("eval")
    before = project.report()["split_assignments"]
    for number in (1, 2, 3):
        project.add_game(f"org.example.late{number}", like="org.example.tide_tables")
    screen = project.run("eval").text
    after = project.report()["split_assignments"]
    tuned_on = [package for package in before if before[package] == "dev"]
    [moved] = [package for package in tuned_on if after[package] == "holdout"]
    for text in (screen, project.run("check", code=None).text, project.run("diff").text):
        assert f"Moved from dev into the holdout: {moved}." in text


def test_a_broken_baseline_stops_check_but_not_eval_and_accept_mends_it(project):
    project.replace(FILE, "games:\n", "games:\n<<<<<<< HEAD\n")
    assert f"{FILE}:9: error: merge-conflict markers" in project.run("check", code=2).stderr
    assert "note: the baseline is not used" in project.run("eval").stderr
    project.run("accept")
    project.run("check")
    assert "run accept" in project.run("check", "--baseline", "absent.yaml", code=2).stderr


def test_accept_replaces_no_other_file_and_no_newer_format(project):
    project.replace(FILE, "version: 3", "version: 4")
    assert "upgrade" in project.run("check", code=2).stderr
    for name in (FILE, "analyses.json", recipe(DEV)):
        before = project.read(name)
        project.run("accept", "--baseline", name, code=2)
        assert project.read(name) == before


@slow
def test_accept_moves_the_commit_that_later_edits_are_compared_with(project):
    drop_haptic_fix(project)
    commit(project)
    project.run("accept")
    git(project.root, "restore", "--source=HEAD^", "src")
    assert ("build changed by code", "adapter.haptic_fix") in failing(project.json("check", code=1))
