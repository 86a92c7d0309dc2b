"""A worker that begins on a guess gives the answers to what it is really asked."""

import json
import sys

import pytest
from helpers import DEV, HELD, RALLY, UNITY_RULES

from frameport_eval.builds import questions
from frameport_eval.core.engine.client import Launch, Worker
from frameport_eval.core.system import children


@pytest.mark.parametrize(("guessed", "built"), [(DEV, 1), (HELD, 2)])
def test_a_right_guess_is_not_built_again_and_a_wrong_one_is_passed_over(project, tmp_path, guessed, built):
    project.log_calls()
    analyses = {package: row["analysis"] for package, row in json.loads(project.read("analyses.json")).items()}
    launch = Launch(sys.executable, project.root, tmp_path / "home", tmp_path / "memory", timeout=30)
    try:
        with Worker(launch) as worker:
            expected = questions.all_builds(worker, {DEV: analyses[DEV]}, None)
        project.calls()
        with Worker(launch) as worker:
            worker.begin(questions.first_requests({guessed: analyses[guessed]}, {}))
            assert questions.all_builds(worker, {DEV: analyses[DEV]}, None) == expected
    finally:
        children.stop_all()
    assert project.calls().count("suggest") == built


def test_an_edit_of_the_analyses_beside_the_code_gives_a_clean_runs_diff(project):
    project.replace(UNITY_RULES, ">= 4", ">= 2")
    project.change_rows(lambda rows: rows[RALLY]["analysis"].update(libs=[]))
    cached = project.json("diff")
    assert RALLY in json.dumps(cached["players"])
    assert cached == project.json("diff", "--cache", "../empty")
