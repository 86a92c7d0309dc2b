"""The docs stay true: the guides are run as they are written, and every command and setting is listed."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig

import pytest
import yaml
from gating import as_github
from helpers import CLONE, DEV, SETTINGS_RULES, Project, call, git, recipe

from frameport_eval.cli.tasks import COMMANDS
from frameport_eval.core.settings.options import OPTIONS
from frameport_eval.gate.push.scripts import lines_to_add
from frameport_eval.gate.verdict.findings import FindingType

needs_bash = pytest.mark.skipif(os.name == "nt", reason="the steps are for a POSIX shell")
NO_COMMIT = "0" * 40


def page(name):
    return (CLONE / "docs" / name).read_text(encoding="utf-8")


def block(name, kind, part):
    """The first code block of this kind that has this part."""
    blocks = re.findall(rf"(?ms)^```{kind}\n(.*?)^```", page(name))
    return next(text for text in blocks if part in text)


def shell(folder, script, code=0, **env):
    """Runs it as GitHub runs a step, with the commands installed."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    return call(["bash", "-ec", script], folder, code, {"PATH": path, **env})


def add_remote(project):
    remote = project.root.with_name("remote.git")
    git(project.root, "clone", "-q", "--bare", ".", remote)
    git(project.root, "remote", "add", "origin", remote)
    git(project.root, "fetch", "-q")
    git(project.root, "branch", "-q", "--set-upstream-to", "origin/main")
    return remote


def run_steps(steps, folder, event=None, **env):
    """The result of a job's last shell step, and its summary. Installing is left out; the other steps must pass."""
    variables = folder.with_name("variables")
    summary = folder.with_name("summary")
    for file in (variables, summary):
        file.write_text("")
    env |= {"GITHUB_ENV": str(variables), "GITHUB_STEP_SUMMARY": str(summary)}
    scripts = [step for step in steps if "run" in step and not step["run"].startswith("pip ")]
    for step in scripts:
        own = {
            name: event[re.search(r"github\.event\.(\S+)", text)[1]]
            for name, text in step.get("env", {}).items()
        }
        earlier = dict(line.split("=", 1) for line in variables.read_text().splitlines())
        done = shell(
            folder, step["run"], None if step is scripts[-1] else 0, **env, **earlier, **own
        )
    return done, summary.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("guide", "uses"),
    [("tuning.md", "check"), ("reviewing.md", "check"), ("maintaining.md", "history")],
)
@pytest.mark.slow
def test_a_guide_works_as_written(tmp_path, guide, uses):
    project, commands = Project(tmp_path), []
    for kind, text in re.findall(r"(?ms)^```(console|diff)\n(.*?)^```", page(guide)):
        if kind == "diff":
            file, *lines = text.splitlines(keepends=True)
            old, new = (
                "".join(line[1:] for line in lines if line[0] in f" {sign}") for sign in "-+"
            )
            project.replace(file.removeprefix("--- ").strip(), old, new)
            continue
        for step in re.split(r"(?m)^\$ ", text)[1:]:
            command, *shown = step.splitlines()
            command, _, reader = command.partition(" | ")
            program, *arguments = shlex.split(command)
            if program == "git":
                git(project.root, *arguments)
                continue
            if program == "cd":
                project = Project(project.root / arguments[0])
                continue
            printed = project.run(
                *arguments,
                code=int(any("Check failed" in line or "1 warning" in line for line in shown)),
            ).stdout
            assert [
                line
                for line in shown
                if line != "..." and line not in printed.replace("\\", "/").splitlines()
            ] == []
            if reader:
                subprocess.run(
                    shlex.split(reader), input=printed.encode(), cwd=project.root, check=True
                )
            commands.append(arguments[0])
    assert {"example", "explain", "diff", uses} <= set(commands)


@needs_bash
@pytest.mark.slow
def test_the_hook_and_the_trailer_work_as_written(project):
    add_remote(project)
    shell(project.root, block("gate.md", "sh", "init").splitlines()[0])
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.8')
    project.commit()
    printed = shell(project.root, "git push", code=1).stdout.splitlines()
    shown = block("gate.md", "text", "Check failed").splitlines()
    assert [
        line
        for line in shown
        if not any(one.startswith(line.removesuffix("...")) for one in printed)
    ] == []
    shell(project.root, block("gate.md", "sh", "--trailer"))
    assert "Check passed for main." in shell(project.root, "git push").stdout


@needs_bash
@pytest.mark.slow
def test_the_workflow_works_as_written(project):
    steps = yaml.safe_load(block("gate.md", "yaml", "jobs:"))["jobs"]["gate"]["steps"]
    start = git(project.root, "rev-parse", "HEAD")
    (project.root / recipe(DEV)).unlink()
    project.commit()
    event = {
        "ref": "refs/heads/main",
        "before": start,
        "after": git(project.root, "rev-parse", "HEAD"),
    }
    assert (
        "::error"
        in shell(project.root, steps[-1]["run"], 1, **as_github(project.root, "push", event)).stdout
    )


@needs_bash
@pytest.mark.slow
def test_a_workflow_stops_its_own_harmful_share(project):
    steps = yaml.safe_load(block("pushes.md", "yaml", "GITHUB_SHA"))
    start = git(project.root, "rev-parse", "HEAD")
    project.set_recipe(
        "org.example.tin_comet_rally", frame=[], verified={"date": "2026-11-20", "issue": 7}
    )
    done, summary = run_steps(
        steps[::-1], project.root, GITHUB_SHA=start
    )  # the summary is written in any case
    assert done.returncode == 1 and "1 game loses frame.unity_no_msaa" in done.text
    assert "replaced by a share" in summary


def test_the_lines_for_another_hook_are_those_that_init_prints():
    assert block("pushes.md", "sh", "--push").splitlines() == lines_to_add()


def test_the_verdict_tables_have_every_type_of_finding():
    assert [name for name in FindingType if f"`{name}`" not in page("verdicts.md")] == []


def test_every_command_and_setting_is_documented():
    text = page("commands.md")
    assert [name for name in (*OPTIONS, *COMMANDS) if f"| `{name}" not in text] == []


def test_links_lead_somewhere():
    for file in (CLONE / "README.md", CLONE / "cache" / "README.md", *CLONE.glob("docs/*.md")):
        for link, section in re.findall(
            r"\]\((?!https)([^)#]*)#?([^)]*)", file.read_text(encoding="utf-8")
        ):
            target = file.parent / link if link else file
            assert target.exists(), (file.name, link)
            if section:
                heading = f"# {section.replace('-', ' ')}\n"
                assert heading in target.read_text(encoding="utf-8").lower(), (file.name, section)


@pytest.mark.slow
def test_the_benchmark_runs():
    printed = call(
        [sys.executable, "benchmarks/speed.py", "--scale", "2", "--commits", "5", "--runs", "1"],
        CLONE,
    ).stdout
    assert (
        printed.startswith("82 recipes")
        and printed.count(" units") == 25
        and "times faster" in printed
    )
