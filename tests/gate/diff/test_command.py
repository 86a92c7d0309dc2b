"""The command `diff`, on the example: its revisions, its reports, and what it asks the checkout."""

import shutil
import subprocess

import pytest
from gating import commit, failing
from helpers import (
    DEV,
    ENGINE,
    HELD,
    MENDED_RULE,
    MERGE,
    RALLY,
    UNITY_RULES,
    WEAK_RULE,
    Project,
    f1s,
    git,
    recipe,
    slow,
    tree,
)

BASE = "src/frameport/patches/base.py"
CATALOG = "src/frameport/recommend/catalog.py"
TUNING = "src/frameport/patches/tuning.py"
REAL = ("--snapshot", "../data/analyses-real.json")
SKETCHED = "org.example.crossword_volcano"  # a Unity game that lists frame.unity_text_input
WAITING = [
    "org.example.clockwork_picnic",
    "org.example.dune_sled_diaries",
    "org.example.moth_post_office",
]


def strict_and_dated(figures):
    return [figures["strict_f1"], figures["dated_f1"]]


def users_files(project):
    files = tree(project.root)
    return {name: file for name, file in files.items() if not name.startswith(".eval-results")}


def short_id(project, revision):
    return git(project.root, "rev-parse", revision)[:8]


def test_no_change_is_called_that(project):
    assert project.run("diff").stdout.splitlines() == [
        "Players: the same builds for all 41 analysed games and 2 sketches, "
        f"and the same dev scores, as at {short_id(project, 'HEAD')}.",
        "Covers 41 recipes: 39 on an analysis, 2 on a sketch; 2 games with no recipe.",
    ]
    assert project.report("diff")["release"] is None


def test_a_rule_change_moves_the_scores_as_in_eval_and_no_file_is_touched(project):
    before = f1s(project)
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    commit(project)
    untouched = users_files(project)
    done = project.run("diff", "--base", "HEAD~1")
    assert untouched.items() <= users_files(project).items()

    overall = project.report("diff")["overall"]
    assert strict_and_dated(overall["before"]) == before
    assert strict_and_dated(overall["after"]) == f1s(project)
    headline = done.stdout.splitlines()[1]
    assert headline.startswith("dev: 8 games fixed, 0 broken;")
    comment = project.reports()["diff.md"].decode()
    assert f"**{headline}**" in comment
    assert f"From {short_id(project, 'HEAD~1')}" in comment
    assert f"To {short_id(project, 'HEAD')}" in comment


def test_a_rule_that_falls_silent_is_named_and_the_holdout_only_on_request(project):
    project.replace(UNITY_RULES, WEAK_RULE, "        if False:\n")
    printed = project.run("diff", "--verbose").stdout
    assert project.report("diff")["silenced_rules"] == ["frame.unity_text_input"]
    assert project.report("diff")["holdout"]["touched"]
    reports = project.reports()
    for text in (printed, reports["diff.md"].decode(), reports["diff.json"].decode()):
        assert HELD not in text
    project.run("diff", "--split", "holdout")
    assert HELD in project.reports()["diff.json"].decode()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["diff", "--base=--all"], "no revision --all"), (["history", "--since", "soon"], "since")],
)
def test_an_unknown_revision_is_an_error(project, arguments, said):
    [line] = project.run(*arguments, code=2).stderr.splitlines()
    assert said in line


def edit_since_the_release(project):
    """Commit three recipes that v0.3.0 cannot use, and one that it can."""
    patch = project.run("fit-report", "stable_android_id", "--diff").stdout
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=project.root, check=True)
    project.set_recipe(RALLY, frame=[], updated="2026-11-20")
    project.commit()


def release_notes(project, *arguments):
    return project.json("diff", "--release", *arguments)["release"]


def test_release_notes_ask_the_last_release_what_is_live(project):
    edit_since_the_release(project)
    games = release_notes(project)["games"]
    assert [game["package"] for game in games if game["live"]] == [RALLY]
    assert [game["package"] for game in games if game["waited"]] == WAITING
    assert [game["package"] for game in games if game["rebuild"]] == WAITING
    assert "## Live already" in project.reports()["diff.md"].decode()
    assert project.doit("diff", "release=1").text.startswith("Changes since v0.3.0")


@slow
def test_release_notes_of_a_change_to_every_game_are_brief_on_request(project):
    edit_since_the_release(project)
    project.replace("src/frameport/patches/settings.py", '"scale": 1.0', '"scale": 0.8')
    arriving = [game["package"] for game in release_notes(project)["games"] if game["arrives"]]
    assert HELD in arriving
    assert len(project.run("diff", "--release", "--brief").stdout) < 10_000


@slow
def test_release_notes_compare_with_the_newest_release_before_the_later_side(project):
    edit_since_the_release(project)
    before = release_notes(project)
    git(project.root, "tag", "-a", "-m", "Release", "v0.4.0")
    git(project.root, "tag", "v0.5.0rc1", "HEAD~")
    assert before["tag"] == "v0.3.0"
    assert release_notes(project) == before
    assert release_notes(project, "--head", "v0.3.0")["tag"] == "v0.2.0"

    project.set_recipe("org.example.new")  # an uncommitted edit comes after a tag on HEAD
    assert release_notes(project)["tag"] == "v0.4.0"
    (project.root / recipe("org.example.new")).unlink()
    project.commit()
    assert release_notes(project)["tag"] == "v0.4.0"
    assert release_notes(project)["games"] == []

    first = project.run("diff", "--release", "--head", "v0.1.0", code=2)
    assert "no earlier release" in first.stderr
    with_base = project.run("diff", "--release", "--base", "HEAD", code=2)
    assert "release chooses the base" in with_base.stderr


