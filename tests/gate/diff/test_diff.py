"""`diff`: the scores, the revisions and the report. test_builds.py has what players get."""

import re
import shutil

import pytest
from gating import failing
from helpers import (
    DEV,
    ENGINE,
    HELD,
    MENDED_RULE,
    MERGE,
    UNITY_RULES,
    WEAK_RULE,
    Project,
    f1s,
    git,
    recipe,
    tree,
)
from markdown_it import MarkdownIt

TUNING = "src/frameport/patches/tuning.py"
REAL = ("--snapshot", "../data/analyses-real.json")


def ends(effect, side):
    return [effect[side]["strict_f1"], effect[side]["dated_f1"]]


def test_one_line_says_whether_a_rule_change_helped(project):
    before = f1s(project)
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    untouched = {
        name: file
        for name, file in tree(project.root).items()
        if not name.startswith(".eval-results")
    }
    done = project.run("diff")
    assert {
        name: file for name, file in tree(project.root).items() if name in untouched
    } == untouched

    diff, after = project.report("diff"), f1s(project)
    assert (ends(diff["overall"], "before"), ends(diff["overall"], "after")) == (before, after)
    strict, dated = (f"{(new - old) * 100:+.1f}" for old, new in zip(before, after, strict=True))
    verdict = f"dev: 8 games fixed, 0 broken; strict F1 {strict}, dated F1 {dated}"
    assert done.stdout.startswith("Players: ") and done.stdout.splitlines()[1] == verdict
    assert f"**{verdict}**" in project.reports()["diff.md"].decode()
    assert done.stdout.index("Patch ") < done.stdout.index("Quiet Orchard")
    assert (
        "frame.unity_text_input lost rules 1 without a recipe: org.example.lemon_orbit" in done.text
    )


def test_no_change_is_called_that(project):
    done = project.run("diff")
    assert done.stdout.splitlines() == [
        "Players: the same builds for all 41 analysed games and 2 sketches, and the same dev scores, "
        f"as at {git(project.root, 'rev-parse', 'HEAD')[:8]}.",
        "Covers 41 recipes: 39 on an analysis, 2 on a sketch; 2 games with no recipe.",
    ]


@pytest.mark.slow
def test_deleting_the_worst_rule_raises_f1_and_is_flagged(standin):
    standin.run("accept", *REAL)
    standin.replace(TUNING, "NEVER = []", "NEVER = ['adapter.haptic_fix']")
    text = standin.run("diff", *REAL).text
    assert text.startswith("Players: 17 games lose something") and "strict F1 +6.4" in text
    assert (
        "15 games lose adapter.haptic_fix, through the rules"
        in standin.run("check", *REAL, code=1).text
    )


@pytest.mark.slow
def test_switching_off_a_default_changes_no_score_and_is_flagged(standin):
    standin.run("accept", *REAL)
    standin.replace(TUNING, "NEVER = []", "NEVER = ['frame.adapter']")
    text = standin.run("diff", *REAL).text
    assert (
        "strict F1 no change, dated F1 no change" in text
        and "frame.adapter LOST rules 18 with a recipe" in text
    )
    assert ("build changed by code", "frame.adapter") in failing(
        standin.json("check", *REAL, code=1)
    )


def test_the_rules_effect_is_told_from_the_catalogs(project):
    start = f1s(project)
    project.set_recipe("org.example.wireframe_zoo", frame=["frame.vrapi_bridge"])
    middle = f1s(project)
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    end = f1s(project)
    project.run("diff")
    diff = project.report("diff")
    assert [
        ends(diff[name], side) for name in ("catalog", "rules") for side in ("before", "after")
    ] == [
        start,
        middle,
        middle,
        end,
    ]
    assert [
        (diff[name]["fixed"], diff[name]["broken"]) for name in ("catalog", "rules", "overall")
    ] == [
        (0, 0),
        (8, 0),
        (8, 0),
    ]
    assert (diff["games"][-1]["package"], diff["games"][-1]["cause"]) == (
        "org.example.wireframe_zoo",
        "catalog",
    )


def test_added_and_removed_games_are_listed_apart_and_are_no_improvement(project):
    project.set_recipe("org.example.birdhouse_architect")
    project.set_recipe("org.example.umbrella_fencing", status="unsupported")
    (project.root / recipe("org.example.porch_cinema")).unlink()
    done = project.run("diff", "--split", "all")
    assert (
        "0 games fixed, 0 broken; strict F1 no change, dated F1 no change; 1 added, 2 removed"
        in done.stdout
    )
    assert "Added (1): org.example.birdhouse_architect." in done.text
    assert project.report("diff")["removed"]["packages"] == [
        "org.example.porch_cinema",
        "org.example.umbrella_fencing",
    ]
    assert ends(project.report("diff")["own_games"], "after") == f1s(project, "all")


def test_the_holdouts_scores_appear_only_as_totals(project):
    project.run("eval")
    held = [
        name
        for game in project.report("eval-holdout")["games"]
        for name in (game["package"], game["title"])
    ]
    project.add_rule("return Suggestion('all')")
    project.replace(UNITY_RULES, WEAK_RULE, "        if False:\n")
    everything = project.run("diff", "--verbose").stdout + "".join(
        project.reports()[f"diff.{kind}"].decode() for kind in ("md", "json")
    )
    assert "The change touched the holdout." in everything and not [
        name for name in held if name in everything
    ]
    project.run("diff", "--split", "holdout")
    assert HELD in project.reports()["diff.json"].decode()


