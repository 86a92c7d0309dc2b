"""Putting our pre-push hook in place, without losing one that is there."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import error
from frameport_eval.core.git.client import Git
from frameport_eval.core.settings import project
from frameport_eval.core.settings.paths import real_path
from frameport_eval.core.system.files import file_digest, read_optional, shown, stage, writing

from . import managers, scripts
from .managers import Addition


class Outcome(NamedTuple):
    is_installed: bool  # a hook of ours gates pushes
    lines: list[str]  # what there is to say


class _Hooks(NamedTuple):
    """The folder in which git looks for hooks."""

    folder: Path
    is_off: bool  # it can hold none
    is_shared: bool  # with other repositories
    serves_all_worktrees: bool
    setting: str  # the value of core.hooksPath
    scope: str  # which of git's configs sets that; empty if none does


def install(git: Git, prefix: str) -> Outcome:
    """Install the hook if that is ours to do. The checkout is at `prefix` below git's folder."""
    hooks = _find_hooks(git)
    if hooks.is_off:
        why = f"{hooks.folder} is no folder"
        if hooks.scope:
            why = f"core.hooksPath is '{hooks.setting}' in git's {hooks.scope} config"
        return Outcome(False, [f"git runs no hooks, since {why}. Remove that, and run init again."])

    hook = hooks.folder / "pre-push"
    manager = managers.find(git.folder, hook, _read(hook))
    legacy = hook.with_name("pre-push.legacy")
    if manager and manager.runs_legacy_hook and scripts.is_ours(_read(legacy)):
        hook = legacy
    elif manager:
        return _declined(hook, f"{manager.name} writes it", manager.additions)

    if _read(hook) == scripts.HOOK and os.access(hook, os.X_OK):
        return _installed(hooks, hook, "Kept", has_moved=False)
    if scripts.is_ours(_read(hook)):
        _write_hook(real_path(hook), move_to=None)
        return _installed(hooks, hook, "Repaired", has_moved=False)
    if hooks.is_shared:
        addition = managers.at_top_of(hook, only_with=prefix)
        return _declined(hook, "other repositories may share its folder", [addition])
    return _install_beside_others(git, hooks, hook)


def _install_beside_others(git: Git, hooks: _Hooks, hook: Path) -> Outcome:
    """Install the hook, and move any that is there to where ours runs it."""
    if not os.path.lexists(hook):
        _write_hook(hook, move_to=None)
        return _installed(hooks, hook, "Installed", has_moved=False)
    if _is_tracked(git, hook):
        return _declined(hook, "git tracks it", [managers.at_top_of(hook)])
    if scripts.may_use_its_name(_read(hook)):
        return _declined(hook, "it may not work under another name", [managers.at_top_of(hook)])
    kept = hook.with_name(scripts.KEPT_NAME)
    digest = file_digest(hook)
    if os.path.lexists(kept) and (not digest or digest != file_digest(kept)):
        why = f"Left {shown(hook)} alone, since {shown(kept)} holds another hook already."
        mend = f"Put all that you need in {kept.name}, delete {hook.name}, and run init again."
        return Outcome(False, [why, mend])
    _write_hook(hook, move_to=kept)
    return _installed(hooks, hook, "Installed", has_moved=True)


def _find_hooks(git: Git) -> _Hooks:
    configured = git.query("config", "--show-scope", "--path", "core.hooksPath") or ""
    scope, _, setting = configured.partition("\t")
    git_dir = real_path(git.folder / (git.query("rev-parse", "--git-common-dir") or ""))
    folder = real_path(git.folder / setting if scope else git_dir / "hooks")
    is_relative = bool(scope) and not os.path.isabs(setting)
    own_folders = (git_dir, git.folder, project.in_main_worktree(git.folder) or git_dir)
    is_inside = any(map(folder.is_relative_to, own_folders))
    names_nothing = bool(scope) and setting in ("", "/dev/null")
    return _Hooks(
        folder=folder,
        is_off=names_nothing or (folder.exists() and not folder.is_dir()),
        is_shared=not is_inside or (scope in ("global", "system") and not is_relative),
        serves_all_worktrees=not is_relative and scope != "worktree",
        setting=setting,
        scope=scope,
    )


def _read(hook: Path) -> bytes:
    return read_optional(hook, 64) or b""


def _is_tracked(git: Git, hook: Path) -> bool:
    """Whether this worktree or the main one has the hook in its index."""
    for top in (git.folder, project.in_main_worktree(git.folder)):
        if top and (top / ".git").exists() and hook.is_relative_to(top):
            path = hook.relative_to(top).as_posix()
            if Git(top).run("--literal-pathspecs", "ls-files", "--", path):
                return True
    return False


def _write_hook(hook: Path, move_to: Path | None) -> None:
    """Write our hook, first moving what is there to `move_to`. A failure leaves that in place."""
    staged = stage(hook, scripts.HOOK)
    try:
        with writing(hook):
            staged.chmod(0o755)
            if not os.access(staged, os.X_OK):
                hint = "set core.hooksPath to a folder whose files can be run"
                raise error("cannot-write", "the hook cannot be made executable", hint, hook)
            if move_to:
                os.replace(hook, move_to)
            try:
                os.replace(staged, hook)
            except BaseException:
                if move_to and not os.path.lexists(hook):
                    os.replace(move_to, hook)
                raise
    finally:
        staged.unlink(missing_ok=True)


def _installed(hooks: _Hooks, hook: Path, verb: str, has_moved: bool) -> Outcome:
    reach = ", for all worktrees" if hooks.serves_all_worktrees else ""
    lines = [f"{verb} the hook {shown(hook)}{reach}."]
    kept = hook.with_name(scripts.KEPT_NAME)
    if has_moved:
        lines.append(f"Moved the hook that was there to {shown(kept)}.")
    if os.access(kept, os.X_OK):
        lines.append(f"{kept.name} runs next, on the same input. Either can refuse a push.")
    if os.path.lexists(kept):
        lines.append(f"To undo this, rename {kept.name} to {hook.name}.")
    if hooks.scope == "worktree":
        lines.append("core.hooksPath is this worktree's own, so run init in the others too.")
    elif not hooks.serves_all_worktrees:
        own = f"its own {hooks.setting} has one"
        lines.append(f"core.hooksPath is relative, so a worktree has no hook unless {own}.")
    return Outcome(True, lines)


def _declined(hook: Path, why: str, additions: Sequence[Addition]) -> Outcome:
    lines = [f"Left {shown(hook)} alone, since {why}. To gate pushes, you need these lines."]
    for addition in additions:
        lines += addition.instructions()
    return Outcome(False, lines)
