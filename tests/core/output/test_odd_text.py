"""Text that looks like markup, odd paths and locales, and a reader that leaves early."""

import shutil
import subprocess

import pytest
from helpers import DEV, HOSTILE, Project, script, slow
from markdown_it import MarkdownIt

from frameport_eval.core.output import markdown, terminal
from frameport_eval.core.output.blocks import Heading, Line, Styled, Table

VISIBLE = HOSTILE.replace("\x1b", "\\x1b").replace("\n", " ")
HARMLESS_TOKENS = {"text", "code_inline", "strong_open", "strong_close"}
BLOCKS = {
    "heading": Heading(HOSTILE),
    "line": Line(HOSTILE),
    "bold line": Line(Styled(HOSTILE, "bold")),
    "table header": Table([HOSTILE], [["x"]]),
    "table cell": Table(["x"], [[HOSTILE]]),
}


def assert_shown_as_text(document, times):
    """Parse the Markdown, which must show the hostile text so many times, and no markup of it."""
    inline = []
    for token in MarkdownIt().enable(["table", "strikethrough"]).parse(document):
        inline += token.children or ()
    assert {token.type for token in inline} <= HARMLESS_TOKENS
    assert len([token for token in inline if VISIBLE in token.content]) == times


@pytest.mark.parametrize("name", BLOCKS)
def test_hostile_text_stays_text_in_the_terminal(name):
    text = terminal.render([BLOCKS[name]], width=200, colour=False)
    assert VISIBLE in text
    assert "\x1b" not in text


@pytest.mark.parametrize("name", BLOCKS)
def test_hostile_text_stays_text_in_markdown(name):
    assert_shown_as_text(markdown.render([BLOCKS[name]]), times=1)


@slow
def test_a_hostile_title_and_reason_stay_text_in_every_command(project):
    project.set_recipe(DEV, title=HOSTILE)
    project.add_rule(f"return Suggestion({HOSTILE!r}) if a.package == '{DEV}' else None")
    for arguments in (["eval", "--verbose"], ["explain", DEV], ["explain", "frame.probe"]):
        assert VISIBLE in project.run(*arguments).text
    assert "\x1b" not in project.run("diff").stdout
    project.run("fit-report")
    assert_shown_as_text(project.reports()["fit-report.md"].decode(), times=3)
    assert_shown_as_text(project.reports()["diff.md"].decode(), times=1)


@slow
def test_odd_paths_and_an_ascii_locale_change_nothing(project, tmp_path):
    project.set_recipe(DEV, title="星の庭")
    project.add_game("org.example.星")
    expected = project.results()
    moved = Project(shutil.move(project.root, tmp_path / "my games 游戏 $HOME [x]"))
    moved.cache = moved.root / "not yet" / "résultats"
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = moved.doit("eval", "fit-report", env=ascii_only)
    assert "星の庭" in done.stdout
    assert not done.problems
    assert moved.reports() == expected
    assert "0 broken" in moved.doit("diff", env=ascii_only).stdout
    assert DEV in moved.doit("explain", "name=星の", env=ascii_only).stdout
    assert not moved.doit("eval", "dumps=dumps", env=ascii_only).problems


@slow
def test_a_reader_that_leaves_early_is_no_error(project):
    command = [script("frameport-eval"), "eval", "--verbose"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=project.root, stdout=pipe, stderr=pipe) as run:
        run.stdout.close()
        said = run.stderr.read()
    assert run.returncode == 0
    assert b"Error" not in said
