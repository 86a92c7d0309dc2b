"""`check --ci`: judging the event that started a job of GitHub Actions."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.git.client import Git, GitError
from frameport_eval.core.git.revisions import is_null
from frameport_eval.core.graph import runner
from frameport_eval.core.graph.session import Session
from frameport_eval.core.output import markdown
from frameport_eval.core.output.blocks import Line
from frameport_eval.core.output.printing import Printout, problem_lines, request
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.system.files import writing

from .branches import BRANCHES, NO_COMMIT, Remote, Update, branches
from .hook import branch_settings, nothing_to_judge


def check_event(first: Settings, creators: runner.Creators, notes: Sequence[Problem]) -> Printout:
    """Run `check` on the event's commit, and put its verdict and `diff`'s report in the step's summary."""
    if first.built_in:
        raise error("no-checkout", "not a FramePort checkout", "check it out first", first.folder)
    remote = Remote(Git(first.checkout), first.remote)
    branch = next(branches(remote, [_update(remote)]), None)
    if not branch:
        return nothing_to_judge(first, notes)
    request.branch = branch.name
    settings = branch_settings(first, branch)
    printout = runner.run(Session(settings), creators, ["check"], notes)
    if not (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        return printout
    session = Session.current
    lines = problem_lines(one for one in (*session.problems(), *session.failures) if one.level != "note")
    verdict = session.results["check"].text if printout.code < 2 else "The commit could not be judged."
    lines += verdict.replace("\n  ", " ").splitlines()  # a finding's wrapped lines belong to its bullet
    text = markdown.render(map(Line, lines)).encode()
    for_diff = replace(settings, base=branch.against, given={**settings.given, "base": branch.against})
    if printout.code < 2 and not runner.run(Session(for_diff), creators, ["diff"]).code:
        text += b"\n---\n\n" + (settings.cache / "reports" / "diff.md").read_bytes()
    with writing(Path(summary)), open(summary, "ab") as file:
        file.write(text)
    return printout


def _update(remote: Remote) -> Update:
    """Return the event as a line of a push, and tell `remote` which branch that is compared with."""
    git = remote.git
    kind = os.environ.get("GITHUB_EVENT_NAME")
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        if kind == "pull_request":  # GitHub checks it out already merged
            base = event["pull_request"]["base"]
            remote.default = base["ref"], git.resolve(f"refs/remotes/{remote.name}/{base['ref']}") or base["sha"]
            return Update(git.resolve("HEAD") or "HEAD", f"{BRANCHES}the pull request")
        if kind != "push":
            raise LookupError(kind)
        update = Update(event["after"], str(event["ref"]), event["before"])
        name = event["repository"]["default_branch"]
    except (OSError, ValueError, LookupError, TypeError):
        hint = "run it in GitHub Actions on those events; elsewhere, use --against REV"
        raise error("usage", "--ci finds no event of a push or a pull request", hint) from None
    if update.ref != BRANCHES + name:
        remote.default = name, git.resolve(f"refs/remotes/{remote.name}/{name}") or remote.tip(BRANCHES + name)
        return update
    remote.default = name, NO_COMMIT
    if not is_null(event["before"]) and not git.resolve(f"{event['before']}^{{commit}}"):  # a forced push dropped it
        with suppress(GitError):  # `branches` says that it is missing
            git.run("fetch", "--quiet", "--no-write-fetch-head", "--", remote.name, event["before"])
    return update
