"""Saying that a change is meant: trailers, reverts and the setting allow."""

from gating import SCALED, TYPING, commit, delete, drop_haptic_fix, failing, rescale
from helpers import DEV, SETTINGS_RULES, git, slow

from frameport_eval.core.git.client import Git
from frameport_eval.gate.intent import commits
from frameport_eval.gate.rules import harms
from frameport_eval.gate.rules.harms import Allowed, Harm, names_to_allow

SETTINGS = "frameport-eval.toml"


def allowances(project, *span):
    return commits.allowances(Git(project.root), span, commits.Places(["catalog/games"], SETTINGS))[:3]


def test_the_printed_trailer_excuses_all_but_only_while_its_commit_is_compared(project):
    drop_haptic_fix(project)
    delete(project)
    rescale(project, status="unknown")
    trailer = project.json("check", "--against", "HEAD", code=1)["trailer"]
    assert trailer == f"Eval-Allow: adapter.haptic_fix, adapter.scale, {SCALED}, {TYPING}"
    commit(project, "Edit", trailer)
    result = project.json("check", "--against", "HEAD^")
    assert result["worse"] and not failing(result) and result["trailer"] == ""
    rescale(project, 1.1)
    assert failing(project.json("check", "--against", "HEAD", code=1)) == {("undated edit", "adapter.scale")}


@slow
def test_a_revert_passes_before_and_after_it_is_committed(project):
    drop_haptic_fix(project)
    project.set_recipe("org.example.new")
    rescale(project, updated="2026-11-20")
    commit(project, "Edit", "Eval-Allow: adapter.haptic_fix")
    git(project.root, "revert", "--no-commit", "HEAD")
    unfinished = project.json("check", "--against", "HEAD")
    git(project.root, "commit", "-q", "--no-edit")
    assert project.json("check", "--head", "HEAD")["worse"] == unfinished["worse"]
    assert {"build changed by code", "recipe deleted", "undated edit"} <= {one["type"] for one in unfinished["worse"]}


def test_a_revert_does_not_excuse_a_date_that_the_newest_release_ignores(project):
    rescale(project, updated="2026-11-20")
    git(project.root, "tag", "v0.4.0", commit(project))
    git(project.root, "revert", "--no-edit", "HEAD")
    done = project.run("check", "--against", "HEAD^", code=1)
    assert "- allowed: adapter.scale changes from 0.9 to 0.8" in done.text
    assert "- on v0.4.0, 1 game misses the change to adapter.scale" in done.text
    assert "set updated to today" in done.text and "leave the fix in the recipe" not in done.text


def test_an_allow_in_the_settings_that_excuses_nothing_gets_a_note(project):
    project.write(SETTINGS, project.read(SETTINGS) + f"allow = ['adapter.scale', '{DEV}']\n")
    rescale(project)
    said = project.run("check", "--against", "HEAD").stderr
    assert f"{SETTINGS}: note: allow names {DEV}, which excuses nothing here: take it out" in said
    assert "names adapter.scale" not in said
    assert "excuses nothing" not in project.run("check", "--against", "HEAD", "--allow", f"{SCALED},{DEV}").stderr


def test_what_counts_as_a_trailer(project):
    commit(project, "Before", "Eval-Allow: early")
    commit(project, "One", "eval-allow: a,b\nEval-Allow: c,\n  d\nSigned-off-by: Test <test@example.invalid>")
    commit(project, "Two \x01", "Prose may mention Eval-Allow: e.")
    misplaced = commit(project, "Three", "Eval-Allow: f", "More prose.")
    commit(project, "Four", "Eval-Allow: a", "It is said properly elsewhere.")
    assert allowances(project, "HEAD", "^HEAD~4") == (["a", "b", "c", "d"], [], [misplaced])


def test_what_a_revert_allows(project):
    plain = project.read(SETTINGS)
    project.write(SETTINGS, plain + "allow = ['left']\n")
    commit(project)
    git(project.root, "switch", "-qc", "topic")
    project.write(SETTINGS, plain + "allow = ['left', 'added']\n")
    delete(project)
    commit(project, "One", "Eval-Allow: stated")
    rescale(project)
    commit(project)
    git(project.root, "switch", "-q", "main")
    git(project.root, "merge", "-q", "--no-ff", "--no-edit", "topic")
    git(project.root, "revert", "--no-edit", "-m1", "HEAD")
    assert allowances(project, "HEAD", "^HEAD^") == ([], ["added", SCALED, "stated"], [])
    git(project.root, "revert", "--no-edit", "HEAD")
    assert allowances(project, "HEAD", "^HEAD^")[1] == ["added", SCALED, TYPING, "stated"]
    commit(project, "Revert", f"This reverts commit {'1' * 40}.")
    assert allowances(project, "HEAD", "^HEAD^") == ([], [], [])


def test_the_trailer_names_patches_where_it_can_and_nothing_that_cannot_be_excused():
    found = [
        Harm(harms.BUILD_BY_CODE, "a", "lost", "frame.x", patches=("frame.x",)),
        Harm(harms.NEW_WARNING, "b", "warning", "It conflicts.", patches=("frame.w", "frame.x")),
        Harm(harms.UNDATED, "c", "changed", "status", patches=("status",)),
        Harm(harms.UNDATED, "d", "lost", "frame.y", patches=("frame.y",)),
        Harm(harms.RELEASE_MISSES, "d", "missed", "frame.z", patches=("frame.z",)),
        Harm(harms.RELEASE_CRASH, "e", "crash", "ValueError"),
    ]
    names = names_to_allow(found, Allowed(reverted=["d"]))
    assert names == ["c", "frame.x", "frame.z"]
    assert [Allowed([*names, "e"], ["d"]).excuses(harm) for harm in found] == [True] * 5 + [False]


def test_a_commit_and_its_revert_in_one_push_excuse_nothing_else(project):
    start = git(project.root, "rev-parse", "HEAD")
    rescale(project)
    commit(project)
    project.replace(SETTINGS_RULES, '"refresh_rate": 72.0', '"refresh_rate": 80.0')
    project.set_recipe(SCALED, notes="Reworded")
    commit(project)
    git(project.root, "revert", "--no-commit", "HEAD")
    assert failing(project.json("check", "--against", start, code=1)) == {("undated edit", "adapter.scale")}
    git(project.root, "commit", "-q", "--no-edit")
    assert failing(project.json("check", "--against", start, code=1)) == {("undated edit", "adapter.scale")}


def test_a_revert_excuses_what_returns_in_a_game_that_was_edited_since_and_no_more(project):
    project.replace(SETTINGS_RULES, '"refresh_rate": 72.0', '"refresh_rate": 80.0')
    past_the_hook = commit(project)
    project.set_recipe(DEV, adapter={"scale": 0.7})
    start = commit(project)
    git(project.root, "revert", "--no-edit", past_the_hook)
    assert project.json("check", "--against", start)["worse"]
    project.set_recipe(DEV, adapter={"scale": 0.6})
    assert failing(project.json("check", "--against", start, code=1)) == {("undated edit", "adapter.scale")}
