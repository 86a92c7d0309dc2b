"""What the tests of commits and pushes share."""

import json
import os
import shlex
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from helpers import (
    DEV,
    MENDED_RULE,
    MERGE,
    RALLY,
    SETTINGS_RULES,
    UNITY_RULES,
    WEAK_RULE,
    Project,
    call,
    git,
    recipe,
    script,
)

from frameport_eval.core.errors import EvalError
from frameport_eval.core.graph.session import Session
from frameport_eval.core.resolution import resolve

# Recipes of the example. Its newest release, v0.3.0, bundles each as it is.
# This one sets adapter.scale to 0.8, and was verified on 2026-10-20.
SCALED = "org.example.iron_meadow"
# This one lists frame.unity_text_input, and was verified on 2026-10-10.
TYPING = "org.example.paper_lantern_harbor"
DAY = "2026-12-01"


def commit(project, *paragraphs, day=DAY):
    git(project.root, "add", "-A")
    message = "\n\n".join(paragraphs) if paragraphs else "Edit"
    git(project.root, "commit", "-q", "--allow-empty", "-m", message, day=day)
    return git(project.root, "rev-parse", "HEAD")


def rescale(project, scale=0.9, **keys):
    """Changes a value in a recipe, which only a trailer excuses."""
    project.set_recipe(SCALED, adapter={"scale": scale}, **keys)


def drop_haptic_fix(project):
    """Takes a setting from many games, through a rule."""
    project.replace(SETTINGS_RULES, '"libOVRPlugin.so" in a.libs', "False")


def delete(project, package=TYPING):
    (project.root / recipe(package)).unlink()


# Edits that can be made in any order, each once.
EDITS = [
    rescale,
    delete,
    drop_haptic_fix,
    lambda project: project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE),
    lambda project: project.replace(MERGE, '"adapter", "device"', '"device", "pcvr"'),
    lambda project: project.set_recipe(DEV, frame=["frame.unity_multipas"]),
    lambda project: project.set_recipe(RALLY, adapter={"scale": 9}, status="issues"),
    lambda project: project.add_game("org.example.new", frame=["frame.unity_no_msaa"]),
    lambda project: project.change_rows(lambda rows: rows[RALLY]["analysis"].update(libs=[])),
    lambda project: project.replace("src/frameport/analysis/detect.py", "libs=libs,", "libs=[],"),
    lambda project: project.add_rule("return Suggestion('x') if a.abis[0] == 'mips' else None"),
]


def failing_findings(result):
    """The findings that fail, from the JSON of `check` or `diff`."""
    return [finding for finding in result["worse"] if not finding["allowed"]]


def failing(result):
    """The type and the item of each finding that fails."""
    return {(finding["type"], finding["item"]) for finding in failing_findings(result)}


def error_of(function, *arguments):
    """The one problem that a call raises."""
    with pytest.raises(EvalError) as raised:
        function(*arguments)
    [problem] = raised.value.problems
    return problem


def error_of_command(project, *arguments, env=None):
    """The one error that stops a command, as its JSON has it."""
    done = project.run(*arguments, "--format", "json", code=2, env=env)
    problems = json.loads(done.stdout)["problems"]
    [error] = [problem for problem in problems if problem["level"] == "error"]
    return error


def computed(project, wanted, **given):
    """The value of a `ComputedInput`, for a run with these settings on its command line."""
    with closing(Session(resolve(given, project.root), ["check"])) as session:
        return session.computed(wanted)


def drop_snapshot(project):
    git(project.root, "rm", "-q", "analyses.json", "frameport-eval.toml")
    commit(project)


def install_hook(project, name, arguments):
    hook = project.root / ".git" / "hooks" / name
    command = shlex.quote(Path(script("frameport-eval")).as_posix())
    project.write(hook, f"#!/bin/sh\nexec {command} {arguments}\n")
    hook.chmod(0o755)


def add_remote(project, *pushed):
    """A bare repository beside the project, named origin."""
    remote = project.root.with_name("remote.git")
    git(remote.parent, "init", "-q", "--bare", "--initial-branch=main", remote)
    git(project.root, "remote", "add", "origin", remote)
    if pushed:
        git(project.root, "push", "-q", "--set-upstream", "origin", *pushed)
    return remote


def tiny_clone(folder):
    """A clone with an empty `src/frameport`, for tests of git that run none of FramePort's code.

    Its commits are `old`, then `live`, then `new`. The main of its `remote`, origin, is at `live`.
    """
    files, commits = _tiny_clone_in_memory()
    for name, content in files.items():
        if content is None:
            (folder / name).mkdir()
        else:
            (folder / name).write_bytes(content)
    clone = Project(folder / "clone")
    clone.remote = folder / "remote.git"
    clone.old, clone.live, clone.new = commits
    return clone


@cache
def _tiny_clone_in_memory():
    """Runs git only once. A folder's content is None."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        clone = Project(folder / "clone")
        clone.write("src/frameport/__init__.py", "")
        git(clone.root, "init", "-q", "--template=", "-b", "main")
        (clone.root / ".git/hooks").mkdir()
        git(folder, "init", "-q", "--template=", "--bare", "-b", "main", "remote.git")
        git(clone.root, "remote", "add", "origin", "../remote.git")
        old = commit(clone, "Old")
        live = commit(clone, "Live")
        git(clone.root, "push", "-q", "--set-upstream", "origin", "main")
        new = commit(clone, "New")
        files = {}
        for path in sorted(folder.rglob("*")):
            files[path.relative_to(folder)] = path.read_bytes() if path.is_file() else None
    return files, (old, live, new)


def commit_on_remote(remote):
    """Someone else pushes a commit to main."""
    theirs = git(remote, "commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}")
    git(remote, "update-ref", "refs/heads/main", theirs)
    return theirs


def as_github(folder, name, event):
    """The variables of a job for this event, whose files go beside the folder."""
    file = folder.with_name(f"{folder.name}.json")
    summary = folder.with_name(f"{folder.name}.md")
    file.write_text(json.dumps({"repository": {"default_branch": "main"}, **event}))
    summary.write_text("")
    return {
        "GITHUB_EVENT_NAME": name,
        "GITHUB_EVENT_PATH": str(file),
        "GITHUB_STEP_SUMMARY": str(summary),
    }


def run_git(folder, *arguments, code=0, env=None):
    """With all that a hook said as `said`, free of wrapping."""
    done = call(["git", *arguments], folder, code, env)
    done.said = " ".join(f"{done.stdout}{os.linesep}{done.stderr}".split())
    return done