@slow
def test_a_fix_that_reads_a_games_label_is_found(project):
    project.replace(UNITY_RULES, WEAK_RULE, '        if a.label != "Quiet Orchard":\n')
    games = project.json("diff")["games"]
    by_name = {game["package"]: game["by_name"] for game in games if game["by_name"]}
    assert by_name == {DEV: ["device.text_input_window", "frame.unity_text_input"]}


@slow
def test_only_a_rule_that_certainly_contradicts_an_unanalysed_recipe_is_named(project):
    project.set_recipe(SKETCHED, frame_remove=["frame.unity_multipass", "frame.unity_no_msaa"])
    commit(project)
    project.replace(UNITY_RULES, 'if a.extra.get("multiview")', 'if a.xr == "OpenXR"')
    project.replace(UNITY_RULES, ">= 4", ">= 0")  # fires too, but for want of a fact
    text_input = '    id = "frame.unity_text_input"\n'
    applies = "\n    def applies(self, a):\n        return a.xr == 'VrApi'\n"
    project.replace(UNITY_RULES, text_input, text_input + applies)
    assert project.json("diff")["contradictions"] == [
        {"patch": "frame.unity_multipass", "how": "fires", "packages": [SKETCHED]},
        {"patch": "frame.unity_text_input", "how": "does not apply", "packages": [SKETCHED]},
    ]


@slow
def test_deleting_the_worst_rule_raises_f1_and_is_flagged(standin):
    standin.run("accept", *REAL)
    standin.replace(TUNING, "NEVER = []", "NEVER = ['adapter.haptic_fix']")
    text = standin.run("diff", *REAL).text
    assert text.startswith("Players: 17 games lose something")
    assert "strict F1 +6.4" in text
    text = standin.run("check", *REAL, code=1).text
    assert "15 games lose adapter.haptic_fix, through the rules" in text


@slow
def test_switching_off_a_default_changes_no_score_and_is_flagged(standin):
    standin.run("accept", *REAL)
    standin.replace(TUNING, "NEVER = []", "NEVER = ['frame.adapter']")
    text = standin.run("diff", *REAL).text
    assert "strict F1 no change, dated F1 no change" in text
    assert "frame.adapter LOST rules 18 with a recipe" in text
    result = standin.json("check", *REAL, code=1)
    assert ("build changed by code", "frame.adapter") in failing(result)


@slow
def test_a_base_that_is_a_branch_is_followed_when_it_moves(project):
    git(project.root, "branch", "other", "HEAD")
    assert project.json("diff", "--base", "other")["games"] == []
    git(project.root, "branch", "-f", "other", "HEAD~6")
    assert project.json("diff", "--base", "other")["overall"]["fixed"] >= 2


@slow
def test_an_older_api_runs_and_the_oldest_is_passed_over_by_name(project):
    today = {name: project.read(name) for name in (ENGINE, MERGE, BASE, CATALOG)}
    project.replace(ENGINE, ", use_catalog: bool = True", "")
    project.commit("2026-12-01")
    older_engine = today[ENGINE].replace("works_on_a32", "survives")
    project.write(ENGINE, older_engine.replace("recipe: Recipe, a: Analysis", "recipe"))
    project.replace(ENGINE, "a.only_32bit and BRIDGE not in recipe.patches", "False")
    project.replace(BASE, "works_on_a32", "survives")
    project.replace(CATALOG, "TOGGLED_DEVICE", "OTHER")
    project.write(MERGE, today[MERGE].replace("TOGGLED_DEVICE", "OTHER"))
    project.run("fit-report")
    project.commit("2026-12-02")
    for name, text in today.items():
        project.write(name, text)

    assert not project.run("diff").problems
    done = project.run("diff", "--base", "HEAD~1")
    assert "1 later commit cannot run, so an ancestor was compared" in done.text
    assert "use_catalog" in done.stderr
    history = project.run("history", "--points", "16").stdout
    assert f"Skipped {short_id(project, 'HEAD~1')} of 2026-12-01" in history


@slow
def test_recipes_that_were_broken_at_the_base_are_named_even_in_the_holdout(project):
    texts = {package: project.read(recipe(package)) for package in (DEV, HELD)}
    for package in texts:
        project.write(recipe(package), "\t")
    project.commit()
    for package, text in texts.items():
        project.write(recipe(package), text)
    assert project.json("diff")["unreadable_at_base"] == [f"{DEV}.yaml", f"{HELD}.yaml"]


@slow
def test_without_git_only_the_page_does_without_history(project, tmp_path):
    shutil.move(project.root / ".git", tmp_path / "elsewhere")
    for command in ("diff", "history"):
        assert "no history to compare with" in project.run(command, code=2).stderr
    project.run("report")
    assert b"<svg" not in project.reports()["index.html"]


@slow
def test_the_built_in_example_has_revisions_to_compare(tmp_path):
    assert Project(tmp_path).json("diff", "--base", "HEAD~2")["by_patch"]
