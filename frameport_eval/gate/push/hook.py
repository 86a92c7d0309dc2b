"""`check --push`: git's pre-push hook. It runs `check` once for each branch that is pushed."""

import os
import stat
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from frameport_eval.core.errors import EvalError, Problem, error
from frameport_eval.core.git.client import Git, GitError, forget_other_repository
from frameport_eval.core.graph import runner
from frameport_eval.core.graph.declare import TaskCreator
from frameport_eval.core.graph.freshness.lock import lock
from frameport_eval.core.graph.session import Session
from frameport_eval.core.output.printing import Printout, Result, compose, problem_lines, request
from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.settings.paths import real_path
from frameport_eval.core.settings.project import FILE, SOURCE

from . import branches
from .branches import Branch, Update
from .remote import BRANCHES, Remote

_NOTES_ON_ALLOWING = ("unknown-allow", "unused-allow")


def first_settings(given: Mapping[str, Any], folder: Path) -> Settings:
    """Return settings that serve to find the commits. Those bring their own, so a slip in the file must not stop it."""
    for name in given.keys() & {"against", "head"}:
        raise error(
            "usage",
            f"the revisions are found by themselves, so --{name} cannot go with it",
            "leave it out",
        )
    forget_other_repository()
    settings = _resolve_despite_slips(given, folder, folder)
    if settings.built_in and (below := _only_checkout_below(folder)):
        return _resolve_despite_slips(given, folder, below)
    return settings


def _resolve_despite_slips(given: Mapping[str, Any], folder: Path, start: Path) -> Settings:
    try:
        return resolve(given, folder, start=start)
    except EvalError:
        return resolve(given, folder, stored=b"", start=start)


def _only_checkout_below(folder: Path) -> Path | None:
    """Return the checkout that git tracks in a subfolder, if there is exactly one."""
    try:
        listed = Git(folder).run("ls-files", "-z", "--", f":(glob)*/**/{SOURCE}/**")
    except GitError:
        return None
    paths = filter(None, os.fsdecode(listed).split("\0"))
    found = {path.partition(f"/{SOURCE}/")[0] for path in paths}
    return real_path(folder / found.pop()) if len(found) == 1 else None


def branch_settings(first: Settings, branch: Branch) -> Settings:
    """Return the settings for judging a branch: its commit's, or those on disk if it has none."""
    stored = None
    with suppress(GitError):
        stored = Git(first.file.parent).run("cat-file", "blob", f"{branch.tip}:./{FILE}")
    given = {**first.given, "against": branch.against}
    own = resolve(given, first.folder, stored=stored, start=first.start)
    return replace(
        own,
        head=branch.tip,
        pushed=branch.name,
        assumed=branch.assumed,
        replaces_tip=branch.replaces_tip,
    )


def nothing_to_judge(settings: Settings, notes: Sequence[Problem]) -> Printout:
    runner.set_output(settings)
    data = {"passed": True, "worse": []}
    text = "Check passed. No branch or release tag with FramePort's source is left to judge.\n"
    return compose({"check": Result(text, data)}, notes)


def check_push(
    first: Settings, creators: Sequence[TaskCreator], notes: Sequence[Problem]
) -> Iterator[Printout]:
    pushed = _branches(first)
    if not pushed:
        yield nothing_to_judge(first, notes)
    for branch in pushed:
        request.branch = branch.name
        settings = branch_settings(first, branch)
        runner.set_output(settings)
        lock(settings.steps)  # before the run goes quiet, so that a wait for it is not silent
        hides_notes = settings.format != "json" and not settings.verbose and not settings.quiet
        session = Session(replace(settings, quiet=True) if hides_notes else settings, ["check"])
        printout, session = runner.run(session, creators, ["check"], notes)
        if settings.format != "json":
            printout = printout._replace(messages=_messages(printout, session, branch, hides_notes))
        yield printout


def _branches(settings: Settings) -> list[Branch]:
    """Return the branches to judge. The hook also runs in a worktree with no source, such as one of gh-pages."""
    remote = Remote(
        Git(settings.folder if settings.built_in else settings.checkout),
        os.environ.get("PRE_COMMIT_REMOTE_NAME") or settings.remote,
        os.environ.get("PRE_COMMIT_REMOTE_URL") or settings.url,
    )
    if not settings.built_in:
        return branches.branches(remote, _updates(remote))
    with suppress(GitError):
        if branches.is_frameport(remote) and not branches.branches(remote, _updates(remote)):
            return []
    hint = "run the hook in one, or name it with --checkout DIR"
    raise error("no-checkout", "not a FramePort checkout", hint, settings.folder)


def _messages(
    printout: Printout, session: Session, branch: Branch, notes_hidden: bool
) -> list[str]:
    """Return the lines for standard error. Of the notes, a hook shows only those on what is allowed."""
    if printout.code == 2:
        errors = [one for one in session.all_problems() if one.level == "error"]
        way_past = [
            "If the commit is not at fault, git push --no-verify is the way past this check."
        ]
        return [
            *printout.messages,
            f"Check failed for {branch.name}: its commit {branch.tip[:8]} could not be judged.",
            "Nothing was pushed. Correct the error above, commit any change, and push again.",
            *([] if any(problem.in_checkout for problem in errors) else way_past),
        ]
    notes = (
        note for note in session.problems() if notes_hidden and note.code in _NOTES_ON_ALLOWING
    )
    messages = [*problem_lines(notes), *printout.messages]
    if printout.code and branch.is_tag:
        messages.append(f"{branch.name} is a release tag, so move it to the corrected commit.")
    return messages


def _updates(remote: Remote) -> list[Update]:
    """Find out what is pushed: from git's lines, from what a hook manager passes on of them, or else by assumption.

    pre-commit and prek pass on only the first line that has new commits, and put another commit for its old tip.
    """
    tip = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH", "")
    if tip and ref.startswith(BRANCHES):
        return [Update(remote.git.resolve(tip) or tip, ref)]
    if tip and not ref:  # as with pre-commit run --from-ref --to-ref
        old_tip = None if remote.is_known() else os.environ.get("PRE_COMMIT_FROM_REF")
        return [branches.assumed_update(remote)._replace(tip=tip, old_tip=old_tip)]
    if tip:  # a tag, which any branch may follow
        return [Update(tip, ref), *_branches_behind_a_tag(remote)]
    return branches.parse(_standard_input()) or [_push_of_head(remote)]


def _branches_behind_a_tag(remote: Remote) -> list[Update]:
    """Return pushes of `HEAD`, and of the local default branch if that has unpushed commits."""
    head = _push_of_head(remote)
    default, fetched = remote.default
    own = remote.git.resolve(BRANCHES + default)
    if not own or (head.tip, head.ref) == (own, BRANCHES + default):
        return [head]
    if remote.git.is_ancestor(own, fetched):
        return [head]
    return [head, Update(own, BRANCHES + default, assumed=True)]


def _push_of_head(remote: Remote) -> Update:
    """Return the push that is assumed where git has named none."""
    update = branches.assumed_update(remote)
    update = update._replace(old_tip=remote.tip(update.ref))
    branches.require_not_behind(remote, update)
    return update


def _standard_input() -> str:
    """Return git's lines. If they are in a file, leave them there for the rest of the hook."""
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    lines = sys.stdin.buffer.read()
    descriptor = sys.stdin.fileno()
    if stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.lseek(descriptor, -len(lines), os.SEEK_CUR)
    return os.fsdecode(lines)
