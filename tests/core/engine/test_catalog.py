"""Which recipe files an answer depends on."""

import pytest

from frameport_eval.core.engine.catalog import RecipeSet

FILES = {"a.b.yaml": b"package: a.b\n", "c.d.yaml": b"package: c.d\n"}


def test_another_games_recipe_changes_only_the_whole_key():
    before = RecipeSet(FILES)
    after = RecipeSet(FILES | {"c.d.yaml": b"package: c.d\ntitle: New\n"})
    assert after.own_key("a.b") == before.own_key("a.b")
    assert after.own_key("c.d") != before.own_key("c.d")
    assert after.whole_key != before.whole_key


@pytest.mark.parametrize(
    "text",
    [b"package: a.b\n", b"{package: c.d}\n", b"package: c.d\npackage: a.b\n", b""],
    ids=["another package", "flow style", "two packages", "empty"],
)
def test_a_file_that_is_not_plainly_its_own_games_counts_for_every_game(text):
    edited = RecipeSet(FILES | {"c.d.yaml": text})
    assert edited.own_key("a.b") != RecipeSet(FILES).own_key("a.b")


def test_a_quoted_package_is_still_plain():
    quoted = RecipeSet(FILES | {"c.d.yaml": b"'package' : \"c.d\"\n"})
    assert quoted.own_key("a.b") == RecipeSet(FILES).own_key("a.b")


def test_a_download_is_not_the_same_as_a_bundled_file():
    bundled = RecipeSet(FILES)
    downloaded = RecipeSet({}, FILES)
    assert downloaded.own_key("a.b") != bundled.own_key("a.b")
    assert downloaded.whole_key != bundled.whole_key


def test_the_order_of_the_files_does_not_count():
    assert RecipeSet(dict(reversed(FILES.items()))).whole_key == RecipeSet(FILES).whole_key
