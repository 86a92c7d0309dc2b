"""Checking the values of the settings file and of the command line."""

import os
from pathlib import Path

import pytest
from zips import refusal

from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings.file import checked_values, stored_values

FILE = Path("frameport-eval.toml").absolute()


def test_paths_count_from_the_files_folder_and_windows_line_ends_are_read(tmp_path):
    data = b"\xef\xbb\xbfsnapshot = '../a.json'\r\nruntime-only = ['a.b', 'c']\r\n"
    values = stored_values(data, tmp_path / "project" / "frameport-eval.toml")
    assert values == {"snapshot": tmp_path / "a.json", "runtime_only": ("a.b", "c")}


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"snapshit": "x"}, "unknown setting snapshit: did you mean snapshot?"),
        ({"split": "test"}, "split cannot be 'test': use dev, holdout or all"),
        ({"jobs": "0"}, "jobs cannot be '0'"),
        ({"snapshot": "analyses.json", "dumps": "dumps"}, "both snapshot and dumps"),
    ],
)
def test_a_wrong_setting_is_one_error(given, said):
    problem = refusal(checked_values, given, FILE.parent)
    assert problem.code == "bad-setting"
    assert said in f"{problem.cause}: {problem.hint}"


WRONG_FILES = {
    "unknown setting snapshit": ("\n\nsnapshit = 'x'\n", 3),
    "single quotes": ('snapshot = "C:\\Users\\me.json"\n', 1),
    "more than 16 dotted parts": ("jobs = 1\n" + "a." * 20_000 + "a = 1", 2),
    "a name has more than 16": ("[" + """ "a.\\"" . 'b' .""" * 5000 + "a]", 1),
    "more than 200 keys": ("".join(f"a{number} = 1\n" for number in range(201)), 1),
    "larger than 1 MB": ("#" * (2**20 + 1), 0),
    "jobs cannot be so large": ("\njobs = [0x" + "f" * 5000 + "]", 2),
}


@pytest.mark.parametrize("said", WRONG_FILES)
def test_a_wrong_file_is_one_error_at_its_line(said):
    text, line = WRONG_FILES[said]
    problem = refusal(stored_values, text.encode(), FILE)
    assert (problem.file, problem.line) == (str(FILE), line)
    assert said in f"{problem.cause}: {problem.hint}"


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_a_named_pipe_as_the_settings_file_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "frameport-eval.toml")
    problem = refusal(resolve, {}, tmp_path)
    assert problem.code == "cannot-read"
    assert "not a regular file" in problem.cause


def test_a_misspelt_setting_is_an_error_on_either_command_line(project):
    done = project.doit("eval", "snapshit=x", code=2)
    [line] = done.stderr.splitlines()
    assert "unknown setting snapshit: did you mean snapshot?" in line
    assert not done.stdout
    assert "did you mean --snapshot?" in project.run("eval", "--snapshit", "x", code=2).stderr
    assert "did you mean --split?" in project.run("eval", "split=all", code=2).stderr
