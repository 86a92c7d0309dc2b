"""What a run prints: the example's banner, which notes, and how a problem reads."""

import json
import os
import subprocess

import pytest
from helpers import BANNER, DEV, RALLY, recipe, script, slow

from frameport_eval.core.errors import Problem
from frameport_eval.core.output import printing, terminal
from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.output.printing import OutputRequest, Result, compose
from frameport_eval.core.system import console

NOTE = Problem("note", "bad-value", "notes is cut short", "quote it", "games/a.b.yaml", 3)
ROUTINE_NOTE = Problem("note", "old-analyses", "some are old", "analyse again", "analyses.json")
WARNING = Problem("warning", "unknown-key", "unknown key frames", "delete it", "a.b.yaml", 2)
ERROR = Problem("error", "bad-setting", "jobs cannot be 0", "use 1 or more")
SCORES = {"eval": Result("The scores\n", {"games": 1})}


@pytest.fixture
def ask_for(monkeypatch):
    """Sets the output that the command line has asked for."""

    def ask(quiet=False, **fields):
        monkeypatch.setattr(printing, "request", OutputRequest(**fields))
        monkeypatch.setattr(console, "quiet", quiet)

    return ask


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
        (["eval"], [], ROUTINE_NOTE, False, False),
        (["eval"], [], ROUTINE_NOTE, True, True),
        (["lint"], [], ROUTINE_NOTE, False, True),
    ],
)
def test_where_a_note_is_printed(ask_for, commands, about, problem, verbose, is_printed):
    ask_for(verbose=verbose)
    results = dict.fromkeys(commands, Result("", None, recipes=about))
    assert bool(compose(results, [problem]).messages) == is_printed


def test_json_has_the_routine_notes_too(ask_for):
    ask_for(format="json")
    printout = compose(SCORES, [ROUTINE_NOTE])
    [problem] = json.loads(printout.text)["problems"]
    assert problem["code"] == "old-analyses"
    assert printout.messages == []


def test_quiet_drops_progress_and_notes_but_no_warning(ask_for):
    ask_for(quiet=True)
    printout = compose(SCORES, [NOTE, WARNING], progress=["ran score"])
    assert printout.messages == ["a.b.yaml:2: warning: unknown key frames: delete it"]


def test_a_failed_run_prints_only_what_is_wrong(ask_for):
    ask_for()
    printout = compose({}, [ERROR, NOTE])
    assert printout.messages == ["error: jobs cannot be 0: use 1 or more"]
    assert printout.text == ""
    assert printout.code == 2


def test_a_failed_run_is_one_json_object_too(ask_for):
    ask_for(commands=["eval"], format="json")
    whole = json.loads(compose({}, [ERROR]).text)
    assert (whole["command"], whole["exit_code"], whole["result"]) == ("eval", 2, None)
    assert [problem["cause"] for problem in whole["problems"]] == [ERROR.cause]


@pytest.mark.parametrize(
    ("example", "text"), [(True, f"{BANNER}The scores\n"), (False, "The scores\n")]
)
def test_the_first_line_says_when_the_example_is_used(ask_for, example, text):
    ask_for(example=example)
    assert compose(SCORES, []).text == text


@pytest.mark.parametrize(("colour", "text"), [(True, "\x1b[32mFine\x1b[0m\n"), (False, "Fine\n")])
def test_a_style_shows_only_in_colour(colour, text):
    assert terminal.render([Line(Styled("Fine", "good"))], 100, colour) == text


def test_the_flag_quiet_hides_the_note_on_a_flag_of_no_use(project):
    assert "note: eval has no use for --base" in project.run("eval", "--base", "HEAD").stderr
    project.set_recipe(DEV, frames=[])
    [warning] = project.run("eval", "--quiet", "--base", "HEAD").stderr.splitlines()
    assert "warning: unknown key frames" in warning


@slow
def test_explain_and_diff_give_the_note_of_a_recipe_that_they_are_about(project):
    project.write(recipe(DEV), project.read(recipe(DEV)) + "details: Level #3 crashes\n")
    assert "cut short" in project.run("diff").stderr
    project.commit()
    assert "cut short" not in project.run("diff").stderr
    assert "cut short" in project.run("explain", DEV).stderr
    assert "cut short" not in project.run("explain", RALLY).stderr


@slow
@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_is_turned_off(project, no_color, has_colour):
    reader, writer = os.openpty()
    command = [script("frameport-eval"), "check", "--against=HEAD"]
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run(command, cwd=project.root, stdout=writer, env=environment, check=True)
    shown = os.read(reader, 4096)
    os.close(reader)
    os.close(writer)
    assert b"Check passed" in shown
    assert (b"\x1b[" in shown) == has_colour
