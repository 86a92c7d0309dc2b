"""`init`: setting the gate up in a checkout."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from frameport_eval.core.errors import EvalError, error, has_errors
from frameport_eval.core.git import repository, revisions
from frameport_eval.core.git.client import Git
from frameport_eval.core.graph import runner
from frameport_eval.core.graph.session import Session
from frameport_eval.core.inputs import snapshot
from frameport_eval.core.output.printing import Printout, Result, compose, request
from frameport_eval.core.resolution import PRIVATE_SNAPSHOT
from frameport_eval.core.settings import project
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.system.files import read_limited, read_optional, shown, write, writing

from .branches import Branch
from .hook import branch_settings

_PYTHON = "frameport-eval.python"  # the key in git's config
_CALL = 'frameport-eval check --push "$@"'
HOOK = f"""#!/bin/sh
# Written by frameport-eval init. A git client's PATH may lack the tool, so git's config says where it is.
python=$(git config {_PYTHON})
if [ -x "$python" ]; then exec "$python" -P -m frameport_eval check --push "$@"; fi
exec {_CALL}
""".encode()


def set_up(settings: Settings, creators: runner.Creators) -> Printout:
    """Install the hook, then judge `HEAD` against itself to say what the gate covers."""
    runner.set_output(settings)
    if settings.built_in:
        raise error("no-checkout", "not a FramePort checkout", "run init in one", settings.folder)
    if "dumps" in settings.given:
        raise error("usage", "init cannot record dumps", f"set them in {project.FILE}, or make a snapshot of them")
    state = repository.state(settings.checkout)
    revisions.require_history(settings.checkout, state)
    git = Git(Path(state.top))
    lines = list(_record_snapshot(git, settings))
    is_installed, said = _install_hook(git)
    lines += said

    request.commands = ["check"]
    judged = branch_settings(settings, Branch("HEAD", state.head, state.head, replaces_tip=True))
    runner.run(Session(replace(judged, quiet=True)), creators, ["check"])
    request.commands = ["init"]
    session = Session.current
    coverage = session.results["check"].data["coverage"] if "check" in session.results else None
    if coverage:
        lines.append(f"{'The gate covers' if is_installed else 'The gate will then cover'} {coverage['text']}.")
    else:
        lines.append("The gate cannot judge HEAD, so it would refuse every push. Correct the error above.")
    data = {"hook_installed": is_installed, "steps": lines[:-1], "coverage": coverage}
    return compose({"init": Result("\n".join([*lines, ""]), data)}, [*session.problems(), *session.failures])


def _record_snapshot(git: Git, settings: Settings) -> Iterator[str]:
    if (path := settings.snapshot) and "snapshot" in settings.overriding:
        problems = snapshot.load(path, lambda: read_limited(path, snapshot.MEGABYTES)).problems
        if has_errors(problems):
            raise EvalError(*problems)
        verb = "Recorded" if _configure(git, PRIVATE_SNAPSHOT, str(path)) else "Kept"
        yield f"{verb} {path} in git's config, as the snapshot of this clone and all its worktrees."


def _configure(git: Git, key: str, value: str) -> bool:
    """Set a key of this clone's config, and return whether that changed it."""
    if is_new := git.query("config", "--local", key) != value:
        git.run("config", "--local", key, value)
    return is_new


def _install_hook(git: Git) -> tuple[bool, list[str]]:
    """Install the hook where that is ours to do. Return whether pushes are now gated, and what there is to say."""
    scope, _, configured = (git.query("config", "--show-scope", "--path", "core.hooksPath") or "").partition("\t")
    asked = git.query("rev-parse", "--git-common-dir", "--git-path", "hooks") or ""
    git_dir, hooks = (Path(os.path.realpath(git.folder / line)) for line in asked.splitlines())
    hook = hooks / "pre-push"
    there = read_optional(hook, 1) or b""
    is_relative = bool(configured) and not os.path.isabs(configured)
    is_inside = any(map(hooks.is_relative_to, (git_dir, git.folder, project.in_main_worktree(git.folder) or git_dir)))
    is_shared = not is_inside or (scope in ("global", "system") and not is_relative)
    calls = (line for line in there.splitlines() if b"frameport-eval check --push" in line.partition(b"#")[0])
    if there != HOOK and any(calls) and os.access(hook, os.X_OK):
        lines = [f"Left {shown(hook)} as it is, since it runs the gate already."]
    elif is_shared or (there != HOOK and os.path.lexists(hook)):
        why = "other repositories may share its folder" if is_shared else "that hook is not ours"
        guard = f"[ ! -d {project.SOURCE} ] || " if is_shared else ""
        advice = "Add this line to it, before anything that reads its input:"
        return False, [f"Did not write {shown(hook)}, since {why}. {advice}", f"    {guard}{_CALL} || exit $?"]
    else:
        verb = "Kept" if there == HOOK else "Installed"
        lines = [f"{verb} the hook {shown(hook)}{'' if is_relative else ', for all worktrees'}."]
        _configure(git, _PYTHON, Path(sys.executable).as_posix())
        write(hook, HOOK)
        with writing(hook):
            if not os.access(hook, os.X_OK):
                hook.chmod(0o755)
    if is_relative:
        lines.append(f"core.hooksPath is relative, so a worktree has no hook unless its own {configured} has one.")
    return True, lines
