"""The docs stay true: the guides are run as they are written, and every command and setting is listed."""

import re
import shlex
import sys

import pytest
from helpers import CLONE, Project, call

from frameport_eval.commands.graph import COMMANDS
from frameport_eval.settings.options import OPTIONS


def page(name):
    return (CLONE / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("guide", ["tuning.md", "reviewing.md"])
def test_a_guide_works_as_written(tmp_path, guide):
    project, commands = Project(tmp_path), []
    for kind, block in re.findall(r"(?ms)^```(console|diff)\n(.*?)^```", page(guide)):
        if kind == "diff":
            file, *lines = block.splitlines(keepends=True)
            old, new = ("".join(line[1:] for line in lines if line[0] in f" {sign}") for sign in "-+")
            project.replace(file.removeprefix("--- ").strip(), old, new)
            continue
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, *shown = step.splitlines()
            program, *arguments = shlex.split(command)
            if program == "cd":
                project = Project(project.root / arguments[0])
                continue
            printed = project.run(
                *arguments, code=int(any("Check failed" in line or "1 warning" in line for line in shown))
            ).stdout
            assert [
                line for line in shown if line != "..." and line not in printed.replace("\\", "/").splitlines()
            ] == []
            commands.append(arguments[0])
    assert {"example", "explain", "diff", "check"} <= set(commands)


def test_every_command_and_setting_is_documented():
    text = page("commands.md")
    assert [name for name in (*OPTIONS, *COMMANDS) if f"| `{name}" not in text] == []


def test_links_lead_somewhere():
    for file in (CLONE / "README.md", *CLONE.glob("docs/*.md")):
        for link, section in re.findall(r"\]\((?!https)([^)#]+)#?([^)]*)", file.read_text(encoding="utf-8")):
            assert (file.parent / link).exists(), (file.name, link)
            assert not section or f"# {section.replace('-', ' ')}\n" in page(link).lower(), (file.name, section)


@pytest.mark.slow
def test_the_benchmark_runs():
    printed = call(
        [sys.executable, "benchmarks/speed.py", "--scale", "2", "--commits", "5", "--runs", "1"], CLONE
    ).stdout
    assert printed.startswith("82 recipes") and printed.count(" units") == 15 and "times faster" in printed
