"""`check --push`: git's pre-push hook. It runs `check` once for each branch that is pushed."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.git.client import Git, GitError, forget_other_repository
from frameport_eval.core.graph import runner
from frameport_eval.core.graph.freshness.lock import lock
from frameport_eval.core.graph.session import Session
from frameport_eval.core.output.printing import Printout, Result, compose, problem_lines
from frameport_eval.core.settings.options import Settings

from . import branches

_NOTES_ON_ALLOWING = ("unknown-allow", "unused-allow", "misplaced-trailer")


def check_push(settings: Settings, creators: runner.Creators, notes: Sequence[Problem]) -> Iterator[Printout]:
    for name in ("against", "head"):
        if name in settings.given:
            cause = f"--push finds the revisions by itself, so --{name} cannot go with it"
            raise error("usage", cause, f"leave out --{name}")
    forget_other_repository()
    remote = branches.Remote(
        os.environ.get("PRE_COMMIT_REMOTE_NAME") or settings.remote,
        os.environ.get("PRE_COMMIT_REMOTE_URL") or settings.url,
    )
    pushed = _branches(settings, remote)
    if not pushed:
        runner.set_output(settings)
        data = {"passed": True, "worse": []}
        yield compose({"check": Result("Check passed. No branch with FramePort's source is pushed.\n", data)}, notes)
    for branch in pushed:
        judged = replace(
            settings,
            head=branch.tip,
            against=branch.against,
            given={**settings.given, "against": branch.against},
            pushed=branch.name,
            replaces_tip=branch.replaces_tip,
            quiet=settings.quiet or (settings.format != "json" and not settings.verbose),
        )
        runner.set_output(settings)
        lock(settings.steps)  # before the run goes quiet, so that a wait for it is not silent
        printout = runner.run(Session(judged), creators, ["check"], notes)
        if settings.format != "json":
            printout = printout._replace(messages=_messages(printout, branch, judged.quiet and not settings.quiet))
        yield printout


def _branches(settings: Settings, remote: branches.Remote) -> list[branches.Branch]:
    """Return the branches to judge. The hook also runs in a worktree with no source, such as one of gh-pages."""
    if not settings.built_in:
        return list(branches.branches(Git(settings.checkout), remote, _updates()))
    git = Git(settings.folder)
    with suppress(GitError):
        if branches.is_frameport(git, remote) and not list(branches.branches(git, remote, _updates())):
            return []
    hint = "run the hook in one, or name it with --checkout DIR"
    raise error("no-checkout", "not a FramePort checkout", hint, settings.folder)


def _messages(printout: Printout, branch: branches.Branch, notes_hidden: bool) -> list[str]:
    """Return the lines for standard error. Of the notes, a hook shows only those on what is allowed."""
    if printout.code == 2:
        return [
            *printout.messages,
            f"Check failed for {branch.name}: its commit {branch.tip[:8]} could not be judged.",
            "Nothing was pushed. Correct the error above, commit any change, and push again.",
            "If the commit is not at fault, git push --no-verify is the way past this check.",
        ]
    if not notes_hidden:
        return printout.messages
    notes = (note for note in Session.current.problems() if note.code in _NOTES_ON_ALLOWING)
    return [*problem_lines(notes), *printout.messages]


def _updates() -> list[branches.Update]:
    """Read git's lines. pre-commit reads them itself, and passes the first one on in the environment."""
    tip = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    if tip:
        ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH") or f"{branches.BRANCHES}{tip}"
        return [branches.Update(tip, ref, os.environ.get("PRE_COMMIT_FROM_REF") or branches.NO_COMMIT)]
    if sys.stdin is None or sys.stdin.isatty():
        hint = "to try it by hand, use --head HEAD --against @{upstream}"
        raise error("usage", "--push reads git's lines from standard input", hint)
    return branches.parse(os.fsdecode(sys.stdin.buffer.read()))
