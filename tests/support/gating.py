"""What the tests of commits and pushes share."""

import json
import os
import shlex
from pathlib import Path

from helpers import (
    DEV,
    MENDED_RULE,
    MERGE,
    RALLY,
    SETTINGS_RULES,
    UNITY_RULES,
    WEAK_RULE,
    call,
    git,
    recipe,
    script,
)

# Recipes of the example. Its newest release, v0.3.0, bundles each as it is.
SCALED = "org.example.iron_meadow"  # sets adapter.scale to 0.8, and was verified on 2026-10-20
TYPING = "org.example.paper_lantern_harbor"  # lists frame.unity_text_input, and was verified on 2026-10-10
DAY = "2026-12-01"


def commit(project, *paragraphs, day=DAY):
    git(project.root, "add", "-A")
    messages = [word for paragraph in paragraphs or ["Edit"] for word in ("-m", paragraph)]
    git(project.root, "commit", "-q", "--allow-empty", *messages, day=day)
    return git(project.root, "rev-parse", "HEAD")


def rescale(project, scale=0.9, **keys):
    """Changes a value in a recipe, which only a trailer excuses."""
    project.set_recipe(SCALED, adapter={"scale": scale}, **keys)


def drop_haptic_fix(project):
    """Harms many games through a rule."""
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


def failing(result):
    return {
        (finding["type"], finding["item"]) for finding in result["worse"] if not finding["allowed"]
    }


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


def as_github(folder, name, event):
    """The variables of a job for this event, whose files go beside the folder."""
    file, summary = (folder.with_name(f"{folder.name}.{suffix}") for suffix in ("json", "md"))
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
