"""Which stored answers a batch of questions finds."""

import pytest
from engines import ONE, TWO, analyses, recipes

from frameport_eval.core.engine.answers import Batch, StoredAnswers
from frameport_eval.core.system.store import Memo, Store

BATCH = Batch("builds.build", analyses(ONE, TWO), recipes(0.8))
AFTER_AN_EDIT = BATCH._replace(recipes=recipes(0.9))
REPLIES = {ONE: {"ok": 1}, TWO: {"ok": 2}}


@pytest.fixture
def answers(tmp_path):
    store = Store(tmp_path / "store")
    yield StoredAnswers(Memo(store, "declared", lambda path: "digest", lambda paths: None))
    store.close()


def test_an_edited_recipe_loses_its_own_games_answer(answers):
    answers.keep(BATCH, REPLIES, [], own_recipe_only=True)
    assert answers.find(BATCH) == REPLIES
    assert answers.find(AFTER_AN_EDIT) == {ONE: {"ok": 1}}


def test_it_loses_every_answer_of_code_that_reads_other_recipes(answers):
    answers.keep(BATCH, REPLIES, [], own_recipe_only=False)
    assert answers.find(BATCH) == REPLIES
    assert answers.find(AFTER_AN_EDIT) == {}


def test_an_edited_analysis_loses_its_own_games_answer(answers):
    answers.keep(BATCH, REPLIES, [], own_recipe_only=True)
    edited = BATCH.items | {ONE: {"package": ONE, "libs": []}}
    assert answers.find(BATCH._replace(items=edited)) == {TWO: {"ok": 2}}


def test_the_first_recipes_answer_outlasts_many_edits(answers):
    answers.keep(BATCH, REPLIES, [], own_recipe_only=True)
    for scale in range(20):
        edited = BATCH._replace(recipes=recipes(scale))
        answers.keep(edited, {TWO: {"ok": "edited"}}, [], own_recipe_only=True)
    assert answers.find(BATCH) == REPLIES


@pytest.mark.parametrize("change", [{"job": "builds.reasons"}, {"recipes": None}])
def test_an_answer_is_only_for_its_own_job_and_catalog(answers, change):
    answers.keep(BATCH, REPLIES, [], own_recipe_only=True)
    assert answers.find(BATCH._replace(**change)) == {}


def test_a_failure_is_not_stored(answers):
    answers.keep(BATCH, REPLIES | {TWO: {"error": {}}}, [], own_recipe_only=True)
    assert answers.find(BATCH) == {ONE: {"ok": 1}}


def test_code_that_carries_state_has_answers_only_for_the_very_same_batch(answers):
    answers.note_state(BATCH.job, [])
    answers.keep(BATCH, REPLIES, [], own_recipe_only=True)
    assert answers.jobs_with_state() == [BATCH.job]
    assert answers.find(BATCH) == REPLIES
    assert answers.find(AFTER_AN_EDIT) == {}
    assert answers.find(BATCH._replace(items=analyses(TWO, ONE))) == {}
