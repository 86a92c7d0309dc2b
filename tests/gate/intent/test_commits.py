"""What commit messages allow, in a tiny repository."""

import pytest
from gating import commit, tiny_clone
from helpers import git, recipe

from frameport_eval.core.git.client import Git
from frameport_eval.gate.intent import commits

SETTINGS = "frameport-eval.toml"


@pytest.fixture
def clone(tmp_path):
    return tiny_clone(tmp_path)


def messages_since(clone, start):
    return commits.read_messages(Git(clone.root), ["HEAD", f"^{start}"])


def allowed_by_last_revert(clone):
    places = commits.Places(["catalog/games"], SETTINGS)
    names = set()
    for revert in messages_since(clone, "HEAD^").reverts:
        names |= commits.allowed_by_reverting(Git(clone.root), revert, places)
    return names


@pytest.mark.parametrize(
    ("message", "names"),
    [
        ("One\n\neval-allow: a,b\nEval-Allow: c,\n  d\nSigned-off-by: T <t@t.invalid>", "a b c d"),
        ("Squashed (#3)\n\n* One\n\nEval-Allow: a\n\n* Two\n\nCo-authored-by: Test", "a"),
        ("Squashed commit of the following:\n\n    One\n\n    Eval-Allow: a\n    More prose.", "a"),
        ("One\r\n\r\nFixes #12\r\nEval-Allow: a\r\n", "a"),
        ("One\n\nEval-Allow: a (b is not meant), c  # nor is d", "a c"),
        ("Two\n\nProse may mention Eval-Allow: e.", ""),
    ],
)
def test_a_trailer_counts_anywhere_in_a_message(message, names):
    assert commits.trailer_names(message) == set(names.split())


def test_only_the_trailers_of_the_compared_commits_are_read(clone):
    start = commit(clone, "Before", "Eval-Allow: early")
    commit(clone, "One \x01", "Eval-Allow: a", "More prose.")
    commit(clone, "Two", "Eval-Allow: b\n  c")
    assert messages_since(clone, start).trailers == {"a", "b", "c"}


def test_a_revert_allows_what_its_commit_allowed_and_the_recipes_that_it_wrote(clone):
    clone.write(SETTINGS, "allow = ['left']\n")
    clone.set_recipe("org.deleted")
    clone.set_recipe("org.edited")
    commit(clone)
    git(clone.root, "switch", "-qc", "topic")
    clone.write(SETTINGS, "allow = ['left', 'added']\n")
    (clone.root / recipe("org.deleted")).unlink()
    commit(clone, "One", "Eval-Allow: stated")
    clone.set_recipe("org.edited", status="issues")
    commit(clone)
    git(clone.root, "switch", "-q", "main")
    git(clone.root, "merge", "-q", "--no-ff", "--no-edit", "topic")

    git(clone.root, "revert", "--no-edit", "-m1", "HEAD")
    assert allowed_by_last_revert(clone) == {"added", "org.edited", "stated"}
    git(clone.root, "revert", "--no-edit", "HEAD")
    assert allowed_by_last_revert(clone) == {"added", "org.edited", "org.deleted", "stated"}


def test_a_revert_of_an_unknown_commit_allows_nothing(clone):
    commit(clone, "Revert", f"This reverts commit {'1' * 40}.")
    assert allowed_by_last_revert(clone) == set()
