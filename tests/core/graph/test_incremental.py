"""Only what is stale reruns."""

import os

import pytest
from helpers import DEV, MENDED_RULE, UNITY_RULES, WEAK_RULE, recipe, tree


@pytest.fixture
def warm(project):
    project.log_calls()
    project.run("eval")
    assert project.report()["split_assignments"][DEV] == "dev"
    project.calls()
    return project


def rerun(project):
    before = tree(project.cache / "reports")
    done = project.spy("eval")
    done.rewritten = {
        name for name, file in tree(project.cache / "reports").items() if file != before[name]
    }
    done.calls = project.calls()
    return done


def test_nothing_or_a_touch_reruns_nothing(warm):
    for touched in ([], [recipe(DEV), UNITY_RULES, "analyses.json", "patch-intro-dates.json"]):
        for name in touched:
            os.utime(warm.root / name)
        done = rerun(warm)
        assert not (done.ran or done.rewritten or done.calls or done.work)


def test_an_edit_of_notes_rewrites_no_report_and_starts_no_engine(warm):
    warm.set_recipe(DEV, notes="Now with notes.")
    done = rerun(warm)
    assert done.ran.keys() == {"catalog"} and not done.rewritten and not done.calls


def test_an_edit_of_a_dev_games_patches_parses_one_file_and_leaves_the_holdout_alone(warm):
    warm.set_recipe(DEV, frame=["frame.unity_text_input"])
    done = rerun(warm)
    assert (
        done.work == ["parse"]
        and not done.calls
        and done.rewritten == {"eval-dev.json", "eval-all.json"}
    )
    assert done.ran.keys() == {"catalog", "score", "eval:dev", "eval:all"}
    assert set(done.ran.values()) == {f"{os.path.normpath(recipe(DEV))} changed"}


def test_a_changed_analysis_parses_no_yaml_and_leaves_the_holdout_alone(warm):
    warm.change_rows(lambda rows: rows[DEV]["analysis"].update(unity_msaa_levels=4))
    done = rerun(warm)
    assert not done.work and "suggest" in done.calls and "eval:holdout" not in done.ran
    assert done.ran["eval:dev"] == "analyses.json changed"


def test_a_source_edit_that_changes_no_suggestion_rewrites_no_report(warm):
    warm.write(UNITY_RULES, warm.read(UNITY_RULES) + "# a comment\n")
    done = rerun(warm)
    assert "suggest" in done.calls and "score" not in done.ran and not done.rewritten


def test_a_rule_edit_parses_no_yaml_and_walks_no_history(warm):
    warm.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    done = rerun(warm)
    assert not done.work and "intro-dates" not in done.ran and done.calls.count("import") == 1
    assert done.rewritten == {"eval-dev.json", "eval-all.json"} and done.ran["eval:all"].endswith(
        "unity.py changed"
    )


def test_a_new_date_for_a_recipe_asks_the_engine_for_no_warning(warm):
    warm.run("fit-report")
    warm.calls()
    warm.set_recipe(DEV, verified={"date": "2026-09-01"})
    before = warm.reports()["fit-report.md"]
    assert "suggest" not in warm.run("fit-report").ran and warm.reports()["fit-report.md"] != before
    assert warm.calls() == ["import", "suggest"]  # its one build
