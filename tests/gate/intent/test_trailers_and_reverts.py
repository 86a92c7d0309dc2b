"""Saying that a change is meant, on the example."""

from gating import SCALED, TYPING, commit, delete, drop_haptic_fix, failing, rescale
from helpers import DEV, SETTINGS_RULES, git, slow

RESCALED = {("edit with no trailer", "adapter.scale")}


def test_the_printed_trailer_excuses_all_but_only_while_its_commit_is_compared(project):
    drop_haptic_fix(project)
    delete(project)
    rescale(project, status="unknown")
    trailer = project.json("check", "--against", "HEAD", code=1)["trailer"]
    assert trailer == f"Eval-Allow: adapter.haptic_fix, {SCALED}, {TYPING}"
    commit(project, "Edit", trailer)
    result = project.json("check", "--against", "HEAD^")
    assert {finding["allowed"] for finding in result["worse"]} == {True}
    assert result["trailer"] == ""
    rescale(project, 1.1)
    assert failing(project.json("check", "--against", "HEAD", code=1)) == RESCALED


@slow
def test_a_revert_passes_before_and_after_it_is_committed(project):
    drop_haptic_fix(project)
    project.set_recipe("org.example.new")
    rescale(project, updated="2026-11-20")
    commit(project, "Edit", "Eval-Allow: adapter.haptic_fix")
    git(project.root, "revert", "--no-commit", "HEAD")
    unfinished = project.json("check", "--against", "HEAD")["worse"]
    git(project.root, "commit", "-q", "--no-edit")
    assert project.json("check", "--head", "HEAD")["worse"] == unfinished
    types = {finding["type"] for finding in unfinished}
    assert {"build changed by code", "recipe deleted", "edit with no trailer"} <= types


@slow
def test_a_revert_does_not_excuse_a_date_that_the_newest_release_ignores(project):
    rescale(project, updated="2026-11-20")
    git(project.root, "tag", "v0.4.0", commit(project))
    git(project.root, "revert", "--no-edit", "HEAD")
    text = project.run("check", "--against", "HEAD^", code=1).text
    assert "- allowed: adapter.scale changes from 0.9 to 0.8" in text
    assert "- on v0.4.0, 1 game misses the change to adapter.scale" in text
    assert "set updated to today" in text
    assert "leave the fix in the recipe" not in text


@slow
def test_a_revert_of_code_that_had_no_trailer_excuses_only_what_it_restores(project):
    project.replace(SETTINGS_RULES, '"refresh_rate": 72.0', '"refresh_rate": 80.0')
    past_the_hook = commit(project)
    project.set_recipe(DEV, adapter={"scale": 0.7})
    start = commit(project)
    git(project.root, "revert", "--no-edit", past_the_hook)
    assert project.json("check", "--against", start)["worse"]
    project.set_recipe(DEV, adapter={"scale": 0.6})
    assert failing(project.json("check", "--against", start, code=1)) == RESCALED
