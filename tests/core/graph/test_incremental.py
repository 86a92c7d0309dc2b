"""Only what is stale reruns."""

import os
from typing import NamedTuple
from unittest import mock

import pytest
from engines import names_asked, questions_to_workers
from helpers import DEV, MENDED_RULE, UNITY_RULES, WEAK_RULE, recipe, tree

from frameport_eval.core.inputs import yaml_tree
from frameport_eval.score.dates import intro_dates


class Work(NamedTuple):
    """What one command has done."""

    ran: dict  # task -> why
    rewritten: set  # reports
    questions: list  # to workers
    files_parsed: int
    history_walks: int


@pytest.fixture
def warm(project):
    project.run("eval")
    assert project.report()["split_assignments"][DEV] == "dev"
    return project


def rerun(project, command="eval"):
    before = tree(project.cache / "reports")
    with (
        questions_to_workers() as questions,
        mock.patch.object(yaml_tree, "parse", wraps=yaml_tree.parse) as parse,
        mock.patch.object(intro_dates, "look_up", wraps=intro_dates.look_up) as look_up,
    ):
        ran = project.run(command).ran
    after = tree(project.cache / "reports")
    rewritten = {name for name in after if after[name] != before[name]}
    return Work(ran, rewritten, questions, parse.call_count, look_up.call_count)


def test_nothing_or_a_touch_reruns_nothing(warm):
    nothing = Work(ran={}, rewritten=set(), questions=[], files_parsed=0, history_walks=0)
    assert rerun(warm) == nothing
    for name in (recipe(DEV), UNITY_RULES, "analyses.json", "patch-intro-dates.json"):
        os.utime(warm.root / name)
    assert rerun(warm) == nothing


def test_an_edit_of_notes_rewrites_no_report_and_starts_no_engine(warm):
    warm.set_recipe(DEV, notes="Now with notes.")
    work = rerun(warm)
    assert work.ran.keys() == {"catalog"}
    assert not work.rewritten
    assert not work.questions


def test_an_edit_of_a_dev_games_patches_parses_one_file_and_leaves_the_holdout_alone(warm):
    warm.set_recipe(DEV, frame=["frame.unity_text_input"])
    reason = f"{os.path.normpath(recipe(DEV))} changed"
    assert rerun(warm) == Work(
        ran=dict.fromkeys(["catalog", "score", "eval:dev", "eval:all"], reason),
        rewritten={"eval-dev.json", "eval-all.json"},
        questions=[],
        files_parsed=1,
        history_walks=0,
    )


def test_a_changed_analysis_parses_no_yaml_and_leaves_the_holdout_alone(warm):
    warm.change_rows(lambda rows: rows[DEV]["analysis"].update(unity_msaa_levels=4))
    work = rerun(warm)
    assert work.files_parsed == 0
    assert work.history_walks == 0
    assert names_asked(work.questions, "rules.suggest") == [DEV]
    assert "eval:holdout" not in work.ran
    assert work.ran["eval:dev"] == "analyses.json changed"


def test_a_source_edit_that_changes_no_suggestion_rewrites_no_report(warm):
    warm.write(UNITY_RULES, warm.read(UNITY_RULES) + "# a comment\n")
    work = rerun(warm)
    assert names_asked(work.questions, "rules.suggest")
    assert "score" not in work.ran
    assert not work.rewritten


def test_a_rule_edit_parses_no_yaml_walks_no_history_and_imports_once(warm):
    warm.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    work = rerun(warm)
    assert work.files_parsed == 0
    assert work.history_walks == 0
    assert "intro-dates" not in work.ran
    assert len(names_asked(work.questions, "checkout.load")) == 1
    assert work.rewritten == {"eval-dev.json", "eval-all.json"}
    assert work.ran["eval:all"].endswith("unity.py changed")


def test_a_new_date_for_a_recipe_asks_the_engine_only_for_its_one_build(warm):
    warm.run("fit-report")
    warm.set_recipe(DEV, verified={"date": "2026-09-01"})
    work = rerun(warm, "fit-report")
    assert "suggest" not in work.ran
    assert "fit-report.md" in work.rewritten
    assert len(names_asked(work.questions, "checkout.load")) == 1
    assert names_asked(work.questions, "builds.build") == [DEV]
    assert not names_asked(work.questions, "rules.suggest")
    assert not names_asked(work.questions, "rules.warnings")
