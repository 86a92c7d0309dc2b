"""Saying that a change is meant: trailers, reverts and the setting allow."""

import pytest
from gating import SCALED, TYPING, commit, delete, drop_haptic_fix, failing, rescale
from helpers import DEV, SETTINGS_RULES, git, slow

from frameport_eval.core.git.client import Git
from frameport_eval.gate.intent import commits
from frameport_eval.gate.verdict.excuses import Allowed, names_to_allow
from frameport_eval.gate.verdict.findings import Finding, FindingType

SETTINGS = "frameport-eval.toml"


def allowed_by_last_revert(project):
    repository = Git(project.root)
    places = commits.Places(["catalog/games"], SETTINGS)
    reverts = commits.read_messages(repository, ["HEAD", "^HEAD^"]).reverts
    return sorted(
        name for one in reverts for name in commits.allowed_by_reverting(repository, one, places)
    )


def test_the_printed_trailer_excuses_all_but_only_while_its_commit_is_compared(project):
    drop_haptic_fix(project)
    delete(project)
    rescale(project, status="unknown")
    trailer = project.json("check", "--against", "HEAD", code=1)["trailer"]
    assert trailer == f"Eval-Allow: adapter.haptic_fix, {SCALED}, {TYPING}"
    commit(project, "Edit", trailer)
    result = project.json("check", "--against", "HEAD^")
    assert result["worse"] and not failing(result) and result["trailer"] == ""
    rescale(project, 1.1)
    assert failing(project.json("check", "--against", "HEAD", code=1)) == {
        ("edit with no trailer", "adapter.scale")
    }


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
    assert {"build changed by code", "recipe deleted", "edit with no trailer"} <= {
        one["type"] for one in unfinished["worse"]
    }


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
    assert (
        "excuses nothing"
        not in project.run("check", "--against", "HEAD", "--allow", f"{SCALED},{DEV}").stderr
    )


@pytest.mark.parametrize(
    ("message", "names"),
    [
        (
            "One\n\neval-allow: a,b\nEval-Allow: c,\n  d\nSigned-off-by: Test <test@example.invalid>",
            "a b c d",
        ),
        ("Squashed (#3)\n\n* One\n\nEval-Allow: a\n\n* Two\n\nCo-authored-by: Test", "a"),
        ("Squashed commit of the following:\n\n    One\n\n    Eval-Allow: a\n    More prose.", "a"),
        ("One\r\n\r\nFixes #12\r\nEval-Allow: a\r\n", "a"),
        ("Two\n\nProse may mention Eval-Allow: e.", ""),
    ],
)
def test_a_trailer_counts_anywhere_in_a_message(message, names):
    assert commits.trailer_names(message) == set(names.split())


def test_only_the_trailers_of_the_compared_commits_are_read(project):
    commit(project, "Before", "Eval-Allow: early")
    commit(project, "One \x01", "Eval-Allow: a", "More prose.")
    commit(project, "Two", "Eval-Allow: b\n  c")
    assert commits.read_messages(Git(project.root), ["HEAD", "^HEAD~2"]).trailers == {"a", "b", "c"}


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
    assert allowed_by_last_revert(project) == ["added", SCALED, "stated"]
    git(project.root, "revert", "--no-edit", "HEAD")
    assert allowed_by_last_revert(project) == ["added", SCALED, TYPING, "stated"]
    commit(project, "Revert", f"This reverts commit {'1' * 40}.")
    assert allowed_by_last_revert(project) == []


def lost(games, patch, cause="rules", finding_type=FindingType.BUILD_BY_CODE):
    return [Finding(finding_type, game, "lost", patch, "", cause, (patch,)) for game in games]


@pytest.mark.parametrize(
    ("findings", "names"),
    [
        (lost("a", "frame.x"), ["a"]),
        (lost("ab", "frame.x"), ["frame.x"]),
        (lost("ab", "frame.x") + lost("c", "frame.y"), ["c", "frame.x"]),
        (lost("ab", "status"), ["a", "b"]),
        (lost("abcdefghij", "frame.x", "recipe"), list("abcdefghij")),
        (lost("abcdefghijk", "frame.x", "recipe"), ["frame.x"]),
        (lost("ab", "frame.x") + lost("c", "frame.x", "recipe"), ["frame.x"]),
        (lost(["held"], "frame.x", finding_type=FindingType.DECISION), ["frame.x"]),
        (lost([""], "frame.x", finding_type=FindingType.PATCH_DELETED), ["frame.x"]),
    ],
)
def test_the_trailer_is_the_narrowest_that_excuses_all(findings, names):
    assert names_to_allow(findings, holdout=["held"]) == names
    assert all(map(Allowed(names).excuses, findings))


def test_no_trailer_is_offered_beside_a_crash():
    crash = Finding(FindingType.RELEASE_CRASH, "e", "crash", "ValueError")
    assert names_to_allow([*lost("a", "frame.x"), crash]) == []
    assert not Allowed(["e"]).excuses(crash)


def test_a_commit_and_its_revert_in_one_push_excuse_nothing_else(project):
    start = git(project.root, "rev-parse", "HEAD")
    rescale(project)
    commit(project)
    project.replace(SETTINGS_RULES, '"refresh_rate": 72.0', '"refresh_rate": 80.0')
    project.set_recipe(SCALED, notes="Reworded")
    commit(project)
    git(project.root, "revert", "--no-commit", "HEAD")
    assert failing(project.json("check", "--against", start, code=1)) == {
        ("edit with no trailer", "adapter.scale")
    }
    git(project.root, "commit", "-q", "--no-edit")
    assert failing(project.json("check", "--against", start, code=1)) == {
        ("edit with no trailer", "adapter.scale")
    }


def test_a_revert_excuses_what_returns_in_a_game_that_was_edited_since_and_no_more(project):
    project.replace(SETTINGS_RULES, '"refresh_rate": 72.0', '"refresh_rate": 80.0')
    past_the_hook = commit(project)
    project.set_recipe(DEV, adapter={"scale": 0.7})
    start = commit(project)
    git(project.root, "revert", "--no-edit", past_the_hook)
    assert project.json("check", "--against", start)["worse"]
    project.set_recipe(DEV, adapter={"scale": 0.6})
    assert failing(project.json("check", "--against", start, code=1)) == {
        ("edit with no trailer", "adapter.scale")
    }