def test_listing_an_inherited_pick_loses_nothing_but_deleting_a_listed_patch_does(project):
    project.set_recipe("org.example.tin_comet_rally", adapter={"haptic_fix": 1, "refresh_rate": 90})
    project.run("diff")
    assert project.report("diff")["players"] == []
    (project.root / "src/frameport/patches/frame/media.py").unlink()
    assert (
        "the engine raises for 2 games (KeyError: 'frame.hw_video_decode'"
        in project.run("diff").text
    )


def test_the_comment_names_both_commits_and_pings_nobody(project):
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    project.set_recipe(DEV, title="Ask @someone, `@other` and a\\@b about #12 or GH-13")
    git(project.root, "commit", "-qam", "Fix #34 for @team/name")
    project.run("diff", "--base", "HEAD~1")
    comment = project.reports()["diff.md"].decode()
    assert all(
        git(project.root, "rev-parse", revision)[:8] in comment for revision in ("HEAD", "HEAD~1")
    )
    page = MarkdownIt().enable("table").render(comment)
    assert not re.search(r"@\w|#\d|GH-\d", re.sub("<code>.*?</code>", " ", page))
    assert "Ask @someone, `@other` and a\\@b about #12 or GH-13" in re.sub("</?code>", "", page)


def test_a_base_that_is_a_branch_is_followed_when_it_moves(project):
    for back, fixed in (("HEAD", 0), ("HEAD~6", 2)):
        git(project.root, "branch", "-f", "other", back)
        project.run("diff", "--base", "other")
        assert (project.report("diff")["overall"]["fixed"] >= fixed) and bool(
            project.report("diff")["games"]
        ) == bool(fixed)


@pytest.mark.slow
def test_an_older_api_runs_and_the_oldest_is_passed_over_by_name(project):
    today = {
        name: project.read(name)
        for name in (
            ENGINE,
            MERGE,
            "src/frameport/patches/base.py",
            "src/frameport/recommend/catalog.py",
        )
    }
    project.replace(ENGINE, ", use_catalog: bool = True", "")
    project.commit("2026-12-01")
    project.write(
        ENGINE,
        today[ENGINE]
        .replace("works_on_a32", "survives")
        .replace("recipe: Recipe, a: Analysis", "recipe"),
    )
    project.replace(ENGINE, "a.only_32bit and BRIDGE not in recipe.patches", "False")
    project.replace("src/frameport/patches/base.py", "works_on_a32", "survives")
    project.replace("src/frameport/recommend/catalog.py", "TOGGLED_DEVICE", "OTHER")
    project.write(MERGE, today[MERGE].replace("TOGGLED_DEVICE", "OTHER"))
    project.run("fit-report")
    project.commit("2026-12-02")
    for name, text in today.items():
        project.write(name, text)
    assert not project.run("diff").problems
    done = project.run("diff", "--base", "HEAD~1")
    assert (
        "1 later commit cannot run, so an ancestor was compared" in done.text
        and "use_catalog" in done.stderr
    )
    assert (
        f"Skipped {git(project.root, 'rev-parse', 'HEAD~1')[:8]} of 2026-12-01"
        in project.run("history", "--points", "16").stdout
    )


def test_a_recipe_that_was_broken_at_the_base_is_named(project):
    text = project.read(recipe(DEV))
    project.write(recipe(DEV), "\t")
    project.commit()
    project.write(recipe(DEV), text)
    assert (
        f"Unreadable at the base, and so counted as added: {DEV}.yaml" in project.run("diff").text
    )


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["diff", "--base=--all"], "no revision --all"), (["history", "--since", "soon"], "since")],
)
def test_an_unknown_revision_is_an_error(project, arguments, said):
    [line] = project.run(*arguments, code=2).stderr.splitlines()
    assert said in line


def test_without_git_only_the_page_does_without_history(project, tmp_path):
    shutil.move(project.root / ".git", tmp_path / "elsewhere")
    for command in ("diff", "history"):
        assert "no history to compare with" in project.run(command, code=2).stderr
    project.run("report")
    assert b"<svg" not in project.reports()["index.html"]


def test_the_built_in_example_has_revisions_to_compare(tmp_path):
    assert Project(tmp_path).json("diff", "--base", "HEAD~2")["by_patch"]


def test_a_break_in_the_holdout_alone_is_in_the_verdict(project):
    project.replace(
        UNITY_RULES, WEAK_RULE, WEAK_RULE.replace(":", ' and "snail" not in a.package:')
    )
    assert (
        project.run("diff")
        .stdout.splitlines()[1]
        .endswith("dated F1 no change; holdout: 0 fixed, 1 broken")
    )


def test_switching_an_inherited_fix_off_by_its_value_is_flagged(project):
    project.replace(
        "src/frameport/patches/settings.py",
        '{"value": 1}',
        '{"value": int("clockwork" not in a.package)}',
    )
    assert (
        "adapter.haptic_fix CHANGED from 1 to 0 rules 1 with a recipe" in project.run("diff").text
    )


def test_a_new_patch_that_recipes_list_fixes_them(project):
    project.add_rule(f"return Suggestion('x') if a.package == '{DEV}' else None")
    project.set_recipe(DEV, frame=["frame.probe"])
    assert "dev: 1 game fixed, 0 broken" in project.run("diff").stdout


def test_the_implied_bridge_is_a_pick_that_can_be_lost(project):
    project.replace("src/frameport/patches/frame/core.py", 'id = "frame.a32_bridge"', 'id = ""')
    assert "frame.a32_bridge LOST rules" in project.run("diff").text


def test_a_holdout_recipe_that_was_broken_at_the_base_is_named_as_any_edited_one(project):
    text = project.read(recipe(HELD))
    project.write(recipe(HELD), "\t")
    project.commit()
    project.write(recipe(HELD), text)
    assert f"counted as added: {HELD}.yaml" in project.run("diff").text
