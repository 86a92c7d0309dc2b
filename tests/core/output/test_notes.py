"""Which commands print a note on a recipe."""

import pytest
from helpers import DEV, RALLY, recipe

from frameport_eval.core.errors import Problem
from frameport_eval.core.output import printing
from frameport_eval.core.output.printing import OutputRequest, Result, compose

NOTE = Problem("note", "bad-value", "notes is cut short", "quote it", "games/a.b.yaml", 3)


@pytest.mark.parametrize(
    ("commands", "about", "problem", "verbose", "is_printed"),
    [
        (["explain"], ["c.d"], NOTE, False, False),
        (["explain"], ["a.b"], NOTE, False, True),
        (["explain"], [], NOTE, True, True),
        (["explain"], [], NOTE._replace(level="warning"), False, True),
        (["explain"], [], NOTE._replace(file="analyses.json"), False, True),
        (["fit-report"], [], NOTE, False, False),
        (["eval"], [], NOTE, False, True),
        (["diff", "check"], [], NOTE, False, True),
    ],
)
def test_where_a_note_is_printed(monkeypatch, commands, about, problem, verbose, is_printed):
    monkeypatch.setattr(printing, "request", OutputRequest(verbose=verbose))
    results = dict.fromkeys(commands, Result("", None, recipes=about))
    assert bool(compose(results, [problem]).messages) == is_printed


def test_explain_and_diff_give_the_note_of_a_recipe_that_they_are_about(project):
    project.write(recipe(DEV), project.read(recipe(DEV)) + "details: Level #3 crashes\n")
    assert "cut short" in project.run("diff").stderr
    project.commit()
    assert "cut short" not in project.run("diff").stderr
    assert "cut short" in project.run("explain", DEV).stderr
    assert "cut short" not in project.run("explain", RALLY).stderr
