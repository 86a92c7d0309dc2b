"""The docs stay true: the guides are run as written, and every command and setting is listed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig

import pytest
import yaml
from gating import add_remote, as_github
from helpers import BANNER, CLONE, DEV, RALLY, SETTINGS_RULES, Project, call, git, recipe, slow

from frameport_eval.cli.tasks import COMMANDS
from frameport_eval.core.settings.options import OPTIONS
from frameport_eval.gate.push.scripts import lines_to_add
from frameport_eval.gate.verdict.findings import FindingType

needs_bash = pytest.mark.skipif(os.name == "nt", reason="the steps are for a POSIX shell")
README = "../README.md"


def page(name):
    return (CLONE / "docs" / name).read_text(encoding="utf-8")


def block(name, kind, part):
    """Return the first code block of this kind that has this part."""
    blocks = re.findall(rf"(?ms)^```{kind}\n(.*?)^```", page(name))
    return next(text for text in blocks if part in text)


def shell(folder, script, code=0, **env):
    """Run a script as GitHub runs a step, with the commands installed."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    return call(["bash", "-ec", script], folder, code, {"PATH": path, **env})


def apply_diff(project, text):
    header, *lines = text.splitlines(keepends=True)
    old = "".join(line[1:] for line in lines if line[0] in " -")
    new = "".join(line[1:] for line in lines if line[0] in " +")
    project.replace(header.removeprefix("--- ").strip(), old, new)


def run_step(project, command, shown):
    """Run one `frameport-eval` line of a guide, and check the lines that are shown below it."""
    command, _, reader = command.partition(" | ")
    fails = any("Check failed" in line or "1 warning" in line for line in shown)
    printed = project.run(*shlex.split(command)[1:], code=int(fails)).stdout
    printed_lines = printed.replace("\\", "/").splitlines()
    assert [line for line in shown if line != "..." and line not in printed_lines] == []
    if reader:
        subprocess.run(shlex.split(reader), input=printed.encode(), cwd=project.root, check=True)


@slow
@pytest.mark.parametrize(
    ("guide", "uses"),
    [("tuning.md", "check"), ("reviewing.md", "check"), ("maintaining.md", "history")],
)
def test_a_guide_works_as_written(tmp_path, guide, uses):
    project = Project(tmp_path)
    commands = set()
    for kind, text in re.findall(r"(?ms)^```(console|diff)\n(.*?)^```", page(guide)):
        if kind == "diff":
            apply_diff(project, text)
            continue
        for step in re.split(r"(?m)^\$ ", text)[1:]:
            command, *shown = step.splitlines()
            program, *arguments = shlex.split(command)
            if program == "git":
                git(project.root, *arguments)
            elif program == "cd":
                project = Project(project.root / arguments[0])
            else:
                run_step(project, command, shown)
                commands.add(arguments[0])
    assert {"example", "explain", "diff", uses} <= commands


@slow
@needs_bash
def test_the_readme_shows_what_doit_prints(tmp_path):
    shutil.copy(CLONE / "dodo.py", tmp_path)
    shutil.copytree(CLONE / "catalog", tmp_path / "catalog")
    assert BANNER + shell(tmp_path, "doit eval").stdout == block(README, "text", "Rules against")
    assert block(README, "text", "Needs action") in shell(tmp_path, "doit fit-report").stdout
    edit, _, reran = block(README, "console", "echo").splitlines()
    shell(tmp_path, edit.removeprefix("$ "))
    assert reran in shell(tmp_path, "doit eval").stderr.splitlines()


@slow
@needs_bash
def test_the_hook_and_the_trailer_work_as_written(project):
    add_remote(project, "main")
    shell(project.root, block("gate.md", "sh", "init").splitlines()[0])
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.8')
    project.commit()
    printed = shell(project.root, "git push", code=1).stdout.splitlines()
    for line in block("gate.md", "text", "Check failed").splitlines():
        assert any(one.startswith(line.removesuffix("...")) for one in printed), line
    shell(project.root, block("gate.md", "sh", "--trailer"))
    assert "Check passed for main." in shell(project.root, "git push").stdout


@slow
@needs_bash
def test_the_workflow_works_as_written(project):
    steps = yaml.safe_load(block("gate.md", "yaml", "jobs:"))["jobs"]["gate"]["steps"]
    before = git(project.root, "rev-parse", "HEAD")
    (project.root / recipe(DEV)).unlink()
    project.commit()
    after = git(project.root, "rev-parse", "HEAD")
    event = {"ref": "refs/heads/main", "before": before, "after": after}
    variables = as_github(project.root, "push", event)
    assert "::error" in shell(project.root, steps[-1]["run"], code=1, **variables).stdout


@slow
@needs_bash
def test_a_workflow_stops_its_own_harmful_share(project, tmp_path):
    check, summarise = yaml.safe_load(block("pushes.md", "yaml", "GITHUB_SHA"))
    summary = tmp_path / "summary"
    start = git(project.root, "rev-parse", "HEAD")
    variables = {"GITHUB_SHA": start, "GITHUB_STEP_SUMMARY": str(summary)}
    project.set_recipe(RALLY, frame=[], verified={"date": "2026-11-20", "issue": 7})
    done = shell(project.root, check["run"], code=1, **variables)
    assert "1 game loses frame.unity_no_msaa" in done.text
    shell(project.root, summarise["run"], **variables)
    assert "replaced by a share" in summary.read_text(encoding="utf-8")


def test_the_lines_for_another_hook_are_those_that_init_prints():
    assert block("pushes.md", "sh", "--push").splitlines() == lines_to_add()


def test_the_verdict_table_has_every_type_of_finding():
    assert [name for name in FindingType if f"`{name}`" not in page("verdicts.md")] == []


def test_every_command_and_setting_is_documented():
    first_cells = " ".join(re.findall(r"(?m)^\| ([^|]*)", page("commands.md")))
    documented = re.findall(r"`([a-z_-]+)", first_cells)
    assert [name for name in (*OPTIONS, *COMMANDS) if name not in documented] == []


def test_links_lead_somewhere():
    for file in (*CLONE.glob("*.md"), CLONE / "cache" / "README.md", *CLONE.glob("docs/*.md")):
        text = re.sub(r"(?ms)^```.*?^```", "", file.read_text(encoding="utf-8"))
        for link, section in re.findall(r"\]\((?!https)([^)#]*)#?([^)]*)", text):
            target = file.parent / link if link else file
            assert target.exists(), (file.name, link)
            if section:
                heading = f"# {section.replace('-', ' ')}\n"
                assert heading in target.read_text(encoding="utf-8").lower(), (file.name, section)


@slow
def test_the_benchmark_runs():
    options = ["--scale", "2", "--commits", "5", "--runs", "1"]
    printed = call([sys.executable, "benchmarks/speed.py", *options], CLONE).stdout
    assert printed.startswith("82 recipes")
    assert printed.count(" units") == 25
    assert "times faster" in printed
