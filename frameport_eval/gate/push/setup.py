"""`init`: setting the gate up in a checkout."""

import os
import sys
from collections.abc import Sequence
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
from frameport_eval.core.resolution import PRIVATE_SNAPSHOT, with_git_config_hints
from frameport_eval.core.settings import project
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.system.files import read_limited
from frameport_eval.gate.model import Coverage

from . import installation, scripts
from .branches import Branch
from .hook import branch_settings, first_settings


def set_up(settings: Settings, creators: Sequence[TaskCreator]) -> Printout:
    """Install the hook, then judge `HEAD` against itself to say what the gate covers."""
    runner.set_output(settings)
    if settings.built_in:
        raise error("no-checkout", "not a FramePort checkout", "run init in one", settings.folder)
    if "dumps" in settings.given:
        hint = f"set them in {project.FILE}, or make a snapshot of them"
        raise error("usage", "init cannot record dumps", hint)
    forget_other_repository()
    state = repository.state(settings.checkout)
    revisions.require_history(settings.checkout, state)
    git = Git(Path(state.top))
    in_hook = _settings_in_hook(settings, git.folder)

    steps = _record_snapshot(git, settings)
    _configure(git, scripts.PYTHON_KEY, Path(sys.executable).as_posix())
    hook = installation.install(git, state.prefix)
    steps += hook.lines

    coverage, problems = _try_the_gate(in_hook, state.head, creators)
    runner.set_output(replace(settings, quiet=True))  # the trial run has set its own output
    problems += temporary_install_warnings(Path(sys.prefix))
    lines = [*steps, _coverage_line(coverage, hook.is_installed)]
    text = "".join(f"{line}\n" for line in lines)
    data = {"hook_installed": hook.is_installed, "steps": steps, "coverage": coverage}
    return compose({"init": Result(text, data)}, problems)


def _try_the_gate(
    in_hook: Settings, head: str, creators: Sequence[TaskCreator]
) -> tuple[Coverage | None, list[Problem]]:
    """Judge `HEAD` against itself, as the hook would. Return what that covers, and its problems.

    The coverage is None if an error has stopped the check.
    """
    unchanged = Branch("HEAD", tip=head, against=head, replaces_tip=True)
    settings = branch_settings(in_hook, unchanged)
    session = Session(replace(settings, quiet=True), commands=["check"])
    _, session = runner.run(session, creators, selected=["check"])
    coverage = None
    if "check" in session.results:
        coverage = session.results["check"].data["coverage"]
    return coverage, with_git_config_hints(session.all_problems(), settings)


def _coverage_line(coverage: Coverage | None, is_installed: bool) -> str:
    if not coverage:
        return "The gate cannot judge HEAD, so it would refuse every push. Correct the error above."
    if is_installed:
        return f"The gate covers {coverage['text']}."
    return f"The gate will then cover {coverage['text']}."


def temporary_install_warnings(environment: Path) -> list[Problem]:
    """Warn if our environment is in a folder that is marked as a cache, as those of uvx are."""
    if not any(os.path.isfile(folder / "CACHEDIR.TAG") for folder in environment.parents):
        return []
    cause = "frameport-eval runs from a cache, so a hook will lose it once that is cleaned"
    hint = "install it, as with uv tool install, and run init again"
    return [Problem("warning", "temporary-install", cause, hint, str(environment))]


def _settings_in_hook(settings: Settings, top: Path) -> Settings:
    """Return the settings that the hook will find. git starts it at the top, with no flags."""
    kept_flags = settings.given.keys() & {"python", "cache"}
    given = {name: getattr(settings, name) for name in kept_flags}
    in_hook = first_settings(given, top)
    if in_hook.checkout != settings.checkout:
        cause = "a hook would not find this checkout from the top of its repository"
        hint = f"set checkout in {top / project.FILE}, and commit that"
        raise error("no-checkout", cause, hint, settings.checkout)
    return in_hook


def _record_snapshot(git: Git, settings: Settings) -> list[str]:
    """Record the snapshot that `--snapshot` names in git's config.

    Return a line to print about that snapshot, or about one that was recorded earlier, if any.
    """
    path = settings.snapshot
    is_from_flag = "snapshot" in settings.given
    is_from_flag_or_git_config = "snapshot" in settings.overriding
    if not path or not is_from_flag_or_git_config:
        return []
    verb = "Kept"
    if is_from_flag:
        problems = snapshot.load(path, lambda: read_limited(path, snapshot.MEGABYTES)).problems
        if has_errors(problems):
            raise EvalError(*problems)
        if _configure(git, PRIVATE_SNAPSHOT, str(path)):
            verb = "Recorded"
    return [f"{verb} {path} in git's config, as the snapshot of this clone and all its worktrees."]


def _configure(git: Git, key: str, value: str) -> bool:
    """Set a key of this clone's config, and return whether that changed it."""
    if git.query("config", "--local", key) == value:
        return False
    git.run("config", "--local", key, value)
    return True
