"""Each side has its own code, recipes and analyses, and every game is built on both: analysed, sketched or neither."""

import json
import shutil

import pytest
from gating import commit, drop_snapshot, failing
from helpers import DEV, ENGINE, HELD, MERGE, SETTINGS_RULES, UNITY_RULES, cold, git, recipe, slow

ANALYSER = "src/frameport/analysis/detect.py"
SKETCHED = "org.example.crossword_volcano"  # a Unity game's recipe with no analysis
NO_RECIPE = "org.example.lemon_orbit"
RALLY = (
    "org.example.tin_comet_rally"  # gets adapter.haptic_fix from a rule that reads its libraries
)
BY_CODE = "through the rules or the engine"


def check(project, *arguments, code=0):
    return project.run(
        "check", "--against", "HEAD", "--split", "all", "--verbose", *arguments, code=code
    ).text


def line_with(text, words):
    [line] = (line for line in text.split(" - ") if words in line)
    return line


def renew(project, package, **facts):
    project.change_rows(lambda rows: rows[package]["analysis"].update(facts))


def blind_analyser(project):
    project.replace(ANALYSER, "libs=libs,", "libs=[],")


# The analyses.


def test_an_analyser_that_stops_reporting_libraries_fails_on_dumps(project):
    project.replace(ANALYSER, '"""A small', '"""One small')
    assert (
        project.json("check", "--against", "HEAD", "--dumps", "dumps")["coverage"]["analyser"]
        == "measured"
    )
    blind_analyser(project)
    text = check(project, "--dumps", "dumps", code=1)
    assert RALLY in line_with(text, "lose adapter.haptic_fix, through a changed analyser")


def test_an_analyser_that_one_commit_breaks_is_caught_when_another_renews_the_snapshot(project):
    blind_analyser(project)
    assert "the analyser's change was not measured" in check(project)
    commit(project)
    renew(project, RALLY, libs=[])
    assert f"1 game loses adapter.haptic_fix, through a changed analyser: {RALLY}" in check(
        project, code=1
    )
    assert f"{RALLY} differs in libs adapter.haptic_fix lost" in project.run("diff").text


def test_a_newer_dump_under_the_same_analyser_passes_and_is_listed(project):
    renew(project, RALLY, libs=[], extra={"x": 1})
    project.change_rows(
        lambda rows: rows.update(
            {SKETCHED: {"analysis": rows[DEV]["analysis"] | {"package": SKETCHED}}}
        )
    )
    assert "40 on an analysis, 1 on a sketch" in check(project)
    diff = project.json("diff")
    found = {row["package"]: row for row in diff["analyses"]}
    assert {"libs", "extra.x"} <= set(found[RALLY]["facts"]) and found[RALLY]["build"] == [
        "adapter.haptic_fix lost"
    ]
    assert found[SKETCHED]["change"] == "new" and len(found) == 2
    assert [(row["patch"], row["cause"], row["flagged"]) for row in diff["players"]] == [
        ("adapter.haptic_fix", "analyses", False)
    ]


def test_a_new_fact_that_no_rule_reads_passes(project):
    project.replace(
        ANALYSER, '"data_bytes": data_bytes,', '"data_bytes": data_bytes, "fresh": True,'
    )
    project.change_rows(
        lambda rows: [row["analysis"]["extra"].update(fresh=True) for row in rows.values()]
    )
    result = project.json("check", "--against", "HEAD")
    assert result["coverage"]["analyser"] == "measured" and not result["coverage"]["limits"]


def test_a_deleted_row_fails_if_its_game_has_a_recipe_and_is_named_in_the_holdout_too(project):
    project.change_rows(lambda rows: rows.pop(NO_RECIPE))
    check(project)
    project.change_rows(lambda rows: rows.pop(HELD))
    done = project.run("check", "--against", "HEAD", code=1)
    assert f"its analysis is gone: {HELD}" in done.text and done.text.endswith(
        f"Eval-Allow: {HELD}"
    )


