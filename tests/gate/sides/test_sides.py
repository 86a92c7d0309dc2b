"""Each side has its own code, recipes and analyses, and every game is built on both."""

import json
import shutil

import pytest
from gating import commit, drop_snapshot, error_of_command, failing, failing_findings
from helpers import (
    DEV,
    ENGINE,
    HELD,
    MERGE,
    RALLY,
    SETTINGS_RULES,
    UNITY_RULES,
    cold,
    git,
    recipe,
    slow,
)

ANALYSER = "src/frameport/analysis/detect.py"
SETTINGS = "frameport-eval.toml"
SKETCHED = "org.example.crossword_volcano"  # a Unity game's recipe with no analysis
NO_RECIPE = "org.example.lemon_orbit"
NOT_MEASURED = "the analyser's change was not measured"


def check(project, *arguments, code=0):
    return project.json("check", "--against", "HEAD", "--split", "all", *arguments, code=code)


def finding_for(result, kind, item):
    """The one failing finding of this kind and item."""
    findings = failing_findings(result)
    [finding] = [one for one in findings if one["kind"] == kind and one["item"] == item]
    return finding


def blind_analyser(project):
    """RALLY gets adapter.haptic_fix from a rule that reads its libraries."""
    project.replace(ANALYSER, "libs=libs,", "libs=[],")


# The analyses.


@slow
def test_an_analyser_that_stops_reporting_libraries_fails_on_dumps(project):
    project.replace(ANALYSER, '"""A small', '"""One small')
    assert check(project, "--dumps", "dumps")["coverage"]["analyser"] == "measured"
    blind_analyser(project)
    finding = finding_for(check(project, "--dumps", "dumps", code=1), "lost", "adapter.haptic_fix")
    assert finding["cause"] == "analyses"
    assert RALLY in finding["packages"]


def test_an_analyser_that_one_commit_breaks_is_caught_when_another_renews_the_snapshot(project):
    blind_analyser(project)
    assert NOT_MEASURED in check(project)["coverage"]["limits"]
    commit(project)
    project.change_rows(lambda rows: rows[RALLY]["analysis"].update(libs=[]))
    text = project.run("check", "--against", "HEAD", code=1).text
    assert f"1 game loses adapter.haptic_fix, through a changed analyser: {RALLY}" in text
    assert f"{RALLY} differs in libs adapter.haptic_fix lost" in project.run("diff").text


@slow
def test_a_snapshot_outside_git_serves_both_sides(project):
    shutil.copy(project.root / "analyses.json", project.root.with_name("private.json"))
    drop_snapshot(project)
    blind_analyser(project)
    coverage = check(project, "--snapshot", "../private.json")["coverage"]
    assert coverage["on_analysis"] == 39
    assert coverage["on_sketch"] == 2
    assert NOT_MEASURED in coverage["limits"]


@slow
def test_a_folder_of_dumps_is_added_to_a_snapshot(project):
    before = json.loads(project.read("analyses.json"))
    apk = (project.root / f"dumps/Quiet Orchard/{DEV}.apk").read_bytes()
    project.write(f"new/Crossword Volcano/{SKETCHED}.apk", apk)
    project.run("snapshot", "analyses.json", "--add", "new")
    after = json.loads(project.read("analyses.json"))
    assert after.pop(SKETCHED)["analysis"]["engine"] == "Unity"
    assert after == before
    assert (project.root / recipe(SKETCHED)).exists()
    assert check(project)["coverage"]["on_analysis"] == 40


@slow
def test_with_no_snapshot_the_sketches_are_compared_and_nothing_is_scored(project):
    drop_snapshot(project)
    covers = (
        "41 recipes: 0 on an analysis, 41 on a sketch; no game is scored; "
        "with no analyses, rule edits are"
    )
    assert check(project)["coverage"]["text"].startswith(covers)
    patch_id = '"frame.unity_no_msaa"\n'
    project.replace(UNITY_RULES, patch_id, f"{patch_id}    strict = True\n")
    project.replace(MERGE, "(patch.applies(a) or not patch.strict)", "not patch.strict")
    finding = finding_for(check(project, code=1), "lost", "frame.unity_no_msaa")
    assert finding["cause"] == "rules"
    assert RALLY in finding["packages"]
    shown = project.run("diff").text
    assert f"Covers {covers}" in shown
    assert "F1" not in shown
    assert not project.report("diff")["scored"]
    error = error_of_command(project, "eval")
    assert "snapshot" in error["cause"] + error["hint"]


# The code.


