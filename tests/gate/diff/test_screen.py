"""The lines of `diff` that belong to no one table."""

import re

from made_up import COMMIT, GAME
from markdown_it import MarkdownIt
from two_sides import HEAD, change, compare, diff_lines, diffed, game, no_recipe, side

from frameport_eval.core.output import markdown
from frameport_eval.gate.diff import screen


def test_the_comment_names_both_commits_and_pings_nobody():
    title = "Ask @someone, `@other` and a\\@b about #12 or GH-13"
    recipe = {"title": title, "frame": ["frame.a"]}
    compared = change(game(recipe=recipe), game(recipe=recipe, picks=["frame.a"]))
    diff = diffed(compared, head=HEAD | {"subject": "Fix #34 for @team/name"})
    comment = markdown.render(screen.document(diff, 100))
    assert f"From {COMMIT['commit'][:8]}" in comment
    assert f"To {HEAD['commit'][:8]}" in comment

    page = MarkdownIt().enable("table").render(comment)
    outside_code = re.sub("<code>.*?</code>", " ", page)
    assert not re.search(r"@\w|#\d|GH-\d", outside_code)
    assert title in re.sub("</?code>", "", page)


def test_a_rule_that_now_fires_for_no_game_is_named():
    diff = diffed(change(no_recipe(picks=["frame.a"]), no_recipe()))
    assert not screen.is_clean(diff)
    line = "The rule of frame.a now fires for no game, so games with no recipe lose that fix."
    assert line in diff_lines(diff)


def test_a_recipe_that_was_unreadable_at_the_base_is_named():
    earlier = side(no_recipe())
    earlier.catalog.unreadable = [f"{GAME}.yaml"]
    lines = diff_lines(diffed(compare(earlier, side(game()))))
    assert lines[-1] == f"Unreadable at the base, and so counted as added: {GAME}.yaml."
