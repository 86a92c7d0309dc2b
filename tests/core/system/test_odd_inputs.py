"""Absurd settings, owners, links and text give a clear message, or change nothing."""

import os

import pytest
from helpers import DEV, Project, links, slow


@pytest.mark.parametrize(
    "line",
    [
        'base = "\\u0000"',
        "jobs = " + "9" * 5000,
        "jobs = 0x" + "f" * 5000,
        "base = " + "[" * 5000 + "]" * 5000,
    ],
    ids=["null", "digits", "hex", "deep"],
)
def test_an_absurd_setting_is_a_clear_error(tmp_path, line):
    project = Project(tmp_path)
    project.write("frameport-eval.toml", f"{line}\n")
    [problem] = project.run("eval", code=2).stderr.splitlines()
    assert problem.startswith("frameport-eval.toml:1: error: ")
    assert len(problem) < 300


@pytest.mark.skipif(os.name == "nt", reason="not tried on Windows")
def test_a_checkout_of_another_user_gets_a_note_about_safe_directory(project):
    done = project.run("eval", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"})
    assert "safe.directory" in done.stderr


@slow
@links
def test_link_loops_and_a_huge_reason_change_nothing(project, clean_reports):
    for name in ("one", "two"):
        (project.root / "src/frameport" / name).symlink_to("..")
    assert project.results() == clean_reports
    project.add_rule("return Suggestion('x' * 2**20 + '\\u202e')")
    project.commit()
    assert len(project.run("explain", DEV).stdout) < 10_000
    assert len(project.results()["fit-report.md"]) < 200_000
    assert "the same builds" in project.run("diff").text


@slow
def test_a_right_to_left_override_stays_visible_text(project):
    project.set_recipe(DEV, title="abc\u202edef")
    project.run("report", "--points", "0")
    screen = project.run("explain", DEV).stdout
    assert "abc\\u202edef" in screen
    assert "\u202e" not in screen
    for name, data in project.reports().items():
        if not name.endswith(".json"):
            assert "\u202e" not in data.decode(), name
