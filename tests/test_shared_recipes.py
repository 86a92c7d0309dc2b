"""Recipes that were shared from the app, which are scored apart too."""

import pytest

from frameport_eval.inputs.recipe import parse_recipe


@pytest.mark.parametrize(
    ("verified", "issue"),
    [
        ("{date: '2026-10-01', issue: 313}", "313"),
        ("{issue: '#12'}", "#12"),
        ("{issue: null}", ""),
        ("{issue: []}", ""),
        ("{date: '2026-10-01'}", ""),
        ("", ""),
    ],
)
def test_a_recipe_keeps_the_text_of_its_issue(verified, issue):
    file = parse_recipe(f"package: a.b\ntitle: A\nverified: {verified}\n".encode())
    assert file["recipe"]["issue"] == issue