def test_a_snapshot_outside_git_serves_both_sides(project):
    shutil.copy(project.root / "analyses.json", project.root.with_name("private.json"))
    drop_snapshot(project)
    blind_analyser(project)
    text = check(project, "--snapshot", "../private.json")
    assert (
        "39 on an analysis, 2 on a sketch" in text
        and "the analyser's change was not measured" in text
    )


# The code.


def test_a_changed_adapter_default_is_one_finding(project):
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.8')
    result = project.json("check", "--against", "HEAD", code=1)
    [finding] = result["worse"]
    assert (finding["item"], finding["detail"], finding["cause"]) == (
        "adapter.scale",
        "from 1 to 0.8",
        "rules",
    )
    assert DEV in finding["packages"] and result["trailer"] == "Eval-Allow: adapter.scale"
    assert project.json("diff")["builds"]["rebuilds"] == 0
    check(project, "--allow", "adapter.scale")


def test_a_key_that_only_an_unanalysed_recipe_uses_may_not_be_ignored(project):
    project.set_recipe(SKETCHED, shared_folder={"path": "Saves"})
    commit(project)
    project.replace(
        MERGE,
        "if getattr(entry, key)}",
        "if getattr(entry, key) and entry.title != 'Crossword Volcano'}",
    )
    assert f"1 game loses device.shared_folder, {BY_CODE}: {SKETCHED}" in check(project, code=1)


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("recipe.as_is = True", "as_is changes from false to true for 2 games"),
        ("recipe.overport = False", "overport changes from true to false for"),
        ("recipe.status = 'issues'", "status changes from unknown to issues for 2 games"),
        ("recipe.patches.pop(LAUNCHER, None)", "games lose frame.launcher"),
        ("recipe.patches.pop('frame.unity_text_input', None)", None),
    ],
)
def test_what_a_game_with_no_recipe_keeps(project, statement, said):
    merging = "        merge(recipe, entry, a)\n"
    project.replace(ENGINE, merging, f"{merging}    elif use_catalog:\n        {statement}\n")
    if said:
        line = line_with(check(project, code=1), said)
        assert BY_CODE in line and NO_RECIPE in line
    else:
        check(project)
        assert f"lost rules 1 without a recipe: {NO_RECIPE}" in project.run("diff").text


def test_a_rule_that_raises_only_on_sketches_fails_but_can_be_allowed(project):
    project.add_rule("return Suggestion('x') if a.abis[0] == 'mips' else None")
    project.change_rows(
        lambda rows: [row["analysis"].update(abis=["arm64-v8a"]) for row in rows.values()]
    )
    text = check(project, code=1)
    assert SKETCHED in line_with(text, "only on sketches (IndexError") and text.endswith(
        "Eval-Allow: frame.probe"
    )
    assert "the engine raises on 2 sketches" in check(project, "--allow", "frame.probe")


# The recipes.


def test_a_removal_that_is_dropped_from_an_unanalysed_recipe_is_a_finding(project):
    project.set_recipe(SKETCHED, frame_remove=["frame.launcher", "frame.vrapi_bridge"])
    commit(project)
    project.set_recipe(SKETCHED, frame_remove=[])
    text = check(project, code=1)
    for patch in (
        "frame.launcher",
        "frame.vrapi_bridge",
    ):  # the sketch's build shows only the first
        assert f"{patch} is no longer removed for 1 game, through a recipe edit: {SKETCHED}" in text
    assert "frame.launcher NO LONGER REMOVED recipe" in project.run("diff").text
    project.set_recipe(SKETCHED, frame_remove=["frame.adapter"], updated="2026-12-01")
    assert "1 game loses frame.adapter" in check(project, code=1)  # no date excuses it


def test_an_edited_recipe_of_the_holdout_is_named(project):
    project.set_recipe(HELD, frame=[])
    for command, code in ((["diff"], 0), (["check", "--against", "HEAD"], 1)):
        text = project.run(*command, code=code).text
        assert HELD in text and "in the holdout" not in text


