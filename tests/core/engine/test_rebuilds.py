"""Whole commands build only the games that an edit reaches, and give what a clean run gives."""

import pytest
from engines import problem_codes, questions_to_workers
from gating import SCALED, commit, rescale
from helpers import DEV, ENGINE, MERGE, RALLY, UNITY_RULES, git

pytestmark = pytest.mark.slow

MERGED = "        merge(recipe, entry, a)\n"


def built(project, *command, code=0):
    """List the games for which a command calls suggest(), on any side or in any release."""
    project.write("calls.log", "")
    project.run(*command, code=code)
    lines = project.read("calls.log").splitlines()
    return [line.removeprefix("suggest ") for line in lines if line.startswith("suggest ")]


def let_every_build_take_the_scaled_recipe(project):
    takes_it = f"        recipe.as_is = catalog.lookup({SCALED!r}).adapter['scale'] > 0.85\n"
    project.replace(ENGINE, MERGED, MERGED + takes_it)
    commit(project)


@pytest.fixture
def logging(project):
    """A project that is released and checked, and logs each game that it builds."""
    project.log_calls()
    project.replace(ENGINE, "log('suggest')", "log(f'suggest {a.package}')")
    commit(project)
    git(project.root, "tag", "v9.0.0")
    project.run("check", "--against", "HEAD")
    return project


def test_a_recipe_edit_builds_and_tries_that_game_alone(logging):
    rescale(logging, updated="2026-12-01")
    assert set(built(logging, "check", "--against", "HEAD", code=1)) == {SCALED}
    for command in ("diff", "lint", "fit-report"):
        assert built(logging, command) == []
    rescale(logging, 1.1)
    commit(logging)
    assert set(built(logging, "check", "--head", "HEAD", code=1)) == {SCALED}


def test_the_earlier_recipes_build_outlasts_any_number_of_edits(logging):
    rescale(logging, 0.71)
    built(logging, "diff")
    counts = []
    for scale in (0.72, 0.73, 0.74, 0.75):
        rescale(logging, scale)
        counts.append(built(logging, "diff").count(SCALED))
    assert counts[0] > 0
    assert counts == [counts[0]] * 4


def test_a_changed_analysis_builds_that_game_alone(logging):
    logging.change_rows(lambda rows: rows[RALLY]["analysis"].update(libs=[]))
    assert set(built(logging, "check", "--against", "HEAD")) == {RALLY}


def test_an_edit_of_a_module_that_is_not_imported_asks_no_worker(project):
    project.write("src/frameport/ui/window.py", "TITLE = 'one'")
    project.commit()
    project.run("check", "--against", "HEAD")
    project.write("src/frameport/ui/window.py", "TITLE = 'two'")
    project.write("docs/manual.md", "Words.")
    with questions_to_workers() as questions:
        project.run("eval")
        project.run("check", "--against", "HEAD")
        project.commit()
        project.run("check", "--head", "HEAD")
    assert questions == []


def test_a_diff_follows_another_games_recipe(project):
    let_every_build_take_the_scaled_recipe(project)
    project.run("diff")
    rescale(project)
    cached = project.json("diff")
    assert cached == project.json("diff", "--cache", "../empty")
    assert sum(change["games"] for change in cached["players"] if change["patch"] == "as_is") > 30


def test_past_commits_follow_another_games_recipe(project):
    let_every_build_take_the_scaled_recipe(project)
    rescale(project)
    cause = commit(project)
    commit(project)
    assert "differ" not in project.run("explain", RALLY, "--head", "HEAD").text
    assert cause[:8] in project.run("history", RALLY).text


def test_two_workers_give_the_answers_of_one(project):
    def run(command, jobs):
        return [command, "--jobs", jobs, "--cache", f"../cache{jobs}"]

    for number in range(70):
        project.set_recipe(f"org.example.more{number}", engine=["Unity", "Unreal"][number % 2])
    commit(project)
    project.replace(MERGE, '"adapter", "device"', '"device", "pcvr"')
    project.replace(UNITY_RULES, ">= 4", ">= 2")
    diff = project.json(*run("diff", jobs=1))
    assert diff["players"]
    assert project.json(*run("diff", jobs=2)) == diff

    last_recipe = "catalog/games/org.example.more69.yaml"
    project.replace(last_recipe, "engine:", "adapter: {scale: 99}\nengine:")
    project.replace(UNITY_RULES, ">= 2", ">= 3")
    listing = project.run(*run("lint", jobs=1), code=1).stdout
    assert "more69.yaml" in listing
    assert project.run(*run("lint", jobs=2), code=1).stdout == listing


def test_code_that_carries_state_gets_a_warning_and_the_results_of_a_clean_run(project):
    project.add_rule(
        "seen = globals().setdefault('seen', set())\n"
        "is_new = a.engine not in seen\n"
        "seen.add(a.engine)\n"
        "return None if is_new else Suggestion('x')"
    )
    commit(project)
    project.run("check", "--against", "HEAD")
    project.set_recipe(RALLY, title="Retitled")
    project.change_rows(lambda rows: rows[DEV]["analysis"].update(label="Relabelled"))
    assert "carries-state" in problem_codes(project, "check", "--against", "HEAD")
    assert project.results("diff") == project.fresh_results("diff")
