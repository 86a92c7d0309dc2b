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
from .managers import Addition, Manager


class Installation(NamedTuple):
    """What came of trying to install the hook."""

    is_installed: bool  # a hook of ours gates pushes
    lines: list[str]  # to print


class _HooksFolder(NamedTuple):
    """The folder in which git looks for hooks."""

    folder: Path
    is_off: bool  # the path is empty or is not a folder, so git runs no hooks
    is_shared: bool  # with other repositories
    serves_all_worktrees: bool
    setting: str  # the value of core.hooksPath
    scope: str  # which of git's configs sets that; empty if none does


def install(git: Git, prefix: str) -> Installation:
    """Install, keep or repair our hook. Where that is unsafe, say what the user must do instead.

    The checkout is at `prefix` below the top of the repository, which is `git.folder`.
    """
    hooks = _find_hooks(git)
    if hooks.is_off:
        return _hooks_are_off(hooks)

    hook = hooks.folder / "pre-push"
    manager = managers.find(git.folder, hook, _read(hook))
    if manager:
        legacy = hook.with_name("pre-push.legacy")
        runs_ours = manager.runs_legacy_hook and scripts.is_ours(_read(legacy))
        if not runs_ours:
            return _left_to_manager(hook, manager)
        hook = legacy

    if _read(hook) == scripts.HOOK and os.access(hook, os.X_OK):
        return _installed(hooks, hook, "Kept", has_moved=False)
    if scripts.is_ours(_read(hook)):
        _write_hook(real_path(hook), move_to=None)
        return _installed(hooks, hook, "Repaired", has_moved=False)
    if hooks.is_shared:
        addition = managers.at_top_of(hook, checkout_prefix=prefix)
        return _declined(hook, "other repositories may share its folder", [addition])
    return _install_keeping_existing(git, hooks, hook)


def _install_keeping_existing(git: Git, hooks: _HooksFolder, hook: Path) -> Installation:
    """Install our hook, and rename any existing one so that ours runs it afterwards.

    Install nothing if the existing hook cannot safely be renamed.
    """
    if not os.path.lexists(hook):
        _write_hook(hook, move_to=None)
        return _installed(hooks, hook, "Installed", has_moved=False)
    if _is_tracked(git, hook):
        return _declined(hook, "git tracks it", [managers.at_top_of(hook)])
    if scripts.may_use_its_name(_read(hook)):
        return _declined(hook, "it may not work under another name", [managers.at_top_of(hook)])
    kept = hook.with_name(scripts.KEPT_NAME)
    if os.path.lexists(kept) and not _have_same_content(hook, kept):
        why = f"Left {shown(hook)} alone, since {shown(kept)} holds another hook already."
        advice = f"Put all that you need in {kept.name}, delete {hook.name}, and run init again."
        return Installation(False, [why, advice])
    _write_hook(hook, move_to=kept)
    return _installed(hooks, hook, "Installed", has_moved=True)


def _find_hooks(git: Git) -> _HooksFolder:
    """Find the folder of hooks: the one that core.hooksPath names, or else git's own."""
    configured = git.query("config", "--show-scope", "--path", "core.hooksPath") or ""
    scope, _, setting = configured.partition("\t")
    common_dir = git.query("rev-parse", "--git-common-dir") or ""
    git_dir = real_path(git.folder / common_dir)
    if scope:
        folder = real_path(git.folder / setting)
        is_relative = not os.path.isabs(setting)
        names_nothing = setting in ("", "/dev/null")
    else:
        folder = real_path(git_dir / "hooks")
        is_relative = False
        names_nothing = False

    own_folders = [git_dir, git.folder]
    if main_worktree := project.in_main_worktree(git.folder):
        own_folders.append(main_worktree)
    is_outside = not any(folder.is_relative_to(own) for own in own_folders)
    is_for_all_repositories = scope in ("global", "system") and not is_relative
    return _HooksFolder(
        folder=folder,
        is_off=names_nothing or (folder.exists() and not folder.is_dir()),
        is_shared=is_outside or is_for_all_repositories,
        serves_all_worktrees=not is_relative and scope != "worktree",
        setting=setting,
        scope=scope,
    )


def _have_same_content(one: Path, other: Path) -> bool:
    """Whether two files can be read, and are equal."""
    digest = file_digest(one)
    return bool(digest) and digest == file_digest(other)


def _read(hook: Path) -> bytes:
    """Return a hook's text, or nothing if it cannot be read."""
    return read_optional(hook, megabytes=64) or b""


def _is_tracked(git: Git, hook: Path) -> bool:
    """Whether this worktree or the main one has the hook in its index."""
    for top in (git.folder, project.in_main_worktree(git.folder)):
        if not top or not (top / ".git").exists() or not hook.is_relative_to(top):
            continue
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


def _installed(hooks: _HooksFolder, hook: Path, verb: str, has_moved: bool) -> Installation:
    """Say where the hook is, what runs after it, and which worktrees it serves."""
    for_whom = ", for all worktrees" if hooks.serves_all_worktrees else ""
    lines = [f"{verb} the hook {shown(hook)}{for_whom}."]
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
    return Installation(True, lines)


def _declined(hook: Path, why: str, additions: Sequence[Addition]) -> Installation:
    """Say why the hook was left alone, and what the user has to add."""
    lines = [f"Left {shown(hook)} alone, since {why}. To gate pushes, you need these lines."]
    for addition in additions:
        lines += addition.instructions()
    return Installation(False, lines)


def _left_to_manager(hook: Path, manager: Manager) -> Installation:
    """Say what to add to a manager's settings, and which pushes it would still let through."""
    lines = _declined(hook, f"{manager.name} writes it", manager.additions).lines
    if manager.runs_legacy_hook:
        name = manager.name
        lines += [
            f"{name} passes on only one ref of a push, so a second branch, a rewind or a tag "
            "can still go unjudged.",
            f"To gate those too, run {name} uninstall -t pre-push, then frameport-eval init, "
            f"and then {name} install -t pre-push.",
        ]
    return Installation(False, lines)


def _hooks_are_off(hooks: _HooksFolder) -> Installation:
    if hooks.scope:
        why = f"core.hooksPath is '{hooks.setting}' in git's {hooks.scope} config"
    else:
        why = f"{hooks.folder} is no folder"
    line = f"git runs no hooks, since {why}. Remove that, and run init again."
    return Installation(False, [line])
