"""`check --push`: git's pre-push hook. It runs `check` once for each branch that is pushed."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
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

from .branches import Branch, branches_to_judge, default_branch_has_source
from .remote import Remote
from .updates import pushed_updates

_NOTES_ON_ALLOWING = ("unknown-allow", "unused-allow")


def check_push(
    initial: Settings, creators: Sequence[TaskCreator], notes: Sequence[Problem]
) -> Iterator[Printout]:
    """Judge each branch of the push, and yield what to print for it."""
    branches = _pushed_branches(initial)
    if not branches:
        yield nothing_to_judge(initial, notes)
    for branch in branches:
        yield _check_branch(initial, branch, creators, notes)


def first_settings(given: Mapping[str, Any], folder: Path) -> Settings:
    """Return the initial settings, which only have to be good enough to find the pushed commits.

    Each commit brings its own settings, so an error in the file on disk does not stop this.
    """
    for name in sorted(given.keys() & {"against", "head"}):
        cause = f"the revisions are found by themselves, so --{name} cannot go with it"
        raise error("usage", cause, "leave it out")
    forget_other_repository()
    settings = _resolve_ignoring_bad_file(given, folder, folder)
    if settings.built_in and (below := _only_checkout_below(folder)):
        return _resolve_ignoring_bad_file(given, folder, below)
    return settings


def _resolve_ignoring_bad_file(given: Mapping[str, Any], folder: Path, start: Path) -> Settings:
    """Resolve the settings. If that fails, resolve them as if the settings file were empty."""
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
    paths = os.fsdecode(listed).split("\0")
    checkouts = {path.partition(f"/{SOURCE}/")[0] for path in paths if path}
    if len(checkouts) != 1:
        return None
    return real_path(folder / checkouts.pop())


def branch_settings(initial: Settings, branch: Branch) -> Settings:
    """Return the settings for judging a branch: its commit's, or those on disk if it has none."""
    stored = None
    with suppress(GitError):
        stored = Git(initial.file.parent).run("cat-file", "blob", f"{branch.tip}:./{FILE}")
    given = {**initial.given, "against": branch.against}
    own = resolve(given, initial.folder, stored=stored, start=initial.start)
    return replace(
        own,
        head=branch.tip,
        pushed=branch.name,
        assumed=branch.assumed,
        replaces_tip=branch.replaces_tip,
    )


def nothing_to_judge(settings: Settings, notes: Sequence[Problem]) -> Printout:
    """Return the pass for a push that holds only deletions, other tags and the like."""
    runner.set_output(settings)
    data = {"passed": True, "worse": []}
    text = "Check passed. No branch or release tag with FramePort's source is left to judge.\n"
    return compose({"check": Result(text, data)}, notes)


def _pushed_branches(settings: Settings) -> list[Branch]:
    """List the branches to judge. Outside a checkout, raise unless there are none."""
    remote = Remote(
        Git(settings.folder if settings.built_in else settings.checkout),
        os.environ.get("PRE_COMMIT_REMOTE_NAME") or settings.remote,
        os.environ.get("PRE_COMMIT_REMOTE_URL") or settings.url,
    )
    if not settings.built_in:
        return branches_to_judge(remote, pushed_updates(remote))
    # The hook also runs in a worktree with no source, such as one of gh-pages.
    with suppress(GitError):
        is_frameport = default_branch_has_source(remote)
        if is_frameport and not branches_to_judge(remote, pushed_updates(remote)):
            return []
    hint = "run the hook in one, or name it with --checkout DIR"
    raise error("no-checkout", "not a FramePort checkout", hint, settings.folder)


def _check_branch(
    initial: Settings, branch: Branch, creators: Sequence[TaskCreator], notes: Sequence[Problem]
) -> Printout:
    """Run `check` on one branch, and return what to print.

    By default, notes are hidden, except those about an allowed name that is unknown or unused.
    """
    request.branch = branch.name
    settings = branch_settings(initial, branch)
    runner.set_output(settings)
    lock(settings.steps)  # before the run goes quiet, so that a wait for it is not silent
    is_json = settings.format == "json"
    hides_notes = not (is_json or settings.verbose or settings.quiet)
    if hides_notes:
        settings = replace(settings, quiet=True)
    printout, session = runner.run(Session(settings, ["check"]), creators, ["check"], notes)
    if is_json:
        return printout

    messages = list(printout.messages)
    was_not_judged = printout.code == 2
    if was_not_judged:
        messages += _not_judged_lines(branch, session.all_problems())
        return printout._replace(messages=messages)
    if hides_notes:
        shown = [note for note in session.problems() if note.code in _NOTES_ON_ALLOWING]
        messages = problem_lines(shown) + messages
    if printout.code and branch.is_tag:
        messages.append(f"{branch.name} is a release tag, so move it to the corrected commit.")
    return printout._replace(messages=messages)


def _not_judged_lines(branch: Branch, problems: Iterable[Problem]) -> list[str]:
    """Say that an error has stopped the push. Name `--no-verify` unless the commit is at fault."""
    lines = [
        f"Check failed for {branch.name}: its commit {branch.tip[:8]} could not be judged.",
        "Nothing was pushed. Correct the error above, commit any change, and push again.",
    ]
    errors = [problem for problem in problems if problem.level == "error"]
    if not any(problem.in_checkout for problem in errors):
        lines.append(
            "If the commit is not at fault, git push --no-verify is the way past this check."
        )
    return lines