@pytest.mark.parametrize("copied", [False, pytest.param(True, marks=slow)])
def test_a_moved_catalog_is_followed(project, copied):
    (shutil.copytree if copied else shutil.move)(project.root / "catalog", project.root / "recipes")
    project.write(
        "frameport-eval.toml", project.read("frameport-eval.toml") + "catalog = 'recipes/games'\n"
    )
    if not copied:
        project.replace("src/frameport/core/paths.py", '"catalog"', '"recipes"')
    assert "the same builds for all 41 analysed games and 2 sketches" in project.run("diff").text
    check(project)
    (project.root / f"recipes/games/{SKETCHED}.yaml").unlink()
    assert f"1 recipe was deleted: {SKETCHED}" in check(project, code=1)


@cold
@slow
def test_a_catalog_in_a_submodule_is_compared_at_the_recorded_commits(project, tmp_path):
    theirs = shutil.move(project.root / "catalog", tmp_path / "recipes")
    git(theirs, "init", "-q")
    git(theirs, "add", "-A")
    git(theirs, "commit", "-qm", "Recipes")
    git(project.root, "rm", "-rq", "catalog")
    git(
        project.root,
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        theirs.as_uri(),
        "catalog",
    )
    commit(project)
    check(project)
    git(project.root / "catalog", "rm", "-q", f"games/{SKETCHED}.yaml")
    git(project.root / "catalog", "commit", "-qm", "One fewer")
    assert f"1 recipe was deleted: {SKETCHED}" in check(project, code=1)
    commit(project)
    assert failing(project.json("check", "--head", "HEAD", code=1)) == {("recipe deleted", "")}

    git(project.root, "update-index", "--cacheinfo", f"160000,{'1' * 40},catalog")
    git(project.root, "commit", "-qm", "A commit that nobody has")
    text = check(project, code=1)
    assert "nothing can be compared" in text and "submodule catalog" in text


# No analyses at all.


def test_with_no_snapshot_the_sketches_are_compared_and_nothing_is_scored(project):
    drop_snapshot(project)
    covers = "Covers 41 recipes: 0 on an analysis, 41 on a sketch; no game is scored; with no analyses, rule edits are"
    assert covers in check(project)
    project.replace(
        UNITY_RULES, '"frame.unity_no_msaa"\n', '"frame.unity_no_msaa"\n    strict = True\n'
    )
    project.replace(MERGE, "(patch.applies(a) or not patch.strict)", "not patch.strict")
    assert RALLY in line_with(check(project, code=1), f"lose frame.unity_no_msaa, {BY_CODE}")
    shown = project.run("diff").text
    assert covers in shown and "F1" not in shown and not project.report("diff")["scored"]
    assert "snapshot" in project.run("eval", code=2).stderr


def test_a_folder_of_dumps_is_added_to_a_snapshot(project):
    before = json.loads(project.read("analyses.json"))
    project.write(
        f"new/Crossword Volcano/{SKETCHED}.apk",
        (project.root / f"dumps/Quiet Orchard/{DEV}.apk").read_bytes(),
    )
    project.run("snapshot", "analyses.json", "--add", "new")
    after = json.loads(project.read("analyses.json"))
    assert after.pop(SKETCHED)["analysis"]["engine"] == "Unity" and after == before
    assert (project.root / recipe(SKETCHED)).exists() and "40 on an analysis" in check(project)


def test_a_rule_beside_a_helper_of_the_analyser_is_not_called_unmeasured(project):
    project.write(UNITY_RULES, project.read(UNITY_RULES) + "\n\nLIMIT = 1\n")
    project.write(ANALYSER, project.read(ANALYSER) + "\nfrom ..patches.frame.unity import LIMIT\n")
    commit(project)
    project.replace(UNITY_RULES, "flickers", "shimmers")
    assert "not measured" not in check(project)
    project.replace(UNITY_RULES, "LIMIT = 1", "LIMIT = 2")
    assert "the analyser's change was not measured" in check(project)
