"""`init`: setting the gate up in a checkout."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from frameport_eval.core.errors import EvalError, Problem, error, has_errors
from frameport_eval.core.git import repository, revisions
from frameport_eval.core.git.client import Git, forget_other_repository
from frameport_eval.core.graph import runner
from frameport_eval.core.graph.declare import TaskCreator
from frameport_eval.core.graph.session import Session
from frameport_eval.core.inputs import snapshot
from frameport_eval.core.output.printing import Printout, Result, compose
from frameport_eval.core.resolution import PRIVATE_SNAPSHOT, naming_git_config
from frameport_eval.core.settings import project
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.system.files import read_limited

from . import installation, scripts
from .branches import Branch
from .hook import branch_settings, first_settings


def set_up(settings: Settings, creators: Sequence[TaskCreator]) -> Printout:
    """Install the hook, then judge `HEAD` against itself to say what the gate covers."""
    runner.set_output(settings)
    if settings.built_in:
        raise error("no-checkout", "not a FramePort checkout", "run init in one", settings.folder)
    if "dumps" in settings.given:
        raise error(
            "usage",
            "init cannot record dumps",
            f"set them in {project.FILE}, or make a snapshot of them",
        )
    forget_other_repository()
    state = repository.state(settings.checkout)
    revisions.require_history(settings.checkout, state)
    git = Git(Path(state.top))
    in_hook = _settings_in_hook(settings, git.folder)
    lines = list(_record_snapshot(git, settings))
    _configure(git, scripts.PYTHON_KEY, Path(sys.executable).as_posix())
    is_installed, said = installation.install(git, state.prefix)
    lines += said

    judged = branch_settings(in_hook, Branch("HEAD", state.head, state.head, replaces_tip=True))
    _, session = runner.run(Session(replace(judged, quiet=True), ["check"]), creators, ["check"])
    runner.set_output(replace(settings, quiet=True))
    coverage = session.results["check"].data["coverage"] if "check" in session.results else None
    if coverage:
        lines.append(
            f"{'The gate covers' if is_installed else 'The gate will then cover'} {coverage['text']}."
        )
    else:
        lines.append(
            "The gate cannot judge HEAD, so it would refuse every push. Correct the error above."
        )
    problems = naming_git_config(session.all_problems(), judged)
    problems += temporary_install_warnings(Path(sys.prefix))
    data = {"hook_installed": is_installed, "steps": lines[:-1], "coverage": coverage}
    return compose({"init": Result("\n".join([*lines, ""]), data)}, problems)


def temporary_install_warnings(environment: Path) -> list[Problem]:
    """Warn if our environment is in a folder that is marked as a cache, as those of uvx are."""
    if not any(os.path.isfile(folder / "CACHEDIR.TAG") for folder in environment.parents):
        return []
    cause = "frameport-eval runs from a cache, so a hook will lose it once that is cleaned"
    hint = "install it, as with uv tool install, and run init again"
    return [Problem("warning", "temporary-install", cause, hint, str(environment))]


def _settings_in_hook(settings: Settings, top: Path) -> Settings:
    """Return the settings that the hook will find, since git starts it at the top with no flags."""
    given = {name: getattr(settings, name) for name in settings.given.keys() & {"python", "cache"}}
    found = first_settings(given, top)
    if found.checkout != settings.checkout:
        cause = "a hook would not find this checkout from the top of its repository"
        hint = f"set checkout in {top / project.FILE}, and commit that"
        raise error("no-checkout", cause, hint, settings.checkout)
    return found


def _record_snapshot(git: Git, settings: Settings) -> Iterator[str]:
    path = settings.snapshot
    if not path or "snapshot" not in settings.overriding:
        return
    verb = "Kept"
    if "snapshot" in settings.given:
        problems = snapshot.load(path, lambda: read_limited(path, snapshot.MEGABYTES)).problems
        if has_errors(problems):
            raise EvalError(*problems)
        if _configure(git, PRIVATE_SNAPSHOT, str(path)):
            verb = "Recorded"
    yield f"{verb} {path} in git's config, as the snapshot of this clone and all its worktrees."


def _configure(git: Git, key: str, value: str) -> bool:
    """Set a key of this clone's config, and return whether that changed it."""
    if is_new := git.query("config", "--local", key) != value:
        git.run("config", "--local", key, value)
    return is_new