def test_a_changed_adapter_default_is_one_finding(project):
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.8')
    result = check(project, code=1)
    [finding] = result["worse"]
    assert finding["item"] == "adapter.scale"
    assert finding["detail"] == "from 1 to 0.8"
    assert finding["cause"] == "rules"
    assert DEV in finding["packages"]
    assert result["trailer"] == "Eval-Allow: adapter.scale"
    assert project.json("diff")["builds"]["rebuilds"] == 0
    assert check(project, "--allow", "adapter.scale")["passed"]


@slow
def test_a_rule_that_raises_only_on_sketches_fails_but_can_be_allowed(project):
    def give_all_an_abi(rows):
        for row in rows.values():
            row["analysis"]["abis"] = ["arm64-v8a"]

    project.add_rule("return Suggestion('x') if a.abis[0] == 'mips' else None")
    project.change_rows(give_all_an_abi)
    result = check(project, code=1)
    [finding] = failing_findings(result)
    assert finding["type"] == "sketch crash"
    assert finding["detail"] == "only on sketches"
    assert finding["item"].startswith("IndexError")
    assert SKETCHED in finding["packages"]
    assert result["trailer"] == "Eval-Allow: frame.probe"
    coverage = check(project, "--allow", "frame.probe")["coverage"]
    assert "the engine raises on 2 sketches" in coverage["text"]


def test_sketches_games_with_no_recipe_and_the_holdout_are_all_built_and_named(project):
    project.set_recipe(SKETCHED, frame_remove=["frame.launcher"], shared_folder={"path": "Saves"})
    commit(project)
    project.set_recipe(SKETCHED, frame_remove=[])
    project.set_recipe(HELD, frame=[])
    has_key = "if getattr(entry, key)"
    project.replace(MERGE, has_key, f"{has_key} and entry.title != 'Crossword Volcano'")
    merging = "        merge(recipe, entry, a)\n"
    dropping = "        recipe.patches.pop('frame.unity_text_input', None)\n"
    project.replace(ENGINE, merging, f"{merging}    elif use_catalog:\n{dropping}")

    text = project.run("diff").text
    assert "frame.launcher NO LONGER REMOVED recipe" in text
    assert f"lost rules 1 without a recipe: {NO_RECIPE}" in text
    assert HELD in text
    assert "in the holdout" not in text
    finding = finding_for(project.report("diff"), "lost", "device.shared_folder")
    assert finding["cause"] == "rules"
    assert finding["packages"] == [SKETCHED]


# Where the recipes are.


def deleted_recipes(result):
    return finding_for(result, "deleted", "")["packages"]


@slow
@pytest.mark.parametrize("is_copied", [False, True])
def test_a_moved_catalog_is_followed(project, is_copied):
    if is_copied:
        shutil.copytree(project.root / "catalog", project.root / "recipes")
    else:
        shutil.move(project.root / "catalog", project.root / "recipes")
        project.replace("src/frameport/core/paths.py", '"catalog"', '"recipes"')
    project.write(SETTINGS, project.read(SETTINGS) + "catalog = 'recipes/games'\n")
    assert "the same builds for all 41 analysed games and 2 sketches" in project.run("diff").text
    assert check(project)["passed"]
    (project.root / f"recipes/games/{SKETCHED}.yaml").unlink()
    assert deleted_recipes(check(project, code=1)) == [SKETCHED]


@cold
@slow
def test_a_catalog_in_a_submodule_is_compared_at_the_recorded_commits(project, tmp_path):
    theirs = shutil.move(project.root / "catalog", tmp_path / "recipes")
    git(theirs, "init", "-q")
    git(theirs, "add", "-A")
    git(theirs, "commit", "-qm", "Recipes")
    git(project.root, "rm", "-rq", "catalog")
    allowing_files = ("-c", "protocol.file.allow=always")
    git(project.root, *allowing_files, "submodule", "add", "-q", theirs.as_uri(), "catalog")
    commit(project)
    assert check(project)["passed"]
    git(project.root / "catalog", "rm", "-q", f"games/{SKETCHED}.yaml")
    git(project.root / "catalog", "commit", "-qm", "One fewer")
    assert deleted_recipes(check(project, code=1)) == [SKETCHED]
    commit(project)
    assert failing(project.json("check", "--head", "HEAD", code=1)) == {("recipe deleted", "")}

    git(project.root, "update-index", "--cacheinfo", f"160000,{'1' * 40},catalog")
    git(project.root, "commit", "-qm", "A commit that nobody has")
    [finding] = failing_findings(check(project, code=1))
    assert finding["type"] == "not comparable"
    assert "submodule catalog" in finding["item"]
