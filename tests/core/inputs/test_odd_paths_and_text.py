"""Odd paths, locales and pipes, misspelt settings, and text that looks like markup."""

import shutil
import subprocess

import pytest
from helpers import DEV, HOSTILE, Project, script
from markdown_it import MarkdownIt


@pytest.mark.slow
def test_odd_paths_and_an_ascii_locale_change_nothing(project, tmp_path):
    project.set_recipe(DEV, title="星の庭")
    project.add_game("org.example.星")
    expected = project.results()
    moved = Project(shutil.move(project.root, tmp_path / "my games 游戏 $HOME [x]"))
    moved.cache = moved.root / "not yet" / "résultats"
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = moved.doit("eval", "fit-report", env=ascii_only)
    assert "星の庭" in done.stdout and not done.problems and moved.reports() == expected
    assert "0 broken" in moved.doit("diff", env=ascii_only).stdout
    assert DEV in moved.doit("explain", "name=星の", env=ascii_only).stdout
    assert not moved.doit("eval", "dumps=dumps", env=ascii_only).problems


def test_a_reader_that_leaves_early_is_no_error(project):
    command = [script("frameport-eval"), "eval", "--verbose"]
    with subprocess.Popen(
        command, cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.close()
        said = run.stderr.read()
    assert run.returncode == 0 and b"Error" not in said


def test_a_misspelt_setting_is_an_error_everywhere(project):
    assert (
        "unknown setting snapshit: did you mean snapshot?"
        in project.doit("eval", "snapshit=x", code=2).stderr
    )
    assert "did you mean --snapshot?" in project.run("eval", "--snapshit", "x", code=2).stderr
    assert "did you mean --split?" in project.run("eval", "split=all", code=2).stderr
    project.write("frameport-eval.toml", "\n\nsnapshit = 'x'\n")
    assert (
        "frameport-eval.toml:3: error: unknown setting snapshit"
        in project.run("eval", code=2).stderr
    )
    project.write("frameport-eval.toml", 'snapshot = "C:\\Users\\me.json"\n')
    assert "single quotes" in project.run("eval", code=2).stderr


def test_hostile_text_stays_text_in_the_terminal_and_markdown(project):
    project.set_recipe(DEV, title=HOSTILE)
    project.add_rule(f"return Suggestion({HOSTILE!r}) if a.package == '{DEV}' else None")
    visible = HOSTILE.replace("\x1b", "\\x1b").replace("\n", " ")
    for arguments in (["eval", "--verbose"], ["explain", DEV], ["explain", "frame.probe"]):
        assert visible in project.run(*arguments).text
    assert "\x1b" not in project.run("diff").stdout
    project.run("fit-report")
    for name, times in (("fit-report.md", 3), ("diff.md", 1)):
        tokens = (
            MarkdownIt().enable(["table", "strikethrough"]).parse(project.reports()[name].decode())
        )
        inline = [child for token in tokens for child in token.children or ()]
        assert {child.type for child in inline} <= {
            "text",
            "code_inline",
            "strong_open",
            "strong_close",
        }
        assert sum(visible in child.content for child in inline) == times
